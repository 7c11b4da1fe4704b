"""The labelled frames, as a row of thumbnails."""

import numpy as np
from PyQt5.QtCore import QSignalBlocker, QSize, Qt
from PyQt5.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from handforest_app.window.commands.command import Commands
from handforest_app.window.kit import theme
from handforest_app.window.kit.basics import row, tool_button
from handforest_app.window.state.session import Session

THUMBNAIL = QSize(80, 48)
NAME = Qt.ItemDataRole.UserRole


class Strip(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._shown: dict[str, np.ndarray | None] = {}
        self.frames = frames = QListWidget()
        frames.setAccessibleName("Labelled frames")
        frames.setToolTip("Labelled frames: choose one to revisit it")
        frames.setViewMode(QListView.IconMode)
        frames.setMovement(QListView.Static)
        frames.setWrapping(False)
        frames.setIconSize(THUMBNAIL)
        frames.setFixedHeight(THUMBNAIL.height() + 24)
        frames.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        frames.currentItemChanged.connect(self._revisit)
        self.setLayout(row(frames, tool_button(commands["delete"])))
        session.changed.connect(self._refresh)

    def _revisit(self, item: QListWidgetItem | None) -> None:
        if item is not None:
            self._session.labeller.revisit(item.data(NAME))

    def _refresh(self) -> None:
        thumbnails, labeller = self._session.book.thumbnails, self._session.labeller
        self.setVisible(bool(thumbnails))
        with QSignalBlocker(self.frames):
            if thumbnails.keys() != self._shown.keys():
                self.frames.clear()
                self._shown = dict.fromkeys(sorted(thumbnails))
                for name in self._shown:
                    item = QListWidgetItem(self.frames)
                    item.setData(NAME, name)
                    item.setData(Qt.ItemDataRole.AccessibleTextRole, name)
                    item.setSizeHint(THUMBNAIL + QSize(8, 8))
            for index, name in enumerate(self._shown):
                if (thumbnail := thumbnails[name]) is not None and thumbnail is not self._shown[name]:
                    self._shown[name] = thumbnail
                    self.frames.item(index).setIcon(theme.untinted(theme.to_pixmap(thumbnail)))
            name = labeller.page.name if labeller.page else ""
            self.frames.setCurrentRow(list(self._shown).index(name) if name in self._shown else -1)
