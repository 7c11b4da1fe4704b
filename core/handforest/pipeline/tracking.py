"""Ids and sides that last through a video."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from handforest.data.labels import Side
from handforest.results.hand import GIVEN, Hand, Point, side_of

_GAP_SECONDS = 1.0  # for which a hand may vanish and keep its id...
_GAP_FRAMES = 3  # ...or this many frames, when they are far apart
_MAX_TRACKS = 64  # only the largest hands keep their ids
_REACH = 1.6  # how far a hand may be from where it was expected, in its own sizes...
_SPEED = 8.0  # ...and how much more for each second since it was seen
_MOST_REACH = 4.0
_COASTING = 0.25  # seconds for which a hand that vanishes is expected to go on as it went
_OTHER_SIDE = 0.9  # the cost of a sure side that contradicts the track's, as a share of the reach
_MOST_VOTES = 12.0  # so that a track which passed to the other hand can still change its side
_OVERTURNING = 4.0  # the votes that it takes


@dataclass
class _Track:
    id: int
    place: Point
    size: float
    time: float
    velocity: Point = (0.0, 0.0)  # pixels a second
    n_missed: int = 0  # frames
    votes: float = 0.0  # the sum of its sightings' leans
    side: Side | None = None

    def cost(self, hand: Hand, time: float) -> float:
        """Below 1 if this could be the same hand; lower if it is nearer, and of like size and side."""
        place, size = hand.place
        elapsed = time - self.time
        ahead = min(max(elapsed, 0), _COASTING)
        expected = [start + speed * ahead for start, speed in zip(self.place, self.velocity, strict=True)]
        reach = max(size, self.size) * min(_REACH + _SPEED * abs(elapsed), _MOST_REACH)
        cost = min(math.dist(place, expected), 1.5 * math.dist(place, self.place)) / reach
        if hand.sighting:
            against = -_clipped(hand.sighting.lean, 1.5) * _clipped(self.votes / 3, 1) / 1.5
            cost += _OTHER_SIDE * max(against, 0)
        return cost + 0.3 * abs(math.log(size / self.size)) + 0.1 * (self.n_missed > 0)

    def take(self, hand: Hand, time: float) -> Hand:
        place, self.size = hand.place
        x, y = (
            (new - old) / (time - self.time) if time > self.time else 0
            for new, old in zip(place, self.place, strict=True)
        )
        self.velocity = (self.velocity[0] + x) / 2, (self.velocity[1] + y) / 2
        self.place, self.time, self.n_missed = place, time, 0
        if hand.sighting:
            lean = _clipped(hand.sighting.lean, 2)
            # One frame is much like the last, so its faint evidence is not new: many of them are not sure.
            self.votes = _clipped(self.votes + (lean if abs(lean) > 0.5 else 0), _MOST_VOTES)
            needed = _OVERTURNING if self.side else 1 if abs(lean) >= 1 else 3
            self.side = side_of(self.votes / needed) or self.side
            if abs(hand.sighting.lean) >= GIVEN:
                self.side, self.votes = hand.side, math.copysign(_MOST_VOTES, lean)
        return replace(hand, id=self.id, side=self.side)


class Tracker:
    """Streams, the window and export all take their ids from one of these."""

    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._next_id = 0

    def assign(self, hands: Sequence[Hand], time: float) -> tuple[Hand, ...]:
        """The next frame's hands, which come largest first, each with its track's id and side."""
        waiting = {
            track.id: track
            for track in self._tracks
            if abs(time - track.time) <= _GAP_SECONDS or (track.n_missed < _GAP_FRAMES and time > track.time)
        }
        pairs = sorted(
            (cost, index, track.id)
            for index, hand in enumerate(hands[:_MAX_TRACKS])
            for track in waiting.values()
            if (cost := track.cost(hand, time)) < 1
        )
        matched: dict[int, _Track] = {}
        for _, index, id_ in pairs:
            if index not in matched and id_ in waiting:
                matched[index] = waiting.pop(id_)
        tracks = [matched.get(index) or self._begin(hand, time) for index, hand in enumerate(hands)]
        for track in waiting.values():
            track.n_missed += 1
        self._tracks = [*tracks, *waiting.values()][:_MAX_TRACKS]
        return tuple(track.take(hand, time) for track, hand in zip(tracks, hands, strict=True))

    def resume(self, next_id: int, hands: Sequence[Hand], time: float) -> None:
        """Go on from a frame whose hands have their ids and sides."""
        self._next_id, votes = int(next_id), {"left": -_MOST_VOTES, "right": _MOST_VOTES, None: 0}
        self._tracks = [
            _Track(hand.id or 0, *hand.place, time, votes=votes[hand.side], side=hand.side) for hand in hands
        ]

    def _begin(self, hand: Hand, time: float) -> _Track:
        self._next_id += 1
        return _Track(self._next_id - 1, *hand.place, time)


def _clipped(value: float, most: float) -> float:
    return min(max(value, -most), most)
