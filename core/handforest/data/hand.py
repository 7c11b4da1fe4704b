"""The connected pieces of a mask, and ids for them that last through a video."""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

from handforest.data.boxes import Box


@dataclass(frozen=True)
class Hand:
    """One connected piece of the mask. Hands that touch are one piece."""

    box: Box
    centre: tuple[float, float]  # x, y of its centre of mass
    area: int  # pixels
    id: int | None = None  # in a stream, the same from frame to frame


def find_hands(mask: np.ndarray) -> tuple[Hand, ...]:
    """The 8-connected pieces of a bool mask, in reading order of their first pixels."""
    runs = _find_runs(_bytes(mask))
    pieces = np.zeros((runs[:, 3].max(initial=-1) + 1, 7), np.int64)
    _measure(runs, pieces)
    return tuple(
        Hand(Box(left, top, right - left, bottom - top), (sum_x / 2 / area, sum_y / area), area)
        for left, top, right, bottom, sum_x, sum_y, area in pieces.tolist()
    )


def label_hands(mask: np.ndarray) -> np.ndarray:
    """(H, W) int32: 0 for background, else 1 plus the pixel's index in `find_hands(mask)`."""
    pieces = np.zeros(mask.shape, np.int32)
    for y, start, stop, piece in _find_runs(_bytes(mask)).tolist():
        pieces[y, start:stop] = piece + 1
    return pieces


class Tracker:
    """Gives each hand the id of the one that it overlaps most in the last few frames."""

    MEMORY = 5  # frames for which a hand may vanish and keep its id
    MAX_KNOWN = 64  # only the largest keep their ids, so that a mask of specks stays cheap

    def __init__(self) -> None:
        self._known: list[tuple[Hand, int]] = []  # with the frames since it was seen
        self._next_id = 0

    def assign(self, hands: tuple[Hand, ...]) -> tuple[Hand, ...]:
        """Return the next frame's hands with their ids."""
        largest = sorted(range(len(hands)), key=lambda i: -hands[i].area)[: self.MAX_KNOWN]
        pairs = sorted(
            (-likeness, i, j)
            for i in largest
            for j, (known, _) in enumerate(self._known)
            if (likeness := _likeness(hands[i], known)) > 0
        )
        ids: dict[int, int | None] = {}
        matched = set()
        for _, i, j in pairs:
            if i not in ids and j not in matched:
                ids[i] = self._known[j][0].id
                matched.add(j)
        for i in range(len(hands)):
            if i not in ids:
                ids[i], self._next_id = self._next_id, self._next_id + 1
        hands = tuple(Hand(hand.box, hand.centre, hand.area, ids[i]) for i, hand in enumerate(hands))
        missing = [
            (hand, age + 1)
            for j, (hand, age) in enumerate(self._known)
            if j not in matched and age < self.MEMORY
        ]
        known = [(hand, 0) for hand in hands] + missing
        self._known = sorted(known, key=lambda entry: -entry[0].area)[: self.MAX_KNOWN]
        return hands


def _likeness(first: Hand, second: Hand) -> float:
    """Above 0 if one could have moved to the other within a frame; higher if nearer and of like size."""
    span = max(*first.box[2:], *second.box[2:])
    nearness = 1 - math.dist(first.centre, second.centre) / (1.5 * span)
    return nearness * min(first.area, second.area) / max(first.area, second.area)


def _bytes(mask: np.ndarray) -> np.ndarray:
    pixels = np.ascontiguousarray(mask, bool).view(np.uint8)
    pixels.flags.writeable = False  # one compiled kernel then serves every caller
    return pixels


@njit(nogil=True, cache=True)
def _find_runs(mask: np.ndarray) -> np.ndarray:
    """(R, 4) int64 rows of y, start, stop and piece. Runs are far fewer than pixels, hence the speed."""
    height, width = mask.shape
    n_edges, total = np.empty(height, np.int64), 0
    for y in range(height):
        row, shifted, count = mask[y], mask[y, 1:], np.int32(mask[y, 0])
        for x in range(width - 1):
            count = np.int32(count + (row[x] ^ shifted[x]))
        n_edges[y] = count + mask[y, width - 1]
        total += n_edges[y] // 2
    runs, parents = np.empty((total, 4), np.int64), np.empty(total, np.int64)
    n_runs = above = 0
    for y in range(height):
        row, x, row_start = mask[y], 0, n_runs
        for _ in range(n_edges[y] // 2):
            start = _skip(row, x, 0)
            x = _skip(row, start, 1)
            runs[n_runs, 0], runs[n_runs, 1], runs[n_runs, 2], parents[n_runs] = y, start, x, n_runs
            while above < row_start and runs[above, 2] < start:
                above += 1
            touching = above
            while touching < row_start and runs[touching, 1] <= x:
                first, second = _root(parents, touching), _root(parents, n_runs)
                parents[max(first, second)] = min(first, second)
                touching += 1
            n_runs += 1
        above = row_start
    n_pieces = 0
    for run in range(n_runs):
        root = _root(parents, run)
        runs[run, 3] = n_pieces if root == run else runs[root, 3]
        n_pieces += root == run
    return runs


@njit(nogil=True, cache=True, inline="always")
def _skip(row: np.ndarray, x: int, value: int) -> int:
    """The first place from `x` on where `row` is not `value`."""
    while x + 16 <= len(row):
        differs = 0
        for i in range(16):
            differs |= row[np.uint64(x + i)] ^ value
        if differs:
            break
        x += 16
    while x < len(row) and row[x] == value:
        x += 1
    return x


@njit(nogil=True, cache=True, inline="always")
def _root(parents: np.ndarray, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@njit(nogil=True, cache=True)
def _measure(runs: np.ndarray, pieces: np.ndarray) -> None:
    """For each piece: left, top, right, bottom, twice the sum of x, the sum of y, and the area."""
    for run in range(len(runs)):
        y, start, stop, piece = runs[run, 0], runs[run, 1], runs[run, 2], pieces[runs[run, 3]]
        if piece[6] == 0:
            piece[0], piece[1] = start, y
        piece[0], piece[2], piece[3] = min(piece[0], start), max(piece[2], stop), y + 1
        piece[4] += (start + stop - 1) * (stop - start)
        piece[5] += y * (stop - start)
        piece[6] += stop - start
