"""The depth under a hand that colour found: whether it can be a hand's, and what lies behind it."""

import math

import cv2
import numpy as np
from numba import njit

from handforest.data.frames import Depth
from handforest.features.likelihood import solve3
from handforest.features.resample import resize_labels
from handforest.methods.hands.zoomed import ZoomedHand
from handforest.model.method import Region

_SURE, _CLEAR = 215, 30  # of 255: the locator's guess above which a cell is hand, and below which it is not
_LEAST_READ = 0.25  # of a hand's cells must have a reading, or depth has no say
_SIZES = 0.03, 0.24  # metres: the root of a hand's area, from a few fingers to a large glove
_FLAT = 0.003  # metres from a plane, and as much again for each square metre of range, as noise grows so
_ON_PLANE = 0.8  # the share of a picture of a hand, and of what is round it, that lies so near one
_AROUND = np.ones((5, 5), np.uint8)  # cells of the hand that a pixel is compared with
_BEHIND = 0.02  # metres past the farthest of them, and as much again for each metre of range


class Surface:
    def __init__(self, region: Region, depth: Depth) -> None:
        assert isinstance(region, ZoomedHand) and region.sighting
        self._guess, self._depth, self._size = region.guess[0], depth, region.sighting.size
        self._metres = depth.array[region.box.slices].astype(np.float32)
        self._metres *= np.float32(depth.metres_per_unit)
        self._cells = np.nan_to_num(resize_labels(self._metres, self._guess.shape[::-1]), posinf=0)
        is_sure = self._guess > _SURE
        self._on_hand = is_sure & (self._cells > 0)
        readings = np.sort(self._cells[self._on_hand])
        is_read = len(readings) > max(_LEAST_READ * np.count_nonzero(is_sure), 3)
        self._distance = float(readings[len(readings) // 2]) if is_read else None
        forearm = resize_labels(region.parts[-1], self._guess.shape[::-1])
        readings = np.sort(self._cells[self._on_hand & (forearm < 128)])
        if is_read and len(readings):  # the arm may be much nearer than its hand
            self._distance = float(readings[len(readings) // 2])

    def may_be_a_hand(self, near: float, far: float) -> bool:
        if self._distance is None:
            return True
        size = self._size * self._distance / math.sqrt(self._depth.fx * self._depth.fy)
        if not (near <= self._distance <= far and _SIZES[0] < size < _SIZES[1]):
            return False
        return _share_on_plane(self._cells, self._guess, _FLAT * (1 + self._distance**2)) < _ON_PLANE

    def in_front(self) -> np.ndarray | None:
        """As `Region.allowed`. A hole is allowed, since edges, dark gloves and very near hands give them."""
        if self._distance is None:
            return None
        # The median drops the odd cell that falls between two fingers.
        smooth = cv2.medianBlur(self._cells, 3)
        farthest = cv2.dilate(np.minimum(self._cells, smooth) * self._on_hand, _AROUND)
        limit = np.where(
            farthest > 0, farthest + np.float32(_BEHIND * (1 + self._distance)), np.float32(np.inf)
        )
        return cv2.bitwise_not(
            cv2.compare(self._metres, resize_labels(limit, self._metres.shape[::-1]), cv2.CMP_GT)
        )


@njit(nogil=True, cache=True, error_model="numpy")
def _share_on_plane(metres: np.ndarray, guess: np.ndarray, tolerance: float) -> float:
    """Of the hand's cells or of those round it, whichever is less. A plane is linear in 1 / depth."""
    sums = np.zeros((4, 4))
    for y in range(len(guess)):
        for x in range(guess.shape[1]):
            if guess[y, x] > _SURE and metres[y, x] > 0:
                terms = (1.0, float(x), float(y), 1 / np.float64(metres[y, x]))
                for i in range(3):
                    for j in range(4):
                        sums[i, j] += terms[i] * terms[j]
    (n, sx, sy, z), (_, xx, xy, xz), (_, _, yy, yz) = sums[0], sums[1], sums[2]
    offset, across, down = solve3(n, sx, sy, xx + 1e-6, xy, yy + 1e-6, z, xz, yz)
    counts = np.zeros((2, 2))
    for y in range(len(guess)):
        for x in range(guess.shape[1]):
            if metres[y, x] > 0 and not _CLEAR <= guess[y, x] <= _SURE:
                is_on = abs(1 / (offset + across * x + down * y) - metres[y, x]) < tolerance
                counts[int(guess[y, x] > _SURE), int(is_on)] += 1
    return min(
        counts[0, 1] / max(counts[0, 0] + counts[0, 1], 1), counts[1, 1] / max(counts[1, 0] + counts[1, 1], 1)
    )
