"""A network camera's address."""

from PyQt5.QtWidgets import QLineEdit, QWidget

from handforest.sources.address import is_address
from handforest_app.window.dialogs.common import Dialog
from handforest_app.window.kit.basics import text
from handforest_app.window.state.session import Session

WIDTH = 420


class AddressDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Open a stream")
        address = QLineEdit()
        address.setAccessibleName("Address")
        address.setMinimumWidth(WIDTH)
        hint = text("The address begins with its protocol, such as http:// or rtsp://", "muted")
        go = self.fill(hint, address, action="&Open")
        go.setEnabled(False)
        address.textChanged.connect(lambda typed: go.setEnabled(is_address(typed)))
        self.accepted.connect(lambda: session.player.open(address.text().strip()))
