"""What the window shows while there is no picture."""

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QIcon
from PyQt5.QtWidgets import QLabel, QWidget

from handforest_app.window.commands.command import Commands
from handforest_app.window.kit import theme
from handforest_app.window.kit.basics import column, push_button, row, text
from handforest_app.window.state.session import Session


class EmptyState(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        logo = QLabel()
        logo.setPixmap(theme.logo().pixmap(80))
        logo.setMinimumHeight(1)
        self.title = text(role="title")
        self.advice = text(role="muted", wrap=True)
        for label in (logo, self.title, self.advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.demo = push_button(commands["demo"], "primary")
        self.demo.setIcon(QIcon())
        others = [push_button(commands[name]) for name in ("open", "folder", "stream")]
        buttons = row(None, self.demo, *others, None, margins=(0, 8, 0, 0), spacing=8)
        self.setLayout(column(None, logo, self.title, self.advice, buttons, None, spacing=10))
        self.setFocusProxy(self.demo)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        advice = "Drop a video, an image or a folder here, or start with the demo."
        if session.player.spec is not None:
            title, advice = "Opening…", "Waiting for the first frame. You can open something else meanwhile."
        elif session.devices.found == []:
            title = "No camera was found"
            advice += "\nAfter you plug in a camera, choose it in the Camera menu."
        else:
            title = "Open something with hands in it"
        self.title.setText(title)
        self.advice.setText(advice)
