"""When each side is in view, and where a source's results are worth a look."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from handforest.review.tracks import Tracks

REASONS = ("", "a low score", "a hand appears", "a hand vanishes", "a side flips")
_LOW, _APPEARS, _VANISHES, _FLIPS = range(1, 5)
_SURE = 0.8  # a score from which a hand is in no doubt
_AT_EDGE, _IN_THE_OPEN, _FLEETING = 0.2, 0.6, 0.3  # the doubt of coming or going; and more for a short stay
_SHORT = 0.5  # seconds; also the most between two doubts of one stretch
_LONGEST = 3.0  # seconds in a stretch, so that one look can judge it


class Stretch(NamedTuple):
    first: int  # frames of the source
    last: int
    worst: int
    doubt: float  # 0 to 1
    reason: str


class Timeline(NamedTuple):
    """Each array has a value for each of `frames`."""

    frames: range
    sides: np.ndarray  # (3, n) bool: whether a left hand, one of no side, and a right one is in view
    doubt: np.ndarray  # float32
    stretches: list[Stretch]  # worst first

    @classmethod
    def of(cls, tracks: Tracks, checked: Iterable[tuple[int, int]] = ()) -> "Timeline":
        """`checked` are the first and last frames of spans that the user has corrected."""
        frames, rows = tracks.frames, tracks.rows
        places = (rows["frame"] - frames.start) // frames.step
        sides = np.zeros((3, len(frames)), bool)
        sides[rows["side"] + 1, places] = True
        doubt, reasons = np.zeros(len(frames), np.float32), np.zeros(len(frames), np.uint8)
        for reason, at, amounts in _doubts(tracks, places):
            before = doubt[at]
            np.maximum.at(doubt, at, amounts.astype(np.float32))
            reasons[at[doubt[at] > before]] = reason
        for first, last in checked:
            doubt[bisect_left(frames, first) : bisect_right(frames, last)] = 0
        return cls(frames, sides, doubt, _stretches(tracks, doubt, reasons))

    def binned(self, first: float, last: float, n_bins: int) -> tuple[np.ndarray, np.ndarray]:
        """`sides` and `doubt` over equal spans of the source's frames. Nothing brief is lost."""
        frames = self.frames
        edges = np.floor((np.linspace(first, last, n_bins + 1) - frames.start) / frames.step).astype(np.int64)
        inside = (edges[:-1] < len(frames)) & (np.maximum(edges[1:], edges[:-1] + 1) > 0)
        sides, doubt = np.zeros((3, n_bins), bool), np.zeros(n_bins, np.float32)
        if inside.any():
            starts = edges[:-1][inside].clip(min=0)
            stop = max(edges[1:][inside][-1], starts[-1] + 1)
            sides[:, inside] = np.logical_or.reduceat(self.sides[:, :stop], starts, axis=1)
            doubt[inside] = np.maximum.reduceat(self.doubt[:stop], starts)
        return sides, doubt


def _doubts(tracks: Tracks, places: np.ndarray) -> list[tuple[int, np.ndarray, np.ndarray]]:
    """Each reason, with the places in `frames` that it holds for and how much."""
    rows, low = tracks.rows, tracks.rows["score"] < _SURE
    doubts = [(_LOW, places[low], np.minimum(0.2 + 1.5 * (_SURE - rows["score"][low]), 0.9))]
    if not (tracks.sequence and len(rows)):
        return doubts
    order = np.argsort(rows["id"], kind="stable")
    ids, sides, at_edge, places = (
        rows["id"][order],
        rows["side"][order],
        rows["at_edge"][order],
        places[order],
    )
    breaks = np.flatnonzero((np.diff(ids) != 0) | (np.diff(places) > 1)) + 1
    starts, ends = np.append(0, breaks), np.append(breaks, len(ids)) - 1
    is_short = (ends - starts + 1) * tracks.frames.step < _SHORT * tracks.fps
    for reason, each, bound in ((_APPEARS, starts, 0), (_VANISHES, ends, len(tracks.frames) - 1)):
        amounts = np.where(at_edge[each], _AT_EDGE, _IN_THE_OPEN) + _FLEETING * is_short
        doubts.append((reason, places[each][places[each] != bound], amounts[places[each] != bound]))
    ids, sides, places = ids[sides != 0], sides[sides != 0], places[sides != 0]
    flips = places[1:][(np.diff(ids) == 0) & (np.diff(sides) != 0)]
    return [*doubts, (_FLIPS, flips, np.ones(len(flips)))]


def _stretches(tracks: Tracks, doubt: np.ndarray, reasons: np.ndarray) -> list[Stretch]:
    places, frames = np.flatnonzero(doubt), tracks.frames
    if not len(places):
        return []
    rate = tracks.fps / frames.step * tracks.sequence  # places a second; stills each stand alone
    begins = np.diff(places, prepend=-np.inf) > _SHORT * rate
    since = places - places[begins][np.cumsum(begins) - 1]
    begins |= np.diff(since // max(round(_LONGEST * rate), 1), prepend=0) > 0
    starts, numbers = np.flatnonzero(begins), np.cumsum(begins) - 1
    worst = places[np.lexsort((-doubt[places], numbers))[starts]]
    order = np.lexsort((-np.add.reduceat(doubt[places], starts), -doubt[worst]))
    bounds = places[starts], places[np.append(starts[1:], len(places)) - 1], worst
    columns = [(frames.start + frames.step * each[order]).tolist() for each in bounds]
    words = [REASONS[reason] for reason in reasons[worst[order]].tolist()]
    return list(map(Stretch, *columns, doubt[worst[order]].tolist(), words))
