"""Find the picture inside the plain bars that pad a frame to another shape."""

import numpy as np
from numba import njit

from handforest.data.boxes import Box

_TOLERANCE = 14  # levels by which a bar's pixels may differ, as after compression
_SAMPLES = 48  # along a row or column
_LEAST = 0.04  # of the frame's side: a thinner bar does no harm


def inside_bars(rgb: np.ndarray) -> Box:
    top, bottom = _trimmed(rgb)
    left, right = _trimmed(rgb[top:bottom].transpose(1, 0, 2))
    return Box(left, top, right - left, bottom - top)


def _trimmed(rgb: np.ndarray) -> tuple[int, int]:
    """The rows between bars. A plain wall is no bar: it has no straight edge, nor a twin with one."""
    n_rows = len(rgb)
    (first, first_edge), (last, last_edge) = _bar(rgb), _bar(rgb[::-1])
    if first + last > 0.85 * n_rows:
        return 0, n_rows
    are_twins = (first_edge or last_edge) and abs(first - last) <= 2 + n_rows // 100
    first, last = (
        depth if depth > _LEAST * n_rows and (are_twins or has_edge) else 0
        for depth, has_edge in ((first, first_edge), (last, last_edge))
    )
    return first, n_rows - last


def _bar(rgb: np.ndarray) -> tuple[int, bool]:
    """How many rows from the first are of one colour, and whether most of the next few rows is not."""
    columns = np.linspace(0, rgb.shape[1] - 1, _SAMPLES).astype(np.int64)
    return _plain_rows(rgb, columns)


@njit("Tuple((int64, boolean))(Array(uint8, 3, 'A', readonly=True), int64[::1])", nogil=True, cache=True)
def _plain_rows(rgb: np.ndarray, columns: np.ndarray) -> tuple[int, bool]:
    depth = -1
    for y in range(len(rgb)):
        n_other = 0
        for x in columns:
            most = 0
            for channel in range(3):
                most = max(most, abs(np.int64(rgb[y, x, channel]) - rgb[0, 0, channel]))
            n_other += most > _TOLERANCE
        if n_other > 0.4 * len(columns):
            return y if depth < 0 else depth, True
        if depth < 0 and n_other > 1:
            depth = y
        if 0 <= depth < y - 2:
            return depth, False
    return len(rgb), False
