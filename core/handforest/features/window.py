"""OpenCV's `blur` as a kernel. On small grids, a call that lets go of the GIL costs more than the work."""

import numpy as np
from numba import njit


@njit(nogil=True, cache=True, fastmath=True)
def window_means(grid: np.ndarray, radius: int) -> np.ndarray:
    """The mean of the square round each cell of an (h, w, C) float32 grid, which is mirrored at its edges."""
    height, width, depth = grid.shape
    rows, means = grid.reshape(height, -1), np.zeros((height, width * depth), np.float32)
    sums, padded = np.zeros(width * depth, np.float32), np.empty((width + 2 * radius) * depth, np.float32)
    share = np.float32(1 / (2 * radius + 1) ** 2)
    for y in range(height):
        sums[:] = 0
        for row in range(y - radius, y + radius + 1):
            _add(rows[_mirrored(row, height)], sums)
        inner = padded[radius * depth :]
        for i in range(len(sums)):
            inner[i] = sums[i] * share
        for step in range(1, radius + 1):
            for x in (-step, width - 1 + step):
                source, target = inner[_mirrored(x, width) * depth :], padded[(x + radius) * depth :]
                for i in range(depth):
                    target[i] = source[i]
        for shift in range(2 * radius + 1):
            _add(padded[shift * depth :], means[y])
    return means.reshape(grid.shape)


@njit(cache=True, inline="always")
def _add(values: np.ndarray, sums: np.ndarray) -> None:
    for i in range(len(sums)):
        sums[i] += values[i]


@njit(cache=True)
def _mirrored(index: int, length: int) -> int:
    period = max(2 * length - 2, 1)
    return min(index % period, -index % period)
