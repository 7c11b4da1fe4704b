"""Every shortcut, in one list."""

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import QDialog, QTreeWidget, QTreeWidgetItem, QWidget

from handforest_app.window.commands.command import Commands
from handforest_app.window.widgets.basics import column

GESTURES = {
    "Wheel": "Zoom at the pointer",
    "Right drag": "Pan; with no tool, the left button pans too",
    "Ctrl+arrows": "Pan",
    "Alt+arrows": "Move the pointer, in Label and Inspect",
    "Shift+arrows": "Paint while moving the pointer",
    "Enter": "Click at the pointer",
    "Shift+Enter": "Close the polygon",
    "Alt+letter": "Go to the control with that letter underlined",
    "Esc": "Drop the polygon, dismiss notices, leave full screen, and return to the picture",
}


class ShortcutsDialog(QDialog):
    def __init__(self, parent: QWidget, commands: Commands) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Shortcuts")
        self.resize(min(760, parent.width()), min(560, parent.height()))
        self.table = QTreeWidget()
        self.table.setHeaderLabels(["Keys", "What they do"])
        self.table.setRootIsDecorated(False)
        keyed = {each.shortcut().toString(QKeySequence.NativeText): each.tip for each in commands.values()}
        for keys, tip in (GESTURES | keyed).items():
            if keys:
                QTreeWidgetItem(self.table, [keys, tip])
        self.table.resizeColumnToContents(0)
        self.setLayout(column(self.table))
