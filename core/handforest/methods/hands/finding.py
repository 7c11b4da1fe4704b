"""Which hands a frame has: hints from the whole frame, a closer look at each, and the reader's opinion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from handforest.data.boxes import Box
from handforest.methods.hands.centres import MAX_CENTRES
from handforest.methods.hands.flow import carry
from handforest.methods.hands.locator import Locator
from handforest.methods.hands.looks import Closer, Hint, look_closer, scan
from handforest.methods.hands.options import Options, Presence
from handforest.methods.hands.points import Points
from handforest.methods.hands.reader import Portrait, Reader
from handforest.support.later import Later
from handforest.threads import thread_map

_CLEAR = 9.0  # pixels: the whole frame has no say on a hand of this size in it, and its full say on twice it
_SMALL = 0.1  # of the frame's size: most things that pass for a hand are smaller
_LATER_ODDS = 0.7  # for a new hand between fresh starts, as a stream has many chances to be wrong
_SIDED = 4.0  # a lean from which a hand is plainly left or right
_FLIPPED = -3.0  # the product of two looks' log odds of a side
_MOST_ODDS = 5.0  # that any one opinion counts for; twice this for the reader's of a hand


class Candidate(NamedTuple):
    """A hand, or what may be one."""

    closer: Closer  # on this frame
    basis: Closer  # the last real look, which that may have been carried from
    odds: float  # the log odds of a hand, when it was found
    first_lean: float  # what the whole frame and the reader then said of its side
    points: Points


@dataclass(frozen=True, eq=False)
class Finder:
    locator: Locator
    reader: Reader
    options: Options

    def search(self, rgb: np.ndarray, within: Box, known: list[Candidate]) -> list[Candidate]:
        """The hands that are not yet `known`."""
        judge = partial(self.judge, rgb, within, known)
        return accepted(thread_map(judge, self.leads(rgb, within, known)), known)

    def leads(self, rgb: np.ndarray, within: Box, known: list[Candidate] | None) -> list[Hint]:
        """The hints that are worth judging. With `None`, it tries harder, and for distant hands too."""
        others, taken = known or [], list[Hint]()
        for hint in self._hints(rgb, within, known is None):
            if not (any(map(hint.is_at, taken)) or any(each.closer.accounts_for(hint) for each in others)):
                taken.append(hint)
        return taken[: max(MAX_CENTRES - len(others), 0)]

    def judge(self, rgb: np.ndarray, within: Box, known: list[Candidate], hint: Hint) -> Candidate | None:
        """`None` if the hint leads to a known hand, or is not worth the reader's time."""
        closer, judgement = look_closer(self.locator, rgb, within, hint, self.options), self.options.judgement
        if not closer or any(each.closer.accounts_for(closer.hand) for each in known):
            return None
        odds = _located_odds(hint, closer.hand, within, judgement.presence)
        if odds < judgement.presence.least:
            return None
        portrait = Portrait.of(rgb, within, closer.hand)
        reading = self.reader.read(portrait)
        odds += judgement.presence.reader * min(max(reading.presence, -_MOST_ODDS), 2 * _MOST_ODDS)
        side = reading.side
        if odds > 0 and abs(side) < judgement.second_reading:
            side = (side - self.reader.read(portrait.mirrored()).side) / 2
        lean = _weighed(judgement.side[::2], (hint.side, side))
        found = Candidate(closer, closer, odds, lean, Points.of(portrait, Later.of(reading)))
        doubt = max(1 - abs(self.lean(found)) / _SIDED, 0) * max(reading.presence, 0)
        return found._replace(odds=odds + judgement.presence.sideless * doubt)

    def carry(self, rgb: np.ndarray, within: Box, last: Candidate) -> Candidate | None:
        closer = carry(last.basis, rgb)
        return closer and self._moved(rgb, within, last, closer)

    def look_again(self, rgb: np.ndarray, within: Box, last: Candidate) -> Candidate | None:
        closer = look_closer(self.locator, rgb, within, last.closer.hand, self.options, last.closer)
        if not closer or closer.hand.peak < self.options.judgement.lost:
            return None
        if closer.hand.side * last.basis.hand.side < _FLIPPED:
            return None  # another hand has taken its place, as after a cut
        return self._moved(rgb, within, last._replace(basis=closer), closer)

    def _moved(self, rgb: np.ndarray, within: Box, last: Candidate, closer: Closer) -> Candidate:
        points = last.points.next(self.reader, Portrait.of(rgb, within, closer.hand))
        return last._replace(closer=closer, points=points)

    def lean(self, candidate: Candidate) -> float:
        """As in `Sighting`."""
        return candidate.first_lean + _weighed(self.options.judgement.side[1:2], [candidate.closer.hand.side])

    def landmarks(self, candidate: Candidate) -> np.ndarray | None:
        reading = candidate.points.now()
        return reading.landmarks if reading.presence > self.options.judgement.legible else None

    def _hints(self, rgb: np.ndarray, within: Box, thoroughly: bool) -> list[Hint]:
        options, judgement, look = (
            self.options,
            self.options.judgement,
            partial(scan, self.locator, rgb, within),
        )
        hints = look(options.frame_area, judgement.hint if thoroughly else judgement.later_hint)
        n_near = sum(hint.peak > judgement.later_hint and hint.seen > 2 * _CLEAR for hint in hints)
        if thoroughly and options.search_area and n_near < len(judgement.distant_hint):
            hints += look(options.search_area, judgement.distant_hint[n_near], judgement.distant_size)
        return hints


def _located_odds(first: Hint, closer: Hint, within: Box, presence: Presence) -> float:
    """The log odds of a hand, by the locator alone."""
    smallness = math.log(max(_SMALL * math.sqrt(within.area) / closer.size, 1))
    surprise, clarity = abs(math.log(first.size / closer.size)), min(max(first.seen / _CLEAR - 1, 0), 1)
    return (
        _weighed((presence.bias, presence.smallness, presence.surprise), (1, smallness, surprise))
        + clarity * _weighed(presence.first, (_odds(first.peak), _odds(first.skin)))
        + _weighed(presence.closer, (_odds(closer.peak), _odds(closer.skin)))
    )


def accepted(judged: list[Candidate | None], known: list[Candidate] | None) -> list[Candidate]:
    least = 0 if known is None else _LATER_ODDS
    found = [each for each in judged if each and each.odds > least]
    return distinct(sorted(found, key=lambda each: -each.odds), known or [])


def distinct(candidates: list[Candidate], known: list[Candidate]) -> list[Candidate]:
    """Less each that is the same hand as an earlier one."""
    kept = list(known)
    for candidate in candidates:
        if not any(other.closer.accounts_for(candidate.closer.hand) for other in kept):
            kept.append(candidate)
    return kept[len(known) :]


def _odds(chance: float) -> float:
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))


def _weighed(weights: Sequence[float], opinions: Sequence[float]) -> float:
    return sum(
        weight * min(max(odds, -_MOST_ODDS), _MOST_ODDS)
        for weight, odds in zip(weights, opinions, strict=True)
    )
