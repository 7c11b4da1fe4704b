"""The whole frame as the first forest sees it (section 5.2 of the first paper).

The frame is resampled to one focal length and cut into small patches. A patch's channels compare its depth with
points on rings round it. Their offsets are divided by its depth, so that a ring has the same size in the world with
any camera and at any range. The rings are also turned and mirrored to face the side on which the surface
goes on, so that one branch of a tree serves a hand at any angle.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from handforest.depth.sampling import HOLE, Grid, Readings
from handforest.forest.fuse import fuse
from handforest.forest.route import margin_for, route
from handforest.forest.trees import Forest

PATCH_SIZE = 4  # patches do not overlap, and the channels have one pixel for each
MARGIN = margin_for(0)
RADII = (16, 34, 56, 84, 120, 170, 250)  # of the rings, in millimetres
N_SPOKES = 16
SUMMARIES = ("level", "nearer", "holes", "relief")  # of a whole ring
CHANNELS = (
    "zero",
    *(f"ring {radius} spoke {spoke}" for radius in RADII for spoke in range(N_SPOKES)),
    *(f"ring {radius} {summary}" for radius in RADII for summary in SUMMARIES),
)

_FOCAL = 136.0  # of the overview, in its pixels
_MAX_SIDE = 384
_FLAT = 14  # millimetres: a patch that stands out from its surroundings by less is passed over
_ANGLES = np.arange(N_SPOKES) * 2 * np.pi / N_SPOKES
_COS, _SIN = np.cos(_ANGLES).astype(np.float32), np.sin(_ANGLES).astype(np.float32)
_XS, _YS = (np.outer(RADII, axis).astype(np.float32).ravel() for axis in (_COS, _SIN))
_NO_READING, _UNSEEN = 1000, -1000  # as differences of depth: a hole is far behind, the frame's edge in front
# From a difference plus 1000 to a byte, in steps of 2 mm close by and of 8 mm farther off.
_BYTES = np.interp(
    np.arange(-1000, 1001),
    (-1000, -999, -600, -100, 100, 600, 999, 1000),
    (0, 16, 16, 78, 178, 240, 240, 255),
).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Overview:
    grid: Grid
    focal: float
    stack: np.ndarray  # (C, rows + 2 MARGIN, columns + 2 MARGIN) uint8, set only at `centres`
    centres: np.ndarray  # (P, 2) int32 (y, x) on the grid: the patches that stand out
    surface: np.ndarray  # bool, on the grid: the pixels of those patches that lie on their nearest surface

    @classmethod
    def of(cls, readings: Readings) -> Self:
        height, width = readings.array.shape
        spans = width / readings.fx, height / readings.fy
        focal = min(_FOCAL, _MAX_SIDE / max(spans))
        columns, rows = (max(round(span * focal / PATCH_SIZE), 1) for span in spans)
        size = columns * PATCH_SIZE, rows * PATCH_SIZE
        across, down = width / size[0], height / size[1]
        grid = Grid.over(readings, np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2]]), size)
        stack = np.zeros((len(CHANNELS), rows + 2 * MARGIN, columns + 2 * MARGIN), np.uint8)
        surface = np.zeros(size[::-1], bool)
        return cls(grid, focal, stack, _describe(grid.millimetres, focal, stack, surface), surface)

    def label(self, forest: Forest) -> tuple[np.ndarray, np.ndarray]:
        """The forest's probability and part votes, as `fuse` gives them."""
        leaves = route(forest, self.stack, MARGIN, self.centres)
        probability, votes = fuse(forest, leaves, self.centres, self.grid.millimetres.shape, 0.0)
        return probability * self.surface, votes


@njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
def _describe(millimetres: np.ndarray, focal: float, stack: np.ndarray, surface: np.ndarray) -> np.ndarray:
    """Fill `stack` and `surface`, and return the centres of the patches that stand out."""
    centres, count = np.empty((stack[0].size, 2), np.int32), 0
    rings, values = np.empty((len(RADII), N_SPOKES), np.int32), np.zeros(len(stack), np.uint8)
    planes = stack.reshape(len(stack), -1)
    for top in range(0, millimetres.shape[0], PATCH_SIZE):
        for left in range(0, millimetres.shape[1], PATCH_SIZE):
            y, x, z = _anchor(millimetres, top, left, surface)
            if z == HOLE:
                continue
            zoom = np.float32(focal / z)
            _compare(millimetres, y, x, z, zoom, 2, 3, rings)
            if _bulge(rings, 2) < _FLAT:
                surface[top : top + PATCH_SIZE, left : left + PATCH_SIZE] = False
                continue
            _compare(millimetres, y, x, z, zoom, 0, len(RADII), rings)
            _encode(rings, values)
            place = np.uint64((top // PATCH_SIZE + MARGIN) * stack.shape[2] + left // PATCH_SIZE + MARGIN)
            for channel in range(len(values)):
                planes[channel, place] = values[channel]
            centres[count, 0], centres[count, 1] = top + PATCH_SIZE // 2, left + PATCH_SIZE // 2
            count += 1
    return centres[:count]


@njit(nogil=True, cache=True, inline="always", error_model="numpy")
def _anchor(millimetres: np.ndarray, top: int, left: int, surface: np.ndarray) -> tuple[float, float, int]:
    """The centroid and mean depth of a patch's nearest surface, which it marks."""
    nearest = 1 << 15
    for y in range(top, top + PATCH_SIZE):
        for x in range(left, left + PATCH_SIZE):
            z = millimetres[np.uint64(y), np.uint64(x)]
            nearest = min(nearest, z if z > 0 else nearest)
    ys = xs = zs = count = 0
    for y in range(top, top + PATCH_SIZE):
        for x in range(left, left + PATCH_SIZE):
            z = millimetres[np.uint64(y), np.uint64(x)]
            on = (z > 0) & (z <= nearest + 20 + nearest // 32)
            surface[np.uint64(y), np.uint64(x)] = on
            ys, xs, zs, count = ys + on * y, xs + on * x, zs + on * z, count + on
    return (ys / count, xs / count, int(zs / count)) if count else (0.0, 0.0, HOLE)


@njit(nogil=True, cache=True, inline="always", fastmath=True)
def _compare(
    millimetres: np.ndarray, y: float, x: float, z: int, zoom: float, first: int, stop: int, rings: np.ndarray
) -> None:
    """Eq. 4 of the second paper: the depth at each offset over `z`, less `z`, for some of the rings."""
    rows, columns = millimetres.shape
    for ring in range(first, stop):
        for spoke in range(N_SPOKES):
            i = ring * N_SPOKES + spoke
            v, u = np.float32(y + 0.5) + _YS[i] * zoom, np.float32(x + 0.5) + _XS[i] * zoom
            inside = (v >= 0) & (v < rows) & (u >= 0) & (u < columns)
            there = millimetres[np.uint32(np.int32(v) * inside), np.uint32(np.int32(u) * inside)]
            difference = min(max(there - z, _UNSEEN + 1), _NO_READING - 1) if there > 0 else _NO_READING
            rings[ring, spoke] = difference if inside else _UNSEEN


@njit(nogil=True, cache=True, inline="always")
def _bulge(rings: np.ndarray, ring: int) -> int:
    """The most that the centre stands in front of the line between two opposite points. A slope has none."""
    most = 0
    for spoke in range(N_SPOKES // 2):
        one, other = rings[ring, spoke], rings[ring, spoke + N_SPOKES // 2]
        most = max(most, (one + other) // 2 if min(one, other) > _UNSEEN else max(one, other) // 4)
    return most


@njit(nogil=True, cache=True, inline="always", fastmath=True)
def _encode(rings: np.ndarray, values: np.ndarray) -> None:
    """Write a patch's channels, with spoke 0 towards the arm, if it has one, and the fuller side first."""
    outer_x = outer_y = inner_x = inner_y = np.float32(0)
    for ring in range(len(rings)):
        radius = RADII[ring]
        level = nearer = holes = relief = 0
        x = y = np.float32(0)
        for spoke in range(N_SPOKES):
            difference, opposite = rings[ring, spoke], rings[ring, (spoke + N_SPOKES // 2) % N_SPOKES]
            in_front = difference < -radius - 30
            weight = (
                60
                if difference == _UNSEEN
                else 0
                if in_front
                else min(max(50 + radius // 2 - difference, 0), 100)
            )
            x, y = x + np.float32(weight) * _COS[spoke], y + np.float32(weight) * _SIN[spoke]
            level += abs(difference) < 25 + radius // 2
            nearer += in_front & (difference > _UNSEEN)
            holes += difference == _NO_READING
            relief += min(max(min(difference + opposite, min(difference, opposite) + 30), 0), 60)
        if ring >= 4 and ring < 6:
            outer_x, outer_y = outer_x + x, outer_y + y
        elif ring >= 1 and ring < 4:
            inner_x, inner_y = inner_x + x, inner_y + y
        start = 1 + rings.size + ring * len(SUMMARIES)
        values[start], values[start + 1], values[start + 2], values[start + 3] = (
            level,
            nearer,
            holes,
            relief // 4,
        )
    outer_x, outer_y = outer_x + inner_x / 8, outer_y + inner_y / 8
    first = int(np.arctan2(outer_y, outer_x) * (N_SPOKES / (2 * np.pi)) + N_SPOKES + 0.5)
    step = 1 if outer_x * inner_y >= outer_y * inner_x else -1
    for ring in range(len(rings)):
        for spoke in range(N_SPOKES):
            difference = rings[ring, np.uint64((first + step * spoke) & (N_SPOKES - 1))]
            values[1 + ring * N_SPOKES + spoke] = _BYTES[np.uint64(difference - _UNSEEN)]
