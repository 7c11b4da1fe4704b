"""What dialogs share, and Qt's own ones, kept within the screen."""

from pathlib import Path

from PyQt5.QtCore import QSize, Qt, QUrl
from PyQt5.QtGui import QDesktopServices
from PyQt5.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QPushButton, QWidget

from handforest_app.window.kit.basics import Item, column, resize_within_screen

FILE_DIALOG = QSize(820, 500)


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, size: QSize | None = None) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        if size:
            resize_within_screen(self, size)

    def fill(self, *items: Item, action: str = "") -> QPushButton:
        """Lay out `items` above the buttons, and return the one that accepts; with no `action`, Close."""
        buttons = QDialogButtonBox(QDialogButtonBox.Cancel if action else QDialogButtonBox.NoButton)
        go = buttons.addButton(action or "Close", QDialogButtonBox.AcceptRole)
        go.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(*items, buttons, margins=(14, 12, 14, 12), spacing=10))
        return go


def confirm(parent: QWidget, question: str) -> bool:
    buttons = QMessageBox.Yes | QMessageBox.Cancel
    box = QMessageBox(QMessageBox.Warning, "handforest", question, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(QMessageBox.Cancel)
    answer = box.exec()
    box.deleteLater()
    return answer == QMessageBox.Yes


def ask_file(parent: QWidget, title: str, start: str, kinds: str, suffixes: set[str]) -> Path | None:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(suffixes))
    dialog = QFileDialog(parent, title, start, f"{kinds} ({patterns});;All files (*)")
    dialog.setFileMode(QFileDialog.ExistingFile)
    dialog.setOption(QFileDialog.HideNameFilterDetails)
    return _ask_path(dialog)


def ask_folder(parent: QWidget, title: str, start: str) -> Path | None:
    dialog = QFileDialog(parent, title, start)
    dialog.setFileMode(QFileDialog.Directory)
    return _ask_path(dialog)


def show_folder(folder: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder)))


def _ask_path(dialog: QFileDialog) -> Path | None:
    resize_within_screen(dialog, FILE_DIALOG)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path
