"""The camera behind a folder of depth images. Its unit is never guessed."""

from pathlib import Path

from PyQt5.QtWidgets import QCheckBox, QFormLayout, QWidget

from handforest_app.window.dialogs.common import Dialog
from handforest_app.window.kit.basics import OptionalNumber
from handforest_app.window.state.session import Session


class DepthDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, folder: Path) -> None:
        super().__init__(parent, "Depth images")
        self.unit = OptionalNumber("as in camera.yaml", " mm", 4)
        self.focal = OptionalNumber("as in camera.yaml", " pixels")
        self.packed = QCheckBox("Depth is &packed into RGB, as in the NYU dataset")
        form = QFormLayout()
        form.addRow("One &unit is", self.unit)
        form.addRow("&Focal length", self.focal)
        form.addRow(self.packed)
        self.fill(form, action="&Open")

        def open_folder() -> None:
            unit, focal = self.unit.value() / 1000 or None, self.focal.number()
            session.player.open(folder, unit=unit, focal=focal, nyu=self.packed.isChecked())

        self.accepted.connect(open_folder)
