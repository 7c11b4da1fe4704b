"""Move between a depth frame and a coarser grid laid over it, without mixing near surfaces with far ones."""

from typing import NamedTuple

import numpy as np
from numba import njit

from handforest.data.frames import Depth
from handforest.data.labels import Part

HOLE = 0  # in millimetres: no reading, or one outside the working range
OUTSIDE = -1  # past the edge of the frame
_MAX_MILLIMETRES = 30_000  # it fits an int16
_NOTHING = _MAX_MILLIMETRES + 1  # stands for a hole where the nearest reading is sought
_SAME_SURFACE = 20  # millimetres between readings that may be averaged
_NEXT = np.uint64(1)  # unsigned indices spare Numba's check for negative ones
_Blend = tuple[np.float32, np.float32, np.float32, np.int32]  # the sum, its weight, the top weight, its cell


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
    """Cells laid over a frame, at any angle and pitch."""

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
    pixels, n_columns = frame.ravel(), millimetres.shape[1]
    (xx, xy, x0), (yx, yy, y0) = matrix[0], matrix[1]
    indices = np.empty((4, n_columns), np.int32)  # of one row's samples; -1 outside the frame
    readings = np.empty_like(indices)
    places, samples = indices.ravel(), readings.ravel()
    for row in range(millimetres.shape[0]):
        for corner in range(4):
            r, shift = row + 0.5 * (corner // 2) - 0.25, 0.5 * (corner % 2) - 0.25
            for i in range(n_columns):
                c = np.int32(i) + shift
                x, y = xx * c + (xy * r + x0 + 0.5), yx * c + (yy * r + y0 + 0.5)
                inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
                indices[corner, i] = np.int32(np.floor(y) * width + np.floor(x) if inside else -1.0)
        for i in range(len(samples)):  # the one loop that is not vectorised
            samples[i] = pixels[np.uint32(max(places[i], 0))]
        for i in range(len(samples)):
            samples[i] = samples[i] if (samples[i] > HOLE) & (places[i] >= 0) else _NOTHING
        for column in range(n_columns):
            least, last = np.int32(_NOTHING), np.int32(-1)
            for corner in range(4):
                least, last = min(least, readings[corner, column]), max(last, indices[corner, column])
            farthest = min(np.int32(least + _SAME_SURFACE), np.int32(_MAX_MILLIMETRES))
            total, count, source = np.float32(0), np.float32(0), last
            for corner in range(4):
                z = readings[corner, column]
                same = np.float32(z <= farthest)
                total, count = total + same * np.float32(z), count + same
                source = min(source, indices[corner, column] if z == least else last)
            mean = np.int32(total / max(count, np.float32(1)) + np.float32(0.5))
            millimetres[row, column] = mean if last >= 0 else OUTSIDE
            sources[row, column] = max(source, 0)


@njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
def spread(
    frame: np.ndarray,
    area: tuple[int, ...],
    corner: tuple[int, ...],
    inverse: np.ndarray,
    millimetres: np.ndarray,
    probability: np.ndarray,
    parts: np.ndarray,
    out_probability: np.ndarray,
    out_parts: np.ndarray,
) -> None:
    """Carry a grid's maps to the frame pixels in the box `area`. `inverse` takes pixels to cells.

    The outputs begin at the frame pixel `corner` (x, y).
    A pixel is interpolated only from the cells round it that lie on its own surface, so outlines are as
    sharp as the frame's, and a hole is never hand.
    """
    rows, columns = millimetres.shape
    (cx, cy, c0), (rx, ry, r0) = inverse[0], inverse[1]
    cells, likely = _pack(millimetres.ravel(), probability.ravel(), parts.ravel(), columns)
    last_row, last_column = np.float32(rows - 1), np.float32(columns - 1)
    left, top, width, height = area
    nowhere, down = np.float32(rows * columns), np.uint64(columns)
    firsts = np.empty(width, np.int32)  # for one row: the cell above and left of each pixel
    shares, fours = np.empty((2, width), np.float32), np.empty((4, width), np.int32)
    for y in range(top, top + height):  # only the middle loop looks cells up, so the others are vectorised
        line = frame[y, left:]
        for u in range(width):
            c = np.float32(cx) * np.float32(np.int32(u + left)) + np.float32(cy * y + c0)
            r = np.float32(rx) * np.float32(np.int32(u + left)) + np.float32(ry * y + r0)
            inside = (line[u] != HOLE) & (c >= 0) & (c < last_column) & (r >= 0) & (r < last_row)
            firsts[u] = np.int32(np.floor(r) * np.float32(columns) + np.floor(c) if inside else nowhere)
            shares[0, u], shares[1, u] = c - np.floor(c), r - np.floor(r)
        start, stop = np.uint64(0), np.uint64(width)
        while start < stop and not likely[np.uint32(firsts[start])]:
            start += _NEXT
        while start < stop and not likely[np.uint32(firsts[stop - _NEXT])]:
            stop -= _NEXT
        for at in range(start, stop):
            first = np.uint64(firsts[at])
            fours[0, at], fours[1, at] = cells[first], cells[first + _NEXT]
            fours[2, at], fours[3, at] = cells[first + down], cells[first + down + _NEXT]
        v, u = y - corner[1], left - corner[0]
        _blend(line, shares, fours, start, stop, out_probability[v, u:], out_parts[v, u:])


@njit(nogil=True, cache=True)
def _pack(
    depths: np.ndarray, chances: np.ndarray, names: np.ndarray, columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell as one number, and whether any of the four from it may be hand. Blank cells follow."""
    cells, likely = np.zeros(len(depths) + columns + 2, np.int32), np.zeros(len(depths) + 1, np.bool_)
    for i in range(len(depths)):
        cells[i] = np.int32(depths[i]) << 16 | np.int32(names[i]) << 8 | np.int32(chances[i])
    right, below, across = cells[1:], cells[columns:], cells[columns + 1 :]
    for i in range(len(depths)):
        likely[i] = (cells[i] | right[i] | below[i] | across[i]) & 255 != 0
    return cells, likely


@njit(nogil=True, cache=True, inline="always", error_model="numpy", fastmath=True)
def _blend(
    line: np.ndarray,
    shares: np.ndarray,
    fours: np.ndarray,
    start: np.uint64,
    stop: np.uint64,
    probability: np.ndarray,
    parts: np.ndarray,
) -> None:
    """Interpolate pixels of a row between their four packed cells, of which the nearest names the part."""
    one, least = np.float32(1), np.float32(0.001)  # a cell on the right surface always counts a little
    for u in range(start, stop):
        right, below, z = shares[0, u], shares[1, u], np.float32(line[u])
        left, above = one - right, one - below
        state = np.float32(0), np.float32(0), np.float32(0), fours[0, u]
        state = _weigh(state, fours[0, u], left * above + least, z)
        state = _weigh(state, fours[1, u], right * above + least, z)
        state = _weigh(state, fours[2, u], left * below + least, z)
        total, weights, _, chosen = _weigh(state, fours[3, u], right * below + least, z)
        probability[u] = np.int32(total / max(weights, least) + np.float32(0.5))
        parts[u] = chosen >> 8


@njit(nogil=True, cache=True, inline="always", fastmath=True)
def _weigh(state: _Blend, cell: np.int32, share: np.float32, z: np.float32) -> _Blend:
    total, weights, best, chosen = state
    depth, zero = np.float32(np.int32(cell >> 16)), np.float32(0)
    weight = share if (depth > zero) & (abs(depth - z) <= np.float32(2 * _SAME_SURFACE)) else zero
    total += weight * np.float32(np.int32(cell & 255))
    return total, weights + weight, max(weight, best), cell if weight > best else chosen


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
