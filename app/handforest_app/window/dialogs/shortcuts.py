"""Every shortcut, by topic."""

from PyQt5.QtCore import QSize
from PyQt5.QtWidgets import QWidget

from handforest_app.window.dialogs.common import Dialog
from handforest_app.window.kit import theme
from handforest_app.window.kit.basics import table, table_row


class ShortcutsDialog(Dialog):
    def __init__(self, parent: QWidget, topics: dict[str, dict[str, str]]) -> None:
        """Each topic maps keys to what they do."""
        super().__init__(parent, "Shortcuts", QSize(760, 620))
        rows = table("Shortcuts")
        for topic, shortcuts in topics.items():
            heading = table_row(rows, topic)
            heading.setForeground(0, theme.colour("accent"))
            for keys, tip in shortcuts.items():
                table_row(heading, keys, tip)
        rows.expandAll()
        self.fill(rows)
