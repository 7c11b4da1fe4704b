"""Which hands a frame has: hints from the whole frame, a closer look at each, and the reader's opinion."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from handforest.data.boxes import Box
from handforest.methods.hands.bars import inside_bars
from handforest.methods.hands.locator import Locator
from handforest.methods.hands.looks import Closer, Hint, look_closer, scan
from handforest.methods.hands.options import Options
from handforest.methods.hands.reader import Portrait, Reader, Reading
from handforest.threads import thread_map

SCAN_PERIOD = 3  # frames between a stream's looks for new hands
_MOST_HINTS = 12
_MOST_ODDS = 5.0  # that any one opinion counts for


class Candidate(NamedTuple):
    """Something that is followed from frame to frame, whether or not it is taken for a hand."""

    closer: Closer
    first: Hint  # from the whole frame, when it was found
    reading: Reading  # likewise
    is_fresh: bool = True  # whether those two are of this frame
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
        moved = thread_map(partial(self._follow, rgb, within), trail.candidates)
        known = _distinct([each for each in moved if each], [])
        is_lost = sum(each.was_shown for each in known) < sum(
            self.odds(each) > 0 for each in trail.candidates
        )
        if is_lost or index // SCAN_PERIOD != trail.frame // SCAN_PERIOD:
            within = inside_bars(rgb)
            known += self._new(rgb, within, self._hints(rgb, within, False), known)
        return Trail(rgb.shape, index, within, known)

    def odds(self, candidate: Candidate) -> float:
        """The log odds that it is a hand."""
        judgement = self.options.judgement
        opinions = (
            1,
            _odds(candidate.first.peak),
            _odds(candidate.closer.hand.peak),
            candidate.reading.presence,
        )
        return _weighed(judgement.presence, opinions) + judgement.holding * candidate.was_shown

    def lean(self, candidate: Candidate) -> float:
        """As in `Sighting`."""
        opinions = candidate.first.side, candidate.closer.hand.side, candidate.reading.side
        return _weighed(self.options.judgement.side, opinions)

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
            if not closer or closer.hand.peak < self.options.judgement.closer:
                return None
            if any(closer.hand.is_at(each.closer.hand) for each in known):
                return None
            return Candidate(closer, hint, self.reader.read(Portrait.of(rgb, closer.hand)))

        found = [each for each in thread_map(confirm, taken[len(known) : _MOST_HINTS]) if each]
        return _distinct(sorted(found, key=self.odds, reverse=True), known)

    def _follow(self, rgb: np.ndarray, within: Box, last: Candidate) -> Candidate | None:
        closer = look_closer(self.locator, rgb, within, last.closer.hand, self.options, last.closer)
        return last._replace(closer=closer, is_fresh=False, was_shown=self.odds(last) > 0) if closer else None


def _distinct(candidates: list[Candidate], known: list[Candidate]) -> list[Candidate]:
    """Less each that is the same hand as an earlier one."""
    kept = list(known)
    for candidate in candidates:
        if not any(candidate.closer.hand.is_at(other.closer.hand) for other in kept):
            kept.append(candidate)
    return kept[len(known) :]


def _odds(chance: float) -> float:
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))


def _weighed(weights: tuple[float, ...], opinions: tuple[float, ...]) -> float:
    return sum(
        weight * min(max(odds, -_MOST_ODDS), _MOST_ODDS)
        for weight, odds in zip(weights, opinions, strict=True)
    )
