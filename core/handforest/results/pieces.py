"""The connected pieces of a mask."""

import numpy as np
from numba import njit

from handforest.data.boxes import Box


class Pieces:
    """The 8-connected pieces of a bool mask, numbered in reading order. `chosen` is a bool for each."""

    def __init__(self, mask: np.ndarray) -> None:
        self._runs = _find_runs(np.ascontiguousarray(mask).view(np.uint8))
        self._sums = np.zeros((self._runs[:, 3].max(initial=-1) + 1, 7), np.int64)
        _measure(self._runs, self._sums)
        self.areas = self._sums[:, 6]

    def measure(self, chosen: np.ndarray) -> tuple[Box, tuple[float, float], int]:
        """The box, centre and area of some pieces together."""
        lefts, tops, rights, bottoms, xs, ys, areas = self._sums[chosen].T.tolist()
        left, top, area = min(lefts), min(tops), sum(areas)
        return (
            Box(left, top, max(rights) - left, max(bottoms) - top),
            (sum(xs) / 2 / area, sum(ys) / area),
            area,
        )

    def pixels(self, chosen: np.ndarray, box: Box) -> np.ndarray:
        """Their bool mask, within a box that holds them."""
        pixels = np.zeros((box.height, box.width), np.uint8)
        _fill(self._runs, chosen, box.x, box.y, 1, pixels)
        return pixels.view(bool)

    def erase(self, chosen: np.ndarray, levels: np.ndarray, left: int, top: int) -> None:
        """Set them to 0 in a uint8 array whose corner is at (`left`, `top`) of the mask."""
        _fill(self._runs, chosen, left, top, 0, levels)


@njit(nogil=True, cache=True)
def _fill(runs: np.ndarray, chosen: np.ndarray, left: int, top: int, value: int, canvas: np.ndarray) -> None:
    for run in range(len(runs)):
        if chosen[runs[run, 3]] and 0 <= runs[run, 0] - top < len(canvas):
            row = canvas[runs[run, 0] - top, max(runs[run, 1] - left, 0) : max(runs[run, 2] - left, 0)]
            for x in range(len(row)):
                row[x] = value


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
