"""Lay cut-out hands over a background."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from handforest.results.matte import Matte


def lay_over(mattes: Sequence[Matte], below: np.ndarray, canvas: np.ndarray, is_colour: bool) -> np.ndarray:
    """Draw `below` through the mattes, on an RGB `canvas` or on a clear RGBA one, and return that.

    If `below` is the frame's own colour, the mattes have a cleaner copy of it.
    """
    for box, alpha, rgb in mattes:
        colours = rgb if is_colour and rgb is not None else below[box.slices].copy()
        _blend(colours, alpha, box.x, box.y, canvas)
    return canvas


@njit(nogil=True, cache=True)
def _blend(rgb: np.ndarray, alpha: np.ndarray, left: int, top: int, canvas: np.ndarray) -> None:
    is_clear = canvas.shape[2] == 4
    for y in range(len(alpha)):
        row, colours, shares = canvas[top + y, left:], rgb[y], alpha[y]
        for x in range(len(shares)):
            share = np.int32(shares[x])
            if share == 0:
                continue
            if share == 255 or is_clear:
                row[x, 0], row[x, 1], row[x, 2] = colours[x, 0], colours[x, 1], colours[x, 2]
                if is_clear:
                    row[x, 3] = share
            else:
                for channel in range(3):
                    row[x, channel] = (
                        share * colours[x, channel] + (255 - share) * row[x, channel] + 127
                    ) // 255
