"""Steadiness over time: average a pixel's last few results for as long as the picture around it stood still.

Only unaveraged results are kept, so a frame depends on `HISTORY` earlier frames and no more.
"""

from collections import deque
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from handforest.boxes import Box
from handforest.features.resample import resize_labels, scale_size
from handforest.labels import Part
from handforest.predict import Tile
from handforest.segmentation import Segmentation

HISTORY = 7
_CELLS = 64  # along the frame's long side
_SAMPLES = 4  # along a cell's side; their mean holds little sensor noise
_CHANGE = 8  # levels of red, green or blue by which a cell must change to have moved
_LEAST_STILL = 0.25  # share of the cells
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_PALM = int(Part.PALM)


class _Past(NamedTuple):
    result: Segmentation
    cells: np.ndarray  # the frame's colours
    basis: np.ndarray  # those of the frame in which its hands were located


class Steadier:
    def __init__(self) -> None:
        self._past: deque[_Past] = deque(maxlen=HISTORY)  # newest first

    def steady(self, rgb: np.ndarray, result: Segmentation, followed: bool = False) -> Segmentation:
        """Take the next frame and its own result, and return the result to show.

        A result that `followed` the last frame's hands knows of no new one. It counts later only where
        the frame that they were located in was the same too.
        """
        cells = _cell_colours(rgb)
        ages, earlier = self._still_for(cells, result)
        self._past.appendleft(_Past(result, cells, self._past[0].basis if followed else cells))
        boxes = [box for each in (result, *earlier) for box in each.regions]
        if not earlier or not boxes:
            return result
        box = reduce(Box.union, boxes)
        sums, votes = np.zeros(box.size[::-1], np.uint16), np.zeros(box.size[::-1], np.uint32)
        ages = resize_labels(ages, result.shape[::-1])
        for age, each in enumerate((result, *earlier)):
            _add(each.levels, each.parts, ages, age, box.x, box.y, sums, votes)
        levels, parts = np.empty((2, *sums.shape), np.uint8)
        _settle(sums, votes, ages, box.x, box.y, levels, parts)
        tiles = [Tile(box, levels, lambda: parts)]
        return Segmentation(result.shape, tiles, result.settings, result.timings, result.regions)

    def _still_for(self, cells: np.ndarray, result: Segmentation) -> tuple[np.ndarray, list[Segmentation]]:
        """For how many frames each cell and its neighbours have been as now, and those frames' results."""
        ages, still, earlier = np.zeros(cells.shape[:2], np.uint8), np.ones(cells.shape[:2], np.uint8), []
        hands = resize_labels(result.levels, cells.shape[1::-1]) > 127
        for old, *pictures in self._past:
            if old.shape != result.shape:
                break
            for picture in pictures:
                same = cv2.inRange(cv2.absdiff(cells, picture), (0,) * 3, (_CHANGE,) * 3)
                still[cv2.erode(same, _NEIGHBOURS) == 0] = 0
            if np.count_nonzero(still) < _LEAST_STILL * ages.size:
                break  # the camera moved, or the video was cut
            if np.count_nonzero(still[hands]) < _LEAST_STILL * np.count_nonzero(hands):
                break  # the hands are moving, so the work would gain little
            ages += still
            earlier.append(old)
        return ages, earlier


def _cell_colours(rgb: np.ndarray) -> np.ndarray:
    height, width = rgb.shape[:2]
    grid = scale_size((width, height), _CELLS / max(width, height))
    colours = cv2.resize(rgb, scale_size(grid, _SAMPLES))
    while colours.shape[1] > grid[0]:  # halving is much faster than any other mean
        colours = cv2.resize(colours, None, fx=0.5, fy=0.5)
    return colours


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
