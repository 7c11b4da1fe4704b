"""The notices, floating over the top of the picture."""

from PyQt5.QtCore import QEvent, QObject, Qt, QTimer
from PyQt5.QtWidgets import QAction, QFrame, QWidget

from handforest_app.window.dialogs.common import show_folder
from handforest_app.window.kit import theme
from handforest_app.window.kit.basics import column, row, text, tool_button, yielding
from handforest_app.window.state.notices import Notice, Notices

FADE_MILLISECONDS = 8000
WIDEST = 620
TOP = 72  # under the legend and the captions
LONGEST = 400  # characters


class NoticeStack(QWidget):
    def __init__(self, parent: QWidget, notices: Notices) -> None:
        super().__init__(parent)
        self._notices = notices
        self._cards: dict[Notice, QFrame] = {}
        self.setLayout(column(spacing=4))
        self.hide()
        parent.installEventFilter(self)
        notices.changed.connect(self._refresh)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _refresh(self) -> None:
        for notice in self._cards.keys() - set(self._notices.current.values()):
            card = self._cards.pop(notice)
            card.hide()
            card.deleteLater()
        for notice in self._notices.current.values():
            if notice not in self._cards:
                self._cards[notice] = card = self._card(notice)
                self.layout().addWidget(card)
                card.show()
        self.setVisible(bool(self._cards))
        self._place()

    def _card(self, notice: Notice) -> QFrame:
        card = QFrame()
        card.setProperty("role", notice.level)
        message = yielding(text(notice.text[:LONGEST], wrap=True))
        message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        message.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = row(message, margins=(10, 5, 5, 5))
        layout.setStretch(0, 1)
        if folder := notice.folder:
            show = QAction(theme.icon("open"), "Show the folder", card)
            show.triggered.connect(lambda: show_folder(folder))
            layout.addWidget(tool_button(show))
        if notice.level != "waiting":
            dismiss = QAction(theme.icon("close"), "Dismiss  (Esc)", card)
            dismiss.triggered.connect(lambda: self._notices.withdraw(notice))
            layout.addWidget(tool_button(dismiss))
            if notice.level == "done":
                timer = QTimer(card)
                timer.timeout.connect(dismiss.trigger)
                timer.start(FADE_MILLISECONDS)
        card.setLayout(layout)
        return card

    def _place(self) -> None:
        room = self.parentWidget().width()
        width = min(WIDEST, room - 24)
        self.layout().invalidate()
        self.setGeometry((room - width) // 2, TOP, width, max(0, self.layout().totalHeightForWidth(width)))
        self.raise_()
