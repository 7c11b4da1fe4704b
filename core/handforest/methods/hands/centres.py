"""From the locator's maps to separate hands: each cell votes for the centre of the hand that it is of."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from handforest.features.spread import spread
from handforest.methods.hands.maps import CELL, CENTRE, HAND, OFFSET, PARTS, SIDE, SIZE, UNIT, UP

MAX_CENTRES = 64
APART = 0.5  # two centres nearer than this, in sizes of the larger hand, are one hand
STRAY = 255  # the owner of a cell whose hand is not in the picture
_FAINT = 0.2  # a cell below this probability of hand has no vote
_X, _Y, _UP, _FOREARM = OFFSET.start, OFFSET.start + 1, UP.start, PARTS.stop - 1


class Centres(NamedTuple):
    """The hands in one look."""

    # (n, 8) float32: x, y and size in input pixels; the peak; and there, `SIDE`, `UP` and `HAND`.
    rows: np.ndarray
    owners: np.ndarray  # (h, w) uint8: 1 plus the row that each cell is of, 0 for none, or `STRAY`

    @classmethod
    def of(cls, maps: np.ndarray, rows: np.ndarray) -> "Centres":
        """Share the cells out among some of the rows that `find_centres` gave."""
        owners = np.zeros(maps.shape[1:], np.uint8)
        if len(rows):
            _elect(maps, rows, owners)
            spread(owners, maps[HAND] > _FAINT)  # far along a forearm, a vote is less sure than a path
        return cls(rows, owners)


@njit(nogil=True, cache=True, inline="always")
def _vote(maps: np.ndarray, y: int, x: int) -> tuple[float, float]:
    return (x + 0.5) * CELL + UNIT * maps[_X, y, x], (y + 0.5) * CELL + UNIT * maps[_Y, y, x]


@njit(nogil=True, cache=True, error_model="numpy")
def find_centres(maps: np.ndarray, least: float) -> np.ndarray:
    """Take the highest peak, pool the cells that vote as it does, and put them out of the running."""
    height, width = maps.shape[1:]
    heat, rows, n = maps[CENTRE].copy(), np.zeros((MAX_CENTRES, 8), np.float32), 0
    for _ in range(4 * MAX_CENTRES):
        top, left = divmod(heat.argmax(), width)
        peak, heat[top, left] = heat[top, left], 0
        if n == MAX_CENTRES or not peak > least:
            break
        across, down = _vote(maps, top, left)
        size = UNIT * math.exp(min(max(maps[SIZE, top, left], -2.5), 2.5))
        sums, reach = np.zeros(8), int(size / CELL) + 1
        for y in range(max(top - reach, 0), min(top + reach + 1, height)):
            for x in range(max(left - reach, 0), min(left + reach + 1, width)):
                u, v = _vote(maps, y, x)
                if math.hypot(u - across, v - down) < APART * size + 2:
                    weight, heat[y, x] = maps[CENTRE, y, x] ** 2, 0
                    for i, term in enumerate((u, v, np.float64(maps[SIZE, y, x]), 1.0)):
                        sums[i] += weight * term
                    for i, plane in enumerate((SIDE, _UP, _UP + 1, HAND)):
                        sums[4 + i] += weight * maps[plane, y, x]
        row = rows[n]
        for i in range(8):
            row[i] = sums[i] / sums[3]
        row[2], row[3] = UNIT * math.exp(min(max(row[2], -2.5), 2.5)), peak
        is_new = maps[CENTRE, max(top - 1, 0) : top + 2, max(left - 1, 0) : left + 2].max() <= peak
        for old in rows[:n]:
            is_new &= math.hypot(row[0] - old[0], row[1] - old[1]) > APART * max(row[2], old[2])
        n += is_new
    return rows[:n]


@njit(nogil=True, cache=True)
def _elect(maps: np.ndarray, rows: np.ndarray, owners: np.ndarray) -> None:
    """Give each cell the hand that its vote is nearest, if that is near enough for so long a shot."""
    height, width = owners.shape
    for y in range(height):
        for x in range(width):
            if maps[HAND, y, x] <= _FAINT:
                continue
            u, v = _vote(maps, y, x)
            shot, best = UNIT * math.hypot(maps[_X, y, x], maps[_Y, y, x]), 0.0
            for n in range(len(rows)):
                miss = math.hypot(u - rows[n, 0], v - rows[n, 1]) / (0.5 * rows[n, 2] + 0.3 * shot + 3)
                if n == 0 or miss < best:
                    best, owners[y, x] = miss, n + 1
            if best > 1:
                is_outside = not (0 <= u < width * CELL and 0 <= v < height * CELL)
                owners[y, x] = STRAY if is_outside and best > 2 and maps[_FOREARM, y, x] < 0.3 else 0
    for n in range(len(rows)):  # a hand too small or too faint to have a cell of its own
        y, x = min(max(int(rows[n, 1] / CELL), 0), height - 1), min(max(int(rows[n, 0] / CELL), 0), width - 1)
        owners[y, x] = owners[y, x] or n + 1
