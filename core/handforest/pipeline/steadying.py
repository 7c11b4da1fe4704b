"""Steadiness over time: average each hand's last few tiles for as long as the picture there stood still.

Only unaveraged tiles are kept, so a frame depends on `HISTORY` earlier frames and no more.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from handforest.data.boxes import Box
from handforest.features.resample import resize_labels, scale_size
from handforest.results.denoising import MOST_EARLIER
from handforest.results.tile import Tile
from handforest.support.later import Later

HISTORY = MOST_EARLIER
_CELLS = 48  # along the frame's long side
_CHANGE = 14  # levels of red, green or blue by which a cell must change to have moved
_LEAST_STILL, _STILL_HAND = 0.25, 0.5  # shares of the frame's cells, and of a hand's
_SAME_HAND = 0.4  # how near an earlier hand must be, in sizes


class _Past(NamedTuple):
    shape: tuple[int, ...]
    cells: np.ndarray
    tiles: Sequence[Tile]


class Steadier:
    def __init__(self) -> None:
        self._past: deque[_Past] = deque(maxlen=HISTORY)  # newest first

    def keep(self, shape: tuple[int, ...], cells: np.ndarray, tiles: Sequence[Tile]) -> None:
        """Remember a frame's own tiles, once they have been steadied."""
        self._past.appendleft(_Past(shape, cells, tiles))

    def forget(self) -> None:
        self._past.clear()

    def steadying(self, shape: tuple[int, ...], cells: np.ndarray) -> Callable[[Tile], Tile]:
        """What steadies each tile of the next frame, whose `cell_colours` these are. Threads may share it."""
        ages, still, earlier = np.zeros(cells.shape[:2], np.uint8), np.ones(cells.shape[:2], bool), []
        for old in self._past:
            if old.shape != shape:
                break
            if not _age(cells, old.cells, still, ages):
                break  # the camera moved, or the video was cut
            earlier.append(old.tiles)
        n_known = len(self._past)
        return lambda tile: _steadied(tile, earlier, ages, shape, n_known) if earlier else tile


def cell_colours(rgb: np.ndarray) -> np.ndarray:
    """The means of 4x4 samples, which hold little sensor noise. Halving is the fastest mean."""
    height, width = rgb.shape[:2]
    samples = cv2.resize(rgb, scale_size((width, height), 4 * _CELLS / max(width, height), 4))
    return cv2.resize(cv2.resize(samples, None, fx=0.5, fy=0.5), None, fx=0.5, fy=0.5)


def _steadied(
    tile: Tile, earlier: list[Sequence[Tile]], ages: np.ndarray, shape: tuple[int, ...], n_known: int
) -> Tile:
    """`ages` says for how many frames each cell of the frame, and its neighbours, have been as now."""
    size = tile.probability.shape[1], tile.probability.shape[0]
    ages = _moved(ages, Box(0, 0, shape[1], shape[0]), tile.box, size, cv2.INTER_NEAREST)
    on_hand = np.sort(ages[::4, ::4][tile.probability[::4, ::4] > 127])
    n_frames = int(on_hand[int((1 - _STILL_HAND) * len(on_hand))]) if len(on_hand) else len(earlier)
    past = [old for tiles in earlier[:n_frames] if (old := _same(tile, tiles))]
    if not past:  # it is moving, so the work would gain little
        return tile
    levels = np.array([tile.probability, *(_moved(old.probability, old.box, tile.box, size) for old in past)])

    def vote() -> np.ndarray:
        older = (_moved(old.parts(), old.box, tile.box, size, cv2.INTER_NEAREST) for old in past)
        return _commonest(np.array([tile.parts(), *older]), levels, ages)

    is_at_rest = len(past) == n_known  # or the sensor's noise is lost in the motion
    return replace(tile, probability=_mean(levels, ages), parts=Later(vote), earlier=tuple(past) * is_at_rest)


def _same(tile: Tile, tiles: Sequence[Tile]) -> Tile | None:
    """The earlier tile of the same hand, or else one of about the same box."""

    def distance(old: Tile) -> float:
        if tile.sighting and old.sighting:
            return math.dist(tile.sighting.palm, old.sighting.palm) / (_SAME_HAND * tile.sighting.size)
        shared = tile.box.overlap(old.box)
        return 0.7 * tile.box.area / shared.area if shared else math.inf

    nearest = min(tiles, key=distance, default=None)
    return nearest if nearest and distance(nearest) < 1 else None


def _moved(
    plane: np.ndarray,
    old: Box,
    new: Box,
    size: tuple[int, int],
    interpolation: int = cv2.INTER_LINEAR,
) -> np.ndarray:
    """A plane that spans one box of the frame, on `size` pixels that span another."""
    if old == new:
        return plane if plane.shape[::-1] == size else resize_labels(plane, size)
    matrix = np.zeros((2, 3))
    for axis in range(2):
        step, density = new.size[axis] / size[axis], plane.shape[1 - axis] / old.size[axis]
        matrix[axis, axis], matrix[axis, 2] = (
            step * density,
            (new[axis] + step / 2 - old[axis]) * density - 0.5,
        )
    return cv2.warpAffine(
        plane, matrix, size, None, interpolation | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    )


@njit(cache=True)
def _age(now: np.ndarray, before: np.ndarray, still: np.ndarray, ages: np.ndarray) -> bool:
    """Clear `still` at and around each cell whose colour changed. If enough are left, add 1 to their ages."""
    (height, width), cells, old = still.shape, now.ravel(), before.ravel()
    moved = np.empty(len(cells), np.uint8)
    for i in range(len(cells)):
        moved[i] = (cells[i] > old[i] + _CHANGE) | (cells[i] + _CHANGE < old[i])
    by_cell = moved.reshape(height, width, 3)
    for y in range(height):
        for x in range(width):
            if by_cell[y, x, 0] | by_cell[y, x, 1] | by_cell[y, x, 2]:
                for row in range(max(y - 1, 0), min(y + 2, height)):
                    for column in range(max(x - 1, 0), min(x + 2, width)):
                        still[row, column] = False
    if np.count_nonzero(still) < _LEAST_STILL * still.size:
        return False
    ages += still
    return True


@njit(nogil=True, cache=True, error_model="numpy")
def _mean(levels: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """Over (n, h, w) `levels`, newest first. Each pixel takes the newest and `ages` more."""
    limit, total, mean = ages.ravel(), np.zeros(ages.size, np.uint16), np.empty(ages.size, np.uint8)
    for age in range(len(levels)):
        level = levels[age].ravel()
        for i in range(len(total)):
            total[i] += level[i] * (limit[i] >= np.uint8(age))
    for i in range(len(total)):
        count = np.float32(min(limit[i] + 1, len(levels)))
        mean[i] = np.int32(np.float32(total[i]) / count + np.float32(0.5))
    return mean.reshape(ages.shape)


@njit(nogil=True, cache=True)
def _commonest(parts: np.ndarray, levels: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """As `_mean`, for the part that was named most often. Each uint32 is a 4-bit counter for each label."""
    limit, votes, winners = ages.ravel(), np.zeros(ages.size, np.uint32), parts[0].ravel().copy()
    for age in range(len(parts)):
        part, level = parts[age].ravel(), levels[age].ravel()
        for i in range(len(votes)):
            counts = (limit[i] >= np.uint8(age)) & (level[i] > 0)
            votes[i] += np.uint32(counts) << np.uint32((4 * part[i]) & 31)
    for i in range(len(votes)):
        best = np.uint32(winners[i])  # the count above the label, so that one comparison ranks both
        for label in range(1, 6):
            count = np.uint32(votes[i] >> np.uint32(4 * label)) & np.uint32(15)
            best = max(best, np.uint32(count * np.uint32(8) + np.uint32(label * (count > 0))))
        winners[i] = best & 7
    return winners.reshape(ages.shape)
