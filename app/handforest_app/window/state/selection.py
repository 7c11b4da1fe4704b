"""The hand that the user has chosen in the picture, and what can be done to its track."""

import math

from handforest.labelling.sheet import Point
from handforest.results.hand import Hand
from handforest.review import edits
from handforest_app.window.state.events import Event
from handforest_app.window.state.player import Player
from handforest_app.window.state.review import Review
from handforest_app.window.state.screen import Screen


class Selection:
    def __init__(self, screen: Screen, player: Player, review: Review) -> None:
        self.changed: Event[[]] = Event()
        self.joining: int | None = None  # the id of a track that waits for the one that it is joined to
        self._id: int | None = None
        self._screen, self._player, self._review = screen, player, review
        player.opened.connect(lambda _: self.clear())

    @property
    def hands(self) -> list[Hand]:
        """Those of the paused frame that have a track, from left to right."""
        return [hand for hand in self._shown() if hand.id is not None]

    @property
    def hand(self) -> Hand | None:
        """The chosen one, or the only one."""
        is_alone = len(self._shown()) == 1
        return next((hand for hand in self.hands if is_alone or hand.id == self._id), None)

    @property
    def has_untracked(self) -> bool:
        """Whether a hand is shown that has no track, as when it has just been painted."""
        return len(self.hands) < len(self._shown())

    @property
    def is_chosen(self) -> bool:
        return self._id is not None

    @property
    def can_edit(self) -> bool:
        picture = self._screen.picture
        is_current = (
            picture and picture.setup.reviewed and picture.setup.reviewed.tracks is self._review.tracks
        )
        return bool(self.hand and is_current and self._review.can_edit)

    def pick(self, point: Point) -> None:
        """Pause, and choose the hand at a point."""
        self._player.play(False)
        near = [(math.dist(point, hand.place[0]) / hand.place[1], hand.id) for hand in self._shown()]
        distance, id_ = min(near, key=lambda each: each[0], default=(math.inf, None))
        self._choose(id_ if distance < 2 else None)

    def next(self) -> None:
        self._player.play(False)
        ids = [hand.id for hand in self.hands]
        self._choose(ids[(ids.index(self._id) + 1) % len(ids) if self._id in ids else 0] if ids else None)

    def clear(self) -> None:
        self.joining = None
        self._choose(None)

    def swap(self) -> None:
        if hand := self.hand:
            self._review.edit(edits.swap, hand.id, self._player.position)

    def delete(self) -> None:
        if hand := self.hand:
            self._review.edit(edits.delete, hand.id)

    def split(self) -> None:
        if hand := self.hand:
            self._review.edit(edits.split, hand.id, self._player.position)

    def join(self) -> None:
        """The first press holds a track, and the second joins it to another."""
        held, self.joining, hand = self.joining, None, self.hand
        if hand and held is None:
            self.joining = hand.id
        elif hand and held != hand.id:
            self._review.edit(edits.join, held, hand.id)
        self.changed.emit()

    def _shown(self) -> list[Hand]:
        picture = self._screen.picture
        result = picture.panes[-1].result if picture and picture.is_reviewed else None
        return (
            sorted(result.hands, key=lambda hand: hand.place[0])
            if result and not self._player.playing
            else []
        )

    def _choose(self, id_: int | None) -> None:
        self._id = id_
        self.changed.emit()
