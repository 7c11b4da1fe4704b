"""Which hands a frame has: hints from the whole frame, a closer look at each, and the reader's opinion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from handforest.data.boxes import Box
from handforest.methods.hands.bars import inside_bars
from handforest.methods.hands.flow import carry, carry_points
from handforest.methods.hands.locator import Locator
from handforest.methods.hands.looks import Closer, Hint, look_closer, scan
from handforest.methods.hands.options import Options
from handforest.methods.hands.reader import Portrait, Reader, Reading
from handforest.support.later import Later
from handforest.threads import thread_map

_BEAT = 3  # frames between a stream's closer looks at a hand, and between its looks for new ones...
_PAIR = 2  # ...which are half as frequent with this many in view
_MOST_HINTS = 12
_SMALL = 0.1  # of the frame's size: most things that pass for a hand are smaller
_MOST_ODDS = 5.0  # that any one opinion counts for


class Candidate(NamedTuple):
    """Something that is followed from frame to frame, whether or not it is taken for a hand."""

    closer: Closer  # on this frame
    basis: Closer  # the last real look, which that may have been carried from
    first: Hint  # from the whole frame, when it was found
    reading: Reading  # likewise
    looks: float  # the log odds of a hand, by the locator alone
    points: Later[Reading]  # of the basis
    flow: np.ndarray | None = None  # from the basis, if it was carried
    was_shown: bool = False


class Trail(NamedTuple):
    """What a stream keeps of its last frame."""

    shape: tuple[int, ...]
    frame: int  # its index
    within: Box
    candidates: list[Candidate]


@dataclass(frozen=True, eq=False)
class Finder:
    locator: Locator
    reader: Reader
    options: Options

    def find(self, rgb: np.ndarray, index: int, trail: Trail | None) -> Trail:
        """With no `trail`, search everywhere. With one, look where its hands were, and at times for more."""
        if trail is None or trail.shape != rgb.shape:
            within = inside_bars(rgb)
            return Trail(rgb.shape, index, within, self._new(rgb, within, self._hints(rgb, within, True), []))
        within = trail.within
        follow = partial(self._follow, rgb, within)
        if index // _BEAT == trail.frame // _BEAT:
            carried = [self._carry(rgb, each) for each in trail.candidates]
        else:
            carried = [None] * len(trail.candidates)
        looked = iter(
            thread_map(follow, [each for each, new in zip(trail.candidates, carried, strict=True) if not new])
        )
        known = _distinct([each for new in carried if (each := new or next(looked))], [])
        n_shown, n_were = (sum(self.odds(each) > 0 for each in some) for some in (known, trail.candidates))
        beat = _BEAT * (2 if n_shown >= _PAIR else 1)
        # The two kinds of look fall on different frames, so that no frame takes long.
        if n_shown < n_were or (index + 1) // beat != (trail.frame + 1) // beat:
            within = inside_bars(rgb)
            known += self._new(rgb, within, self._hints(rgb, within, False), known)
        return Trail(rgb.shape, index, within, known)

    def odds(self, candidate: Candidate) -> float:
        """The log odds that it is a hand."""
        presence = self.options.judgement.presence
        read = _weighed([presence.reader], [candidate.reading.presence])
        return candidate.looks + read + presence.holding * candidate.was_shown

    def _looks(self, first: Hint, closer: Closer, within: Box) -> float:
        """The locator's share of `odds`."""
        presence, hand = self.options.judgement.presence, closer.hand
        smallness = math.log(max(_SMALL * math.sqrt(within.area) / hand.size, 1))
        opinions = 1, smallness, *map(_odds, (first.peak, first.skin, hand.peak, hand.skin))
        return _weighed((presence.bias, presence.smallness, *presence.first, *presence.closer), opinions)

    def lean(self, candidate: Candidate) -> float:
        """As in `Sighting`."""
        opinions = candidate.first.side, candidate.closer.hand.side, candidate.reading.side
        return _weighed(self.options.judgement.side, opinions)

    def landmarks(self, candidate: Candidate) -> np.ndarray | None:
        reading, flow = candidate.points(), candidate.flow
        if reading.presence <= self.options.judgement.legible:
            return None
        points = (
            reading.landmarks if flow is None else carry_points(reading.landmarks, candidate.basis.box, flow)
        )
        points.flags.writeable = False
        return points

    def _hints(self, rgb: np.ndarray, within: Box, finely: bool) -> list[Hint]:
        options, judgement = self.options, self.options.judgement
        hints = scan(self.locator, rgb, within, options.frame_area, judgement.hint)
        if finely and options.search_area:
            hints += scan(
                self.locator, rgb, within, options.search_area, judgement.distant_hint, judgement.distant_size
            )
        return hints

    def _new(
        self, rgb: np.ndarray, within: Box, hints: list[Hint], known: list[Candidate]
    ) -> list[Candidate]:
        taken = [each.closer.hand for each in known]
        for hint in hints:
            if not any(hint.is_at(other) for other in taken):
                taken.append(hint)

        def confirm(hint: Hint) -> Candidate | None:
            closer = look_closer(self.locator, rgb, within, hint, self.options)
            if not closer or any(closer.hand.is_at(each.closer.hand) for each in known):
                return None
            looks = self._looks(hint, closer, within)
            if looks + _MOST_ODDS * self.options.judgement.presence.reader <= 0:
                return None  # whatever the reader said
            reading = self.reader.read(Portrait.of(rgb, closer.hand))
            return Candidate(closer, closer, hint, reading, looks, Later.of(reading))

        found = [each for each in thread_map(confirm, taken[len(known) : _MOST_HINTS]) if each]
        return _distinct(sorted(found, key=self.odds, reverse=True), known)

    def _carry(self, rgb: np.ndarray, last: Candidate) -> Candidate | None:
        carried = carry(last.basis, rgb)
        return carried and last._replace(closer=carried[0], flow=carried[1], was_shown=self.odds(last) > 0)

    def _follow(self, rgb: np.ndarray, within: Box, last: Candidate) -> Candidate | None:
        closer = look_closer(self.locator, rgb, within, last.closer.hand, self.options, last.closer)
        if not closer:
            return None
        looks, points = (
            self._looks(last.first, closer, within),
            Later(partial(self.reader.read, Portrait.of(rgb, closer.hand))),
        )
        return Candidate(closer, closer, last.first, last.reading, looks, points, None, self.odds(last) > 0)


def _distinct(candidates: list[Candidate], known: list[Candidate]) -> list[Candidate]:
    """Less each that is the same hand as an earlier one."""
    kept = list(known)
    for candidate in candidates:
        if not any(candidate.closer.hand.is_at(other.closer.hand) for other in kept):
            kept.append(candidate)
    return kept[len(known) :]


def _odds(chance: float) -> float:
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))


def _weighed(weights: Sequence[float], opinions: Sequence[float]) -> float:
    return sum(
        weight * min(max(odds, -_MOST_ODDS), _MOST_ODDS)
        for weight, odds in zip(weights, opinions, strict=True)
    )
