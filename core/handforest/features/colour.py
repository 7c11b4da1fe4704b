"""The first paper's channels (section 3.3): CIELUV, gradient magnitude and nine orientations."""

from functools import cache

import cv2
import numpy as np
from numba import njit

from handforest.features.luv import luv_channels

N_ORIENTATIONS = 9
CHANNELS = ("L", "U", "V", "gradient", *(f"orientation {20 * i}°" for i in range(N_ORIENTATIONS)))
# In the stack: the zeros, the channels, then their means over a cell, which self-similarity compares.
STACK = ("zero", *CHANNELS, *(f"{name}, cell mean" for name in CHANNELS))
COLOUR, GRADIENT, CELLS = range(1, 4), range(4, 14), range(14, 27)


def colour_stack(rgb: np.ndarray, shrink: int, cell: int, gains: np.ndarray | None = None) -> np.ndarray:
    """The `STACK` of an image whose sides are multiples of `shrink`. `gains` are as in `luv_channels`."""
    height, width = rgb.shape[0] // shrink, rgb.shape[1] // shrink
    stack = np.empty((len(STACK), height, width), np.uint8)
    stack[0] = 0
    luv_channels(rgb, stack[COLOUR.start : COLOUR.stop], gains)
    gradient_channels(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), shrink, stack[GRADIENT.start : GRADIENT.stop])
    box_means(stack[1 : CELLS.start], cell, stack[CELLS.start : CELLS.stop])
    return stack


def gradient_channels(grey: np.ndarray, shrink: int, channels: np.ndarray) -> None:
    """Fill (10, h, w) `channels` with the magnitude and the orientations, smoothed over space and bins."""
    sums = np.zeros((N_ORIENTATIONS, channels.shape[1] + 2, channels.shape[2] + 2), np.uint16)
    _bin_gradients(grey, shrink.bit_length() - 1, _gradient_table(), sums)
    _smooth_gradients(sums, 2 * (shrink.bit_length() - 1), channels)


@cache
def _gradient_table() -> np.ndarray:
    """For each (dy, dx) from -255 to 255: the bin times 256, plus the square root of the magnitude."""
    dy, dx = np.ogrid[-255:256, -255:256]
    bins = np.rint(np.arctan2(dy, dx) * (N_ORIENTATIONS / np.pi)) % N_ORIENTATIONS
    return (bins * 256 + np.rint(13 * np.sqrt(np.hypot(dy, dx)))).astype(np.uint16).ravel()


@njit(nogil=True, cache=True)
def _bin_gradients(grey: np.ndarray, shift: int, table: np.ndarray, sums: np.ndarray) -> None:
    """Add each pixel's gradient to its bin and cell of `sums`, which has a border of one."""
    height, width = grey.shape
    plane, flat = np.uint64(sums[0].size), sums.ravel()
    keys = np.empty(width, np.uint32)
    for y in range(1, height - 1):
        above, below, left, right = grey[y - 1, 1:], grey[y + 1, 1:], grey[y], grey[y, 2:]
        for x in range(width - 2):
            keys[x] = (np.int32(below[x]) - above[x] + 255) * 511 + (np.int32(right[x]) - left[x] + 255)
        row = np.uint64(((y >> shift) + 1) * sums.shape[2] + 1)
        for x in range(width - 2):
            entry = table[keys[x]]
            flat[np.uint64(entry >> 8) * plane + row + np.uint64((x + 1) >> shift)] += entry & 255


@njit(nogil=True, cache=True)
def _smooth_gradients(sums: np.ndarray, shift: int, channels: np.ndarray) -> None:
    """Smooth by [1, 2, 1] across bins, rows and columns. A plane is one long row, which vectorises best."""
    _, height, width = channels.shape
    pitch, planes = width + 2, sums.reshape(N_ORIENTATIONS, -1)
    mixed, columns = np.zeros(planes.shape[1], np.uint16), np.empty(height * pitch, np.uint16)
    smooth = np.empty(height * pitch, np.uint8)
    above, level, below = mixed, mixed[pitch:], mixed[2 * pitch :]
    left, middle, right = columns, columns[1:], columns[2:]
    for channel in range(N_ORIENTATIONS + 1):
        if channel == 0:
            for plane in planes:
                for i in range(len(mixed)):
                    mixed[i] += plane[i]
            for i in range(len(mixed)):
                mixed[i] = np.uint16(2 * mixed[i]) >> (shift & 15)
        else:
            before, own, after = planes[channel - 2], planes[channel - 1], planes[channel % N_ORIENTATIONS]
            for i in range(len(mixed)):
                mixed[i] = np.uint16(before[i] + 2 * own[i] + after[i]) >> (shift & 15)
        for i in range(len(columns)):
            columns[i] = above[i] + 2 * level[i] + below[i]
        for i in range(len(right)):
            smooth[i] = np.uint16(left[i] + 2 * middle[i] + right[i]) >> 5
        for y in range(height):
            source, target = smooth[y * pitch :], channels[channel, y]
            for x in range(width):
                target[x] = source[x]


def box_means(channels: np.ndarray, side: int, means: np.ndarray) -> None:
    """Fill `means` with each pixel's mean over a square. Within half a side of the border it is undefined."""
    width = channels.shape[2]
    cv2.blur(channels.reshape(-1, width), (side, side), dst=means.reshape(-1, width))
