"""Move between a depth frame and a coarser grid laid over it, without mixing near surfaces with far ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from handforest.frames import Depth
from handforest.labels import Part

HOLE = 0  # in a grid's millimetres: no reading, or one outside the working range
OUTSIDE = -1  # past the edge of the frame
_MAX_MILLIMETRES = 30_000
_SAME_SURFACE = 20  # millimetres between readings that may be averaged


@dataclass(frozen=True, eq=False)
class Readings:
    """A depth frame with its working range. All that follows is in whole millimetres, whatever its unit."""

    array: np.ndarray  # (H, W) uint16 or float32
    limits: tuple[float, float, float]  # millimetres per unit, then the nearest and farthest in millimetres
    fx: float
    fy: float

    @classmethod
    def of(cls, depth: Depth, near: float, far: float) -> Self:
        dtype = np.uint16 if depth.array.dtype == np.uint16 else np.float32
        limits = 1000.0 * depth.metres_per_unit, max(1000.0 * near, 1.0), min(1000.0 * far, _MAX_MILLIMETRES)
        array = np.require(depth.array, dtype, "CW")  # one layout, so that the kernels compile once
        return cls(
            array, (float(limits[0]), round(limits[1], 6), round(float(limits[2]), 6)), depth.fx, depth.fy
        )


@dataclass(frozen=True, eq=False)
class Grid:
    matrix: np.ndarray  # (2, 3) float64: from a cell's (column, row, 1) to the frame's (x, y)
    millimetres: np.ndarray  # (h, w) int16, or HOLE or OUTSIDE
    sources: np.ndarray  # (h, w) int32: the frame pixel, flattened, that each cell took its reading from

    @classmethod
    def over(cls, readings: Readings, matrix: np.ndarray, size: tuple[int, int]) -> Self:
        millimetres, sources = np.empty(size[::-1], np.int16), np.empty(size[::-1], np.int32)
        _gather(readings.array, readings.limits, matrix, millimetres, sources)
        return cls(matrix, millimetres, sources)

    def labels(self, labels: np.ndarray) -> np.ndarray:
        """The frame's labels on this grid. A cell with no reading is unknown."""
        return np.where(self.millimetres > 0, labels.ravel()[self.sources], np.uint8(Part.UNKNOWN))


@njit(nogil=True, cache=True, inline="always")
def _millimetres(value: float, limits: tuple[float, float, float]) -> int:
    millimetres = np.floor(value * limits[0] + 0.5)
    return int(millimetres) if limits[1] <= millimetres <= limits[2] else HOLE  # NaN fails both


@njit(nogil=True, cache=True, error_model="numpy")
def _gather(
    array: np.ndarray,
    limits: tuple[float, float, float],
    matrix: np.ndarray,
    millimetres: np.ndarray,
    sources: np.ndarray,
) -> None:
    """Each cell is the mean of those of its four samples that lie on the nearest surface."""
    height, width = array.shape
    pixels, samples = array.ravel(), np.empty(4, np.int64)
    (xx, xy, x0), (yx, yy, y0) = matrix[0], matrix[1]
    for row in range(millimetres.shape[0]):
        for column in range(millimetres.shape[1]):
            nearest, source, inside = _MAX_MILLIMETRES + 1, 0, False
            for i in range(4):
                c, r = column + 0.5 * (i & 1) - 0.25, row + 0.5 * (i >> 1) - 0.25
                x, y = xx * c + xy * r + x0 + 0.5, yx * c + yy * r + y0 + 0.5
                samples[i] = HOLE
                if 0 <= x < width and 0 <= y < height:
                    index, inside = int(y) * width + int(x), True
                    samples[i] = _millimetres(pixels[np.uint64(index)], limits)
                    nearer = (samples[i] > HOLE) & (samples[i] < nearest)
                    nearest, source = samples[i] if nearer else nearest, index if nearer else source
            total = count = 0
            for i in range(4):
                same = (samples[i] > HOLE) & (samples[i] <= nearest + _SAME_SURFACE)
                total, count = total + same * samples[i], count + same
            millimetres[row, column] = int(total / count + 0.5) if count else HOLE if inside else OUTSIDE
            sources[row, column] = source


@njit(nogil=True, cache=True, error_model="numpy")
def spread(
    array: np.ndarray,
    limits: tuple[float, float, float],
    corner: tuple[int, int],
    inverse: np.ndarray,
    millimetres: np.ndarray,
    probability: np.ndarray,
    parts: np.ndarray,
    out_probability: np.ndarray,
    out_parts: np.ndarray,
) -> None:
    """Carry a grid's maps to the frame pixels from `corner` (x, y) on. `inverse` takes pixels to cells.

    A pixel is interpolated only from the cells round it that lie on its own surface, so outlines are as
    sharp as the frame's, and a hole is never hand.
    """
    rows, columns = millimetres.shape
    (cx, cy, c0), (rx, ry, r0) = inverse[0], inverse[1]
    for v in range(out_parts.shape[0]):
        y = v + corner[1]
        line = array[y, corner[0] :]
        for u in range(out_parts.shape[1]):
            x = u + corner[0]
            c, r = cx * x + cy * y + c0, rx * x + ry * y + r0
            if not (0 <= c < columns - 1 and 0 <= r < rows - 1):
                continue
            left, top, one = np.uint64(c), np.uint64(r), np.uint64(1)
            above, below = probability[top], probability[top + one]
            if not above[left] | above[left + one] | below[left] | below[left + one]:
                continue
            z = _millimetres(line[u], limits)
            if z == HOLE:
                continue
            total = weights = best = 0.0
            for i in range(4):
                column, row = left + np.uint64(i & 1), top + np.uint64(i >> 1)
                cell = millimetres[row, column]
                if cell > 0 and abs(cell - z) <= 2 * _SAME_SURFACE:
                    weight = (1.01 - abs(c - column)) * (1.01 - abs(r - row))
                    total, weights = total + weight * probability[row, column], weights + weight
                    if weight > best:
                        best, out_parts[v, u] = weight, parts[row, column]
            if weights:
                out_probability[v, u] = int(total / weights + 0.5)


@njit(nogil=True, cache=True)
def cover(mask: np.ndarray, stride: int, patch_size: int) -> np.ndarray:
    """(P, 2) int32 (y, x) centres on `mask`, about `stride` apart, whose patches cover all of it.

    A depth comparison means nothing unless its centre has a reading, so each moves to the nearest that does.
    """
    height, width = mask.shape
    centres, count = np.empty((mask.size, 2), np.int32), 0
    covered = np.zeros((height + patch_size, width + patch_size), np.bool_)
    for top in range(0, height, stride):
        for left in range(0, width, stride):
            least = 2 * stride * stride
            for y in range(top, min(top + stride, height)):
                for x in range(left, min(left + stride, width)):
                    distance = (y - top - stride // 2) ** 2 + (x - left - stride // 2) ** 2
                    if mask[y, x] and distance < least:
                        least, centres[count, 0], centres[count, 1] = distance, y, x
            count += least < 2 * stride * stride
    if 2 * stride - 1 <= patch_size:  # a patch anywhere in a cell covers that cell
        return centres[:count]
    for y, x in centres[:count]:
        covered[y : y + patch_size, x : x + patch_size] = True
    for y in range(height):
        for x in range(width):
            if mask[y, x] and not covered[y + patch_size // 2, x + patch_size // 2]:
                centres[count, 0], centres[count, 1], count = y, x, count + 1
                covered[y : y + patch_size, x : x + patch_size] = True
    return centres[:count]
