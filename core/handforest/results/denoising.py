"""Take the sensor's noise out of the pixels along an outline, or the outline would crawl with it."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from handforest.data.boxes import Box

MOST_EARLIER = 7
_NOISE = 14  # levels; a pixel that differed by more has moved, and is not averaged


def denoised(
    rgb: np.ndarray, box: Box, bounds: np.ndarray, earlier: Sequence[tuple[Box, np.ndarray]]
) -> np.ndarray:
    """The pixels of `box`, averaged within the blocks of `bounds` with those of earlier frames."""
    if not earlier:
        return rgb
    padded = [*earlier, *[(box, rgb)] * (MOST_EARLIER - len(earlier))]  # so that one compiled kernel serves
    corners = np.array([(old.y - box.y, 3 * (old.x - box.x)) for old, _ in earlier])
    result = rgb.copy()
    _average(_rows(rgb), tuple(_rows(pixels) for _, pixels in padded), corners, bounds, _rows(result))
    return result


def _rows(rgb: np.ndarray) -> np.ndarray:
    return rgb.reshape(len(rgb), -1)


@njit(nogil=True, cache=True, fastmath=True)
def _average(
    now: np.ndarray,
    earlier: tuple[np.ndarray, ...],
    corners: np.ndarray,
    bounds: np.ndarray,
    result: np.ndarray,
) -> None:
    """Blocks that lie side by side are taken as one span."""
    totals, share, n = np.empty(now.shape[1], np.int16), np.float32(1 / (len(corners) + 1)), 0
    while n < len(bounds):
        top, bottom, left = np.int64(bounds[n, 0]), np.int64(bounds[n, 1]), 3 * np.int64(bounds[n, 2])
        while n + 1 < len(bounds) and bounds[n + 1, 0] == top and bounds[n + 1, 2] == bounds[n, 3]:
            n += 1
        right, n = 3 * np.int64(bounds[n, 3]), n + 1
        for y in range(top, bottom):
            totals[left:right] = 0
            for age in range(len(corners)):
                old, row, shift = earlier[age], y - corners[age, 0], corners[age, 1]
                start, stop = max(left, shift), min(right, shift + old.shape[1])
                if 0 <= row < len(old) and start < stop:
                    was, own, total = old[row, start - shift :], now[y, start:], totals[start:stop]
                    for x in range(len(total)):
                        change = np.int16(np.int16(was[x]) - np.int16(own[x]))
                        total[x] += change * (abs(change) <= _NOISE)
            own, total, out = now[y, left:], totals[left:right], result[y, left:]
            for x in range(len(total)):
                out[x] = np.int32(np.float32(own[x]) + share * total[x] + np.float32(0.5))
