"""What to export, and where."""

import platformdirs
from PyQt5.QtCore import QSize, Qt
from PyQt5.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QPushButton, QSpinBox, QWidget

from handforest.support.files import expand_home
from handforest_app.window.dialogs.common import Dialog, ask_folder
from handforest_app.window.kit.basics import OptionalNumber, row, table, table_row, text
from handforest_app.window.kit.slider import buddy
from handforest_app.window.state.session import Session

CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        from handforest.exporting import FORMATS

        super().__init__(parent, "Export", QSize(620, 490))
        self._session = session
        now = session.preferences.now
        self.formats = table("Formats")
        self.items = {name: table_row(self.formats, name, form.description) for name, form in FORMATS.items()}
        for name, item in self.items.items():
            item.setCheckState(0, CHECKED if name in now.formats else UNCHECKED)
        self.formats.setCurrentItem(self.formats.topLevelItem(0))
        earlier = session.review.export
        self.folder = QLineEdit(
            str(earlier.parent)
            if earlier
            else now.export_folder or str(platformdirs.user_videos_path() / "handforest")
        )
        browse = QPushButton("&Browse…")
        browse.setAutoDefault(False)
        browse.clicked.connect(self._browse)
        self.start, self.end = OptionalNumber("the start", " s"), OptionalNumber("the end", " s")
        self.every = QSpinBox()
        self.every.setRange(1, 100_000)
        to = buddy("&to", self.end, "The time at which to stop")
        every = buddy("in &steps of", self.every, "1 exports every frame, 10 every tenth")
        form = QFormLayout()
        form.addRow(
            buddy("&Folder", self.folder, "Each source gets a folder in it"), row(self.folder, browse)
        )
        form.addRow(
            buddy("F&rom", self.start, "The time at which to begin"),
            row(self.start, to, self.end, every, self.every, text("frames"), None),
        )
        self.sides = QCheckBox("&Left and right are classes in COCO and YOLO")
        form.addRow(self.sides)
        note = text(
            "Choose any formats. They use the model, settings and view on screen, and your corrections.",
            "muted",
            True,
        )
        self.go = self.fill(note, self.formats, form, action="&Export")
        self.accepted.connect(self._export)
        self.formats.itemChanged.connect(self._refresh)
        self.folder.textChanged.connect(self._refresh)
        self._refresh()

    def _chosen(self) -> tuple[str, ...]:
        return tuple(name for name, item in self.items.items() if item.checkState(0) == CHECKED)

    def _refresh(self) -> None:
        self.go.setEnabled(bool(self._chosen() and self.folder.text().strip()))

    def _browse(self) -> None:
        if folder := ask_folder(self, "Export to", self.folder.text()):
            self.folder.setText(str(folder))

    def _export(self) -> None:
        out = expand_home(self.folder.text().strip()).absolute()
        start, end = self.start.number(), self.end.number()
        self._session.outputs.export(
            out,
            self._chosen(),
            start=start,
            end=end,
            every=self.every.value(),
            classes="sides" if self.sides.isChecked() else "hand",
        )
