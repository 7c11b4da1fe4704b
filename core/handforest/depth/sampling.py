"""Move between a depth frame and a coarser grid laid over it, without mixing near surfaces with far ones."""

from typing import NamedTuple

import numpy as np
from numba import njit

from handforest.frames import Depth
from handforest.labels import Part

HOLE = 0  # in millimetres: no reading, or one outside the working range
OUTSIDE = -1  # past the edge of the frame
_MAX_MILLIMETRES = 30_000
_NOTHING = _MAX_MILLIMETRES + 1
_SAME_SURFACE = 20  # millimetres between readings that may be averaged


class Readings(NamedTuple):
    """A depth frame in the one unit that the rest of the method knows."""

    millimetres: np.ndarray  # (H, W) int16, or HOLE
    fx: float
    fy: float

    @classmethod
    def of(cls, depth: Depth, near: float, far: float) -> "Readings":
        """What lies outside the working range, from `near` to `far` metres, becomes a hole."""
        dtype = np.uint16 if depth.array.dtype == np.uint16 else np.float32
        units = np.require(depth.array, dtype, ["C", "W"])  # one layout, so that the kernel compiles once
        millimetres = np.empty(units.shape, np.int16)
        least, most = (np.float32(min(round(1000 * metres, 6), _MAX_MILLIMETRES)) for metres in (near, far))
        _convert(units.ravel(), np.float32(1000 * depth.metres_per_unit), least, most, millimetres.ravel())
        return cls(millimetres, depth.fx, depth.fy)


class Grid(NamedTuple):
    matrix: np.ndarray  # (2, 3) float64: from a cell's (column, row, 1) to the frame's (x, y)
    millimetres: np.ndarray  # (h, w) int16, or HOLE or OUTSIDE
    sources: np.ndarray  # (h, w) int32: the frame pixel, flattened, that each cell took its reading from

    @classmethod
    def over(cls, readings: Readings, matrix: np.ndarray, size: tuple[int, int]) -> "Grid":
        millimetres, sources = np.empty(size[::-1], np.int16), np.empty(size[::-1], np.int32)
        _gather(readings.millimetres, matrix, millimetres, sources)
        return cls(matrix, millimetres, sources)

    def labels(self, labels: np.ndarray) -> np.ndarray:
        """The frame's labels on this grid. A cell with no reading is unknown."""
        return np.where(self.millimetres > 0, labels.take(self.sources), np.uint8(Part.UNKNOWN))


@njit(nogil=True, cache=True)
def _convert(
    units: np.ndarray, scale: np.float32, near: np.float32, far: np.float32, out: np.ndarray
) -> None:
    for i in range(len(units)):
        z = np.floor(np.float32(units[i]) * scale + np.float32(0.5))
        out[i] = np.int32(z if (z >= near) & (z <= far) else np.float32(HOLE))  # NaN fails both


@njit(nogil=True, cache=True, error_model="numpy")
def _gather(frame: np.ndarray, matrix: np.ndarray, millimetres: np.ndarray, sources: np.ndarray) -> None:
    """Each cell is the mean of those of its four samples that lie on the nearest surface."""
    height, width = frame.shape
    pixels, n_samples = frame.ravel(), 2 * millimetres.shape[1]
    (xx, xy, x0), (yx, yy, y0) = matrix[0], matrix[1]
    indices = np.empty((2, n_samples), np.int32)  # of one row's samples; -1 outside the frame
    for row in range(millimetres.shape[0]):
        for half in range(2):
            r = row + 0.5 * half - 0.25
            for i in range(n_samples):
                c = 0.5 * i - 0.25
                x, y = xx * c + (xy * r + x0 + 0.5), yx * c + (yy * r + y0 + 0.5)
                inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
                indices[half, i] = np.int32(np.floor(y) * width + np.floor(x) if inside else -1.0)
        for column in range(millimetres.shape[1]):
            left, right = np.uint64(2 * column), np.uint64(2 * column + 1)
            four = indices[0, left], indices[0, right], indices[1, left], indices[1, right]
            least = _NOTHING << 32  # the nearest reading, with its index in the low bits
            for index in four:
                least = min(least, _reading(pixels, index) << 32 | max(index, 0))
            total = count = 0
            for index in four:
                z = _reading(pixels, index)
                same = z <= min((least >> 32) + _SAME_SURFACE, _MAX_MILLIMETRES)
                total, count = total + same * z, count + same
            mean = np.int32(np.float32(total) / np.float32(max(count, 1)) + np.float32(0.5))
            millimetres[row, column] = mean if max(four) >= 0 else OUTSIDE
            sources[row, column] = least & 0x7FFFFFFF


@njit(nogil=True, cache=True, inline="always")
def _reading(pixels: np.ndarray, index: int) -> int:
    z = np.int64(pixels[np.uint64(max(index, 0))])
    return z if (z > HOLE) & (index >= 0) else _NOTHING  # type: ignore[return-value]


@njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
def spread(
    frame: np.ndarray,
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
    depths, chances, names = millimetres.ravel(), probability.ravel(), parts.ravel()
    steps = np.uint64(0), np.uint64(1), np.uint64(columns), np.uint64(columns + 1)
    one, least = np.float32(1), np.float32(0.001)  # a cell on the right surface always counts a little
    last_row, last_column = np.float32(rows - 1), np.float32(columns - 1)
    firsts = np.empty(out_parts.shape[1], np.int32)  # for one row: the cell above and left of each pixel
    rights, belows = np.empty(len(firsts), np.float32), np.empty(len(firsts), np.float32)
    for v in range(out_parts.shape[0]):
        y = v + corner[1]
        line = frame[y, corner[0] :]
        for u in range(len(firsts)):  # on its own, this loop is vectorised
            c = np.float32(cx) * np.float32(u + corner[0]) + np.float32(cy * y + c0)
            r = np.float32(rx) * np.float32(u + corner[0]) + np.float32(ry * y + r0)
            inside = (line[u] != HOLE) & (c >= 0) & (c < last_column) & (r >= 0) & (r < last_row)
            firsts[u] = np.int32(
                np.floor(r) * np.float32(columns) + np.floor(c) if inside else np.float32(-1)
            )
            rights[u], belows[u] = c - np.floor(c), r - np.floor(r)
        for u in range(len(firsts)):
            if firsts[u] < 0:
                continue
            first, z = np.uint64(firsts[u]), line[u]
            if (
                not chances[first]
                | chances[first + steps[1]]
                | chances[first + steps[2]]
                | chances[first + steps[3]]
            ):
                continue
            right, below = rights[u], belows[u]
            left, above = one - right, one - below
            shares = left * above, right * above, left * below, right * below
            total = weights = best = np.float32(0)
            chosen = first
            for i in range(4):
                cell = first + steps[i]
                near = (depths[cell] > 0) & (abs(depths[cell] - z) <= 2 * _SAME_SURFACE)
                weight = np.float32(near) * (shares[i] + least)
                total, weights = total + weight * np.float32(chances[cell]), weights + weight
                chosen, best = cell if weight > best else chosen, max(weight, best)
            out_probability[v, u] = np.int32(total / max(weights, least) + one / np.float32(2))
            out_parts[v, u] = names[chosen]


@njit(nogil=True, cache=True)
def cover(mask: np.ndarray, stride: int, patch_size: int) -> np.ndarray:
    """(P, 2) int32 (y, x) centres on `mask`, about `stride` apart, whose patches cover all of it.

    A depth comparison means nothing unless its centre has a reading, so each moves to the nearest that does.
    """
    height, width = mask.shape
    centres, count = np.empty((mask.size, 2), np.int32), 0
    covered = np.zeros((height + patch_size, width + patch_size), np.bool_)
    for left in range(0, width, stride):  # column by column, which `fuse` paints fastest
        for top in range(0, height, stride):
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
