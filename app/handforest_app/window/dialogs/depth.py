"""The camera behind a folder of depth images. Its unit is never guessed."""

from pathlib import Path

from PyQt5.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QWidget

from handforest_app.window.dialogs.common import Dialog
from handforest_app.window.state.session import Session


class DepthDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, folder: Path) -> None:
        super().__init__(parent, "Depth images")
        self.unit, self.focal = _number(" mm", 4), _number(" pixels", 2)
        self.packed = QCheckBox("Depth is &packed into RGB, as in the NYU dataset")
        form = QFormLayout()
        form.addRow("One &unit is", self.unit)
        form.addRow("&Focal length", self.focal)
        form.addRow(self.packed)
        self.fill(form, action="&Open")

        def open_folder() -> None:
            unit, focal = self.unit.value() / 1000 or None, self.focal.value() or None
            session.player.open(folder, unit=unit, focal=focal, nyu=self.packed.isChecked())

        self.accepted.connect(open_folder)


def _number(suffix: str, decimals: int) -> QDoubleSpinBox:
    box = QDoubleSpinBox()
    box.setDecimals(decimals)
    box.setRange(0, 100_000)
    box.setSuffix(suffix)
    box.setSpecialValueText("as in camera.yaml")
    return box
