"""Hands from one frame of a stream to the next."""

from typing import NamedTuple

import numpy as np

from handforest.data.boxes import Box
from handforest.methods.hands.bars import inside_bars
from handforest.methods.hands.finding import Candidate, Finder, distinct
from handforest.threads import thread_map

_LOOK_BEAT = 8  # frames between closer looks at a hand; flow carries it in between
_SCAN_BEATS = 3, 5, 12  # and between looks for new ones, with none, one, or more in view


class Trail(NamedTuple):
    """What a stream keeps of its last frame."""

    shape: tuple[int, ...]
    within: Box
    candidates: list[Candidate]
    looked: int  # the index of the last frame at which all had a closer look
    scanned: int  # and at which new ones were looked for


def begin(finder: Finder, rgb: np.ndarray, index: int) -> Trail:
    within = inside_bars(rgb)
    return Trail(rgb.shape, within, finder.search(rgb, within, None), index, index)


def go_on(finder: Finder, rgb: np.ndarray, index: int, trail: Trail) -> Trail:
    last, is_due = trail.candidates, index - trail.looked >= _LOOK_BEAT
    trail = trail._replace(within=inside_bars(rgb)) if is_due else trail

    def moved(each: Candidate) -> Candidate | None:
        carried = None if is_due else finder.carry(rgb, trail.within, each)
        return carried or finder.look_again(rgb, trail.within, each)

    known = distinct([each for each in thread_map(moved, last) if each], [])
    trail = trail._replace(candidates=known, looked=index if is_due else trail.looked)

    if len(known) == len(last) and index - trail.scanned < _SCAN_BEATS[min(len(known), 2)]:
        return trail
    within = inside_bars(rgb)
    return trail._replace(within=within, candidates=known + finder.search(rgb, within, known), scanned=index)
