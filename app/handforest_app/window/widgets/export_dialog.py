"""What to export, and where."""

from pathlib import Path

import platformdirs
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSpinBox,
    QWidget,
)

from handforest_app.window.state.session import Session
from handforest_app.window.widgets.basics import column, row, text

CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        from handforest.exporting import FORMATS

        super().__init__(parent)
        self._session = session
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Export")
        self.resize(min(720, parent.width()), min(480, parent.height()))
        now = session.preferences.now
        self.formats = QListWidget()
        self.formats.setAccessibleName("Formats")
        self.items: dict[str, QListWidgetItem] = {}
        for name, form in FORMATS.items():
            self.items[name] = item = QListWidgetItem(f"{name}: {form.description}", self.formats)
            item.setCheckState(CHECKED if name in now.formats else UNCHECKED)
        self.formats.setWordWrap(True)
        self.formats.setCurrentRow(0)
        self.folder = QLineEdit(now.export_folder or str(platformdirs.user_videos_path() / "handforest"))
        browse = QPushButton("&Browse…")
        browse.setAutoDefault(False)
        browse.clicked.connect(self._browse)
        self.start, self.end = _seconds("the start"), _seconds("the end")
        self.every = QSpinBox()
        self.every.setRange(1, 100_000)
        self.every.setToolTip("1 exports every frame, 10 every tenth")
        form_layout = QFormLayout()
        form_layout.addRow("Folder", row(self.folder, browse))
        form_layout.addRow(
            "From", row(self.start, text("to"), self.end, text("in frame steps of"), self.every, None)
        )
        self.buttons = QDialogButtonBox(QDialogButtonBox.Cancel)
        self.go = self.buttons.addButton("&Export", QDialogButtonBox.AcceptRole)
        self.go.setDefault(True)
        self.buttons.accepted.connect(self._export)
        self.buttons.rejected.connect(self.reject)
        note = text(
            "The model, settings and view on screen are used. All formats are written in one pass.",
            "muted",
            True,
        )
        self.setLayout(
            column(note, self.formats, form_layout, self.buttons, margins=(14, 12, 14, 12), spacing=10)
        )
        self.formats.itemChanged.connect(self._refresh)
        self.folder.textChanged.connect(self._refresh)
        self._refresh()

    def _chosen(self) -> tuple[str, ...]:
        return tuple(name for name, item in self.items.items() if item.checkState() == CHECKED)

    def _refresh(self) -> None:
        self.go.setEnabled(bool(self._chosen() and self.folder.text().strip()))

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Export to", self.folder.text()):
            self.folder.setText(folder)

    def _export(self) -> None:
        out = Path(self.folder.text().strip()).expanduser().absolute()
        start, end = self.start.value() or None, self.end.value() or None
        self._session.outputs.export(out, self._chosen(), start=start, end=end, every=self.every.value())
        self.accept()


def _seconds(at_zero: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox()
    box.setRange(0, 999_999)
    box.setSuffix(" s")
    box.setSpecialValueText(at_zero)
    return box
