"""Steadiness over time: average a pixel's last few results for as long as the picture around it stood still.

Only unaveraged results are kept, so a frame depends on `HISTORY` earlier frames and no more.
"""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from handforest.data.boxes import Box, merged
from handforest.data.labels import Part
from handforest.data.segmentation import Segmentation
from handforest.features.resample import resize_labels, scale_size
from handforest.pipeline.predict import Tile

HISTORY = 7
_CHANGE = 8  # levels of red, green or blue by which a cell must change to have moved
_LEAST_STILL = 0.25  # share of the cells
_MOST_LOSS = 1.5  # results are averaged at no less than the working size over this
_PALM = int(Part.PALM)


class _Past(NamedTuple):
    result: Segmentation
    cells: np.ndarray  # the frame's colours
    basis: np.ndarray  # those of the frame in which its hands were located
    sizes: dict[tuple[int, int], Segmentation]  # the result at each shape that was asked for

    def at(self, shape: tuple[int, int]) -> Segmentation:
        if shape not in self.sizes:
            self.sizes[shape] = self.result.resized(shape)
        return self.sizes[shape]


class Steadier:
    def __init__(self) -> None:
        self._past: deque[_Past] = deque(maxlen=HISTORY)  # newest first

    def steady(self, preview: np.ndarray, result: Segmentation, followed: bool = False) -> Segmentation:
        """Take the next frame's `preview` and its own result, and return the result to show.

        A result that `followed` the last frame's hands knows of no new one. It counts later only where
        the frame that they were located in was the same too.
        """
        cells = _cell_colours(preview)
        now = _Past(result, cells, self._past[0].basis if followed else cells, {})
        past = list(takewhile(lambda old: old.result.shape == result.shape, self._past))
        self._past.appendleft(now)
        if not (tiles := result.tiles or [tile for old in past for tile in old.result.tiles]):
            return result
        shape, frame = _shape_for(tiles, result.shape), Box(0, 0, *result.shape[::-1])
        ages, earlier = _still_for(cells, now.at(shape).levels, past)
        if not earlier:
            return result
        results, ages = [each.at(shape) for each in (now, *earlier)], resize_labels(ages, shape[::-1])
        boxes = merged({box: None for each in results for box in each.regions})
        tiles = [Tile(box.mapped(shape, frame), *_average(results, ages, box)) for box in boxes]
        return Segmentation(result.shape, tiles, result.settings, result.timings, result.regions)


def _still_for(cells: np.ndarray, levels: np.ndarray, past: list[_Past]) -> tuple[np.ndarray, list[_Past]]:
    """For how many frames each cell and its neighbours have been as now, and those frames."""
    ages, still, earlier = np.zeros(cells.shape[:2], np.uint8), np.ones(cells.shape[:2], bool), []
    hands = resize_labels(levels, cells.shape[1::-1]) > 127
    for old in past:
        _clear_moved(cells.ravel(), old.cells.ravel(), old.basis.ravel(), still)
        if np.count_nonzero(still) < _LEAST_STILL * still.size:
            break  # the camera moved, or the video was cut
        if np.count_nonzero(still & hands) < _LEAST_STILL * np.count_nonzero(hands):
            break  # the hands are moving, so the work would gain little
        ages += still
        earlier.append(old)
    return ages, earlier


def _cell_colours(preview: np.ndarray) -> np.ndarray:
    """The means of 4x4 pixels, which hold little sensor noise. Halving is much faster than any other mean."""
    return cv2.resize(cv2.resize(preview, None, fx=0.5, fy=0.5), None, fx=0.5, fy=0.5)


def _shape_for(tiles: Sequence[Tile], shape: tuple[int, int]) -> tuple[int, int]:
    """The frame's shape, halved for as long as the finest of the tiles keeps its detail."""
    most = _MOST_LOSS * min(tile.box.width / tile.probability.shape[1] for tile in tiles)
    return scale_size(shape, 0.5 ** max(0, int(most).bit_length() - 1))


def _average(
    results: list[Segmentation], ages: np.ndarray, box: Box
) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    """A tile's probability and parts in `box`. A pixel takes the newest result and `ages` more."""
    sums, votes = np.zeros(box.size[::-1], np.uint16), np.zeros(box.size[::-1], np.uint32)
    for age, result in enumerate(results):
        _add(result.levels, result.possible_parts, ages, age, box.x, box.y, sums, votes)
    levels, parts = np.empty((2, *sums.shape), np.uint8)
    _settle(sums, votes, ages, box.x, box.y, levels, parts)
    return levels, lambda: parts


@njit(nogil=True, cache=True)
def _clear_moved(cells: np.ndarray, first: np.ndarray, second: np.ndarray, still: np.ndarray) -> None:
    """Clear `still` at and around each cell whose colour is not as in both the other flattened pictures."""
    height, width = still.shape
    moved = np.empty(len(cells), np.uint8)
    for i in range(len(cells)):
        level, least, most = cells[i], min(first[i], second[i]), max(first[i], second[i])
        moved[i] = (level > least + _CHANGE) | (level + _CHANGE < most)
    by_cell = moved.reshape(height, width, 3)
    for y in range(height):
        for x in range(width):
            if by_cell[y, x, 0] | by_cell[y, x, 1] | by_cell[y, x, 2]:
                for row in range(max(y - 1, 0), min(y + 2, height)):
                    for column in range(max(x - 1, 0), min(x + 2, width)):
                        still[row, column] = False


@njit(nogil=True, cache=True)
def _add(
    levels: np.ndarray,
    parts: np.ndarray,
    ages: np.ndarray,
    age: int,
    left: int,
    top: int,
    sums: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Add one result where it is recent enough. Each uint32 of `votes` is a 4-bit counter for each label."""
    for y in range(len(sums)):
        level, part, limit = levels[top + y, left:], parts[top + y, left:], ages[top + y, left:]
        total, tally = sums[y], votes[y]
        for x in range(len(total)):
            counts = limit[x] >= np.uint8(age)
            total[x] += level[x] * counts
            tally[x] += np.uint32(counts) << np.uint32((4 * part[x]) & 31)


@njit(nogil=True, cache=True, error_model="numpy")
def _settle(
    sums: np.ndarray,
    votes: np.ndarray,
    ages: np.ndarray,
    left: int,
    top: int,
    levels: np.ndarray,
    parts: np.ndarray,
) -> None:
    """The mean level, and the part that was named most often."""
    for y in range(len(sums)):
        total, tally, age, level, part = sums[y], votes[y], ages[top + y, left:], levels[y], parts[y]
        for x in range(len(total)):
            level[x] = np.int32(np.float32(total[x]) / np.float32(age[x] + 1) + np.float32(0.5))
            best = np.uint32(_PALM)  # the count above the label, so that one comparison ranks both
            for label in range(1, 6):
                count = np.uint32(tally[x] >> np.uint32(4 * label)) & np.uint32(15)
                best = max(best, np.uint32(count * np.uint32(8) + np.uint32(label * (count > 0))))
            part[x] = best & 7
