"""The depth under a hand that colour found: whether it can be a hand's."""

import math

import numpy as np
from numba import njit

from handforest.features.likelihood import solve3
from handforest.features.resample import resize_labels
from handforest.methods.depth.sampling import Readings
from handforest.methods.hands.zoomed import ZoomedHand

_SURE, _CLEAR = 215, 30  # of 255: the locator's guess above which a cell is hand, and below which it is not
_LEAST_READ = 0.25  # of a hand's cells must have a reading, or depth has no say
_SIZES = 30, 240  # millimetres: the root of a hand's area, from a few fingers to a large glove
_FLAT = 3  # millimetres from a plane, and as much again for each square metre of range, as noise grows so
_ON_PLANE = 0.8  # the share of a picture of a hand, and of what is round it, that lies so near one


def distance_of(region: ZoomedHand, readings: Readings) -> float | None:
    """In millimetres, or `None` where depth has too few readings to have a say."""
    cells, is_sure = _cells(region, readings), region.guess[0] > _SURE
    is_sure &= (
        resize_labels(region.parts[-1], cells.shape[::-1]) < 128
    )  # an arm may be much nearer than its hand
    found = np.sort(cells[is_sure & (cells > 0)])
    return (
        float(found[len(found) // 2])
        if len(found) > max(_LEAST_READ * np.count_nonzero(is_sure), 3)
        else None
    )


def may_be_a_hand(region: ZoomedHand, readings: Readings, millimetres: float) -> bool:
    assert region.sighting
    size = region.sighting.size * millimetres / math.sqrt(readings.fx * readings.fy)
    tolerance = _FLAT * (1 + (millimetres / 1000) ** 2)
    return (
        _SIZES[0] < size < _SIZES[1]
        and _share_on_plane(_cells(region, readings), region.guess[0], tolerance) < _ON_PLANE
    )


def _cells(region: ZoomedHand, readings: Readings) -> np.ndarray:
    return resize_labels(readings.millimetres[region.box.slices], region.guess.shape[:0:-1])


@njit(nogil=True, cache=True, error_model="numpy")
def _share_on_plane(depths: np.ndarray, guess: np.ndarray, tolerance: float) -> float:
    """Of the hand's cells or of those round it, whichever is less. A plane is linear in 1 / depth."""
    sums = np.zeros((4, 4))
    for y in range(len(guess)):
        for x in range(guess.shape[1]):
            if guess[y, x] > _SURE and depths[y, x] > 0:
                terms = (1.0, float(x), float(y), 1 / np.float64(depths[y, x]))
                for i in range(3):
                    for j in range(4):
                        sums[i, j] += terms[i] * terms[j]
    (n, sx, sy, z), (_, xx, xy, xz), (_, _, yy, yz) = sums[0], sums[1], sums[2]
    offset, across, down = solve3(n, sx, sy, xx + 1e-6, xy, yy + 1e-6, z, xz, yz)
    counts = np.zeros((2, 2))
    for y in range(len(guess)):
        for x in range(guess.shape[1]):
            if depths[y, x] > 0 and not _CLEAR <= guess[y, x] <= _SURE:
                is_on = abs(1 / (offset + across * x + down * y) - depths[y, x]) < tolerance
                counts[int(guess[y, x] > _SURE), int(is_on)] += 1
    return min(
        counts[0, 1] / max(counts[0, 0] + counts[0, 1], 1), counts[1, 1] / max(counts[1, 0] + counts[1, 1], 1)
    )
