"""How patches are painted quickly.

Patches come column by column. Those of one column are summed in a strip as wide as they are, where each
is a single run of memory, and the strip is then added to the canvas. The canvas is one patch larger than
the picture, so that a patch centred at (y, x) has its corner at (y, x).
"""

from functools import lru_cache

import numpy as np
from numba import njit


@lru_cache(maxsize=256)
def patch_centres(height: int, width: int, stride: int) -> np.ndarray:
    """(P, 2) int32 (y, x), column by column. Patches at least `stride` wide then cover every pixel."""
    ys, xs = (np.minimum(np.arange(0, side, stride) + stride // 2, side - 1) for side in (height, width))
    return np.stack(np.meshgrid(ys, xs), axis=-1).reshape(-1, 2).astype(np.int32)


@njit(nogil=True, cache=True, inline="always")
def ends_column(centres: np.ndarray, index: int) -> bool:
    return index + 1 == len(centres) or centres[index + 1, 1] != centres[index, 1]


@njit(nogil=True, cache=True)
def flush_strip(strip: np.ndarray, first: int, last: int, left: int, canvas: np.ndarray) -> None:
    """Add rows `first` to `last` of the flattened strip to the canvas, and clear them."""
    size = len(strip) // len(canvas)
    for y in range(first, last):
        row = np.uint64(y * size)
        for x in range(np.uint64(size)):
            canvas[y, np.uint64(left) + x] += strip[row + x]
            strip[row + x] = 0
