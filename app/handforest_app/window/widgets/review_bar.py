"""The timeline, and the buttons that edit the chosen hand's track."""

from PyQt5.QtWidgets import QWidget

from handforest_app.window.commands.command import Commands
from handforest_app.window.kit.basics import column, push_button, row, text, yielding
from handforest_app.window.state.session import Session
from handforest_app.window.widgets.timeline import TimelineView


class ReviewBar(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self.timeline = TimelineView(session)
        self.status = yielding(text(role="muted"))
        self._edits = [push_button(commands[name]) for name in ("swap", "remove", "split", "join")]
        buttons = row(push_button(commands["doubt"]), self.status, *self._edits)
        buttons.setStretch(1, 1)
        self.setLayout(column(self.timeline, buttons, margins=(8, 0, 8, 6), spacing=4))
        self.setMinimumWidth(1)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.status.setText(self._status())

    def _status(self) -> str:
        review, selection, player = self._session.review, self._session.selection, self._session.player
        if selection.joining is not None:
            return f"Find the track that hand {selection.joining} belongs to, choose it, and press Join again"
        words = []
        if (stretch := review.stretch) and stretch.first <= player.position <= stretch.last:
            words.append(f"Here {stretch.reason}" if "score" not in stretch.reason else "A low score here")
        if hand := selection.hand:
            words.append(f"{(hand.side or 'hand').title()} {hand.id} is chosen")
        elif selection.has_untracked:
            words.append("A painted hand gets its track with the next export")
        elif selection.hands:
            words.append("Click a hand to edit its track")
        if not (timeline := review.timeline):
            return "Finding the hands…"
        if not words:
            words.append(f"{len(timeline.stretches)} doubtful stretch{'es' * (len(timeline.stretches) != 1)}")
        if review.export:
            words.append(f"from the export {review.export.name}")
        elif timeline.frames.stop < player.length:
            words.append(f"{timeline.frames.stop / player.length:.0%} labelled so far")
        return " · ".join(words)
