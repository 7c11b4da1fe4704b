"""Lay cut-out hands over a background."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from handforest.results.matte import Matte


def lay_over(mattes: Sequence[Matte], below: np.ndarray, canvas: np.ndarray, is_colour: bool) -> np.ndarray:
    """Draw `below` through the mattes, on an RGB `canvas` or on a clear RGBA one, and return that.

    If `below` is the frame's own colour, its edges give way to those of the mattes, which hold no background.
    """
    for box, alpha, rgb in mattes:
        inside = below[box.slices].copy()
        _blend(inside, rgb if is_colour and rgb is not None else inside, alpha, box.x, box.y, canvas)
    return canvas


@njit(nogil=True, cache=True)
def _blend(
    inside: np.ndarray, edge: np.ndarray, alpha: np.ndarray, left: int, top: int, canvas: np.ndarray
) -> None:
    is_clear = canvas.shape[2] == 4
    for y in range(len(alpha)):
        row, shares = canvas[top + y, left:], alpha[y]
        for x in range(len(shares)):
            share = np.int32(shares[x])
            if share == 255:
                row[x, 0], row[x, 1], row[x, 2] = inside[y, x, 0], inside[y, x, 1], inside[y, x, 2]
            elif share:
                weight = 255 if is_clear else share
                for channel in range(3):
                    row[x, channel] = (
                        weight * edge[y, x, channel] + (255 - weight) * row[x, channel] + 127
                    ) // 255
            if is_clear:
                row[x, 3] = share
