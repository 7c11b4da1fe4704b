"""The middle of the window: the picture and what belongs directly under it."""

from PyQt5.QtWidgets import QFrame, QWidget

from handforest_app.window.commands.command import Commands
from handforest_app.window.kit.basics import column
from handforest_app.window.state.session import Session
from handforest_app.window.widgets.empty_state import EmptyState
from handforest_app.window.widgets.notice_stack import NoticeStack
from handforest_app.window.widgets.panes import Panes
from handforest_app.window.widgets.review_bar import ReviewBar
from handforest_app.window.widgets.transport import Transport
from handforest_app.window.widgets.verdict_bar import VerdictBar


class Stage(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._bare = False
        self.empty = EmptyState(session, commands)
        self.panes = Panes(session)
        self._view = QFrame()
        self._view.setProperty("role", "stage")
        self._view.setLayout(column(self.empty, self.panes))
        self.notices = NoticeStack(self._view, session.notices)
        self.verdict = VerdictBar(session)
        self.transport = Transport(session, commands)
        self.review = ReviewBar(session, commands)
        self.setLayout(column(self._view, self.verdict, self.transport, self.review, spacing=0))
        self.layout().setStretch(0, 1)
        session.changed.connect(self._refresh)

    def show_only_picture(self, bare: bool) -> None:
        self._bare = bare
        self._refresh()

    def focus(self) -> None:
        (self.panes if self._session.screen.picture else self.empty).setFocus()

    def _refresh(self) -> None:
        shown = self._session.screen.picture is not None
        swapped = shown == self.panes.isHidden() or shown != self.empty.isHidden()
        self.empty.setVisible(not shown)
        self.panes.setVisible(shown)
        player = self._session.player
        self.transport.setVisible(shown and not self._bare and bool(player.source) and player.length != 1)
        self.review.setVisible(shown and not self._bare and player.length > 1)
        if swapped:
            self.focus()
