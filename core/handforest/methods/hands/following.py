"""Hands from one frame of a stream to the next."""

from typing import NamedTuple

import numpy as np

from handforest.data.boxes import Box
from handforest.methods.hands.bars import inside_bars
from handforest.methods.hands.finding import Candidate, Finder, distinct
from handforest.methods.hands.renewal import Renewal
from handforest.threads import thread_map

PERIOD, LEAD = 48, 6  # as in `Method`
_LOOK_BEAT = 4  # frames between closer looks; flow carries a hand meanwhile, but misses a finger that opens
_SCAN_BEATS = 3, 5, 12  # and between looks for new ones, with none, one, or more in view


class Trail(NamedTuple):
    """What a stream keeps of its last frame."""

    shape: tuple[int, ...]
    within: Box
    candidates: list[Candidate]
    looked: int  # the index of the last frame at which all had a closer look
    scanned: int  # and at which new ones were looked for
    renewal: Renewal | None = None  # for the next period


def follow(finder: Finder, rgb: np.ndarray, index: int, trail: Trail | None) -> Trail:
    is_leading = index % PERIOD >= PERIOD - LEAD
    if not (trail and trail.shape == rgb.shape):
        renewal = Renewal(finder, rgb)
        return Trail(
            rgb.shape, renewal.within, renewal.finish(), index, index, renewal if is_leading else None
        )
    trail = _go_on(finder, rgb, index, trail)
    if is_leading:
        renewal = trail.renewal or Renewal(finder, rgb.copy())  # the caller may reuse its array
        renewal.step()
        trail = trail._replace(renewal=renewal)
    return trail


def handed_over(trail: Trail | None) -> Trail | None:
    """The hands of a few frames ago, with a closer look and a scan both due."""
    if not (trail and (renewal := trail.renewal)):
        return None
    return Trail(trail.shape, trail.within, renewal.finish(), -PERIOD, -PERIOD)


def _go_on(finder: Finder, rgb: np.ndarray, index: int, trail: Trail) -> Trail:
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
