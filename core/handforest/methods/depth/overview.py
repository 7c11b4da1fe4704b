"""The whole frame as the first forest sees it (section 5.2 of the first paper).

The frame is resampled to one focal length and cut into small patches. A patch's channels compare its depth
with points on rings round it. Their offsets are divided by its depth, so that a ring has the same size in the
world with any camera and at any range. The rings are also turned and mirrored to face the side on which the
surface goes on, so that one branch of a tree serves a hand at any angle.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from handforest.features.resample import resize_labels
from handforest.forest.fuse import fuse
from handforest.forest.route import margin_for, route
from handforest.forest.trees import Forest
from handforest.forest.votes import count_votes
from handforest.methods.depth.sampling import HOLE, Readings

PATCH_SIZE = 4  # patches do not overlap, and the channels have one pixel for each
MARGIN = margin_for(0)
RADII = (16, 34, 56, 84, 120, 170, 250)  # of the rings, in millimetres
N_SPOKES = 16
# Of a whole ring: how many points are about as deep as the centre, well in front of it, or without a
# reading; and how far the centre stands in front of opposite pairs of them.
SUMMARIES = ("level", "nearer", "holes", "relief")
CHANNELS = (
    "zero",
    *(f"ring {radius} spoke {spoke}" for radius in RADII for spoke in range(N_SPOKES)),
    *(f"ring {radius} {summary}" for radius in RADII for summary in SUMMARIES),
)

_FOCAL = 136.0  # of the overview, in its pixels
_MAX_SIDE = 384  # a very wide lens gets a shorter focal length instead
_FLAT_RING = 3  # the ring that tells whether a patch stands out
_FLAT = 14  # millimetres: a patch that stands out from its surroundings by less is passed over
_ANGLES = np.arange(N_SPOKES) * 2 * np.pi / N_SPOKES
_COS, _SIN = np.cos(_ANGLES).astype(np.float32), np.sin(_ANGLES).astype(np.float32)
_XS, _YS = (np.outer(RADII, axis).astype(np.float32).ravel() for axis in (_COS, _SIN))
_RADIUS_OF = np.repeat(RADII, N_SPOKES).astype(np.float32)
_NO_READING, _UNSEEN = 1000, -1000  # as differences of depth: a hole is far behind, the frame's edge in front
# From a difference plus 1000 to a byte, in steps of 2 mm close by and of 8 mm farther off.
_BYTES = np.interp(
    np.arange(-1000, 1001),
    (-1000, -999, -600, -100, 100, 600, 999, 1000),
    (0, 16, 16, 78, 178, 240, 240, 255),
).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Overview:
    millimetres: np.ndarray  # (h, w) int16
    matrix: np.ndarray  # (2, 3): from its (column, row, 1) to the frame's (x, y)
    focal: float  # in its pixels
    stack: np.ndarray  # (C, rows + 2 MARGIN, columns + 2 MARGIN) uint8, set only at `centres`
    centres: np.ndarray  # (P, 2) int32 (y, x): the patches that stand out
    surface: np.ndarray  # (h, w) bool: the pixels of those patches that lie on their nearest surface

    @classmethod
    def of(cls, readings: Readings) -> Self:
        height, width = readings.millimetres.shape
        spans = width / readings.fx, height / readings.fy
        focal = min(_FOCAL, _MAX_SIDE / max(spans))
        columns, rows = (max(round(span * focal / PATCH_SIZE), 1) for span in spans)
        size = columns * PATCH_SIZE, rows * PATCH_SIZE
        across, down = width / size[0], height / size[1]
        matrix = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2]])
        millimetres = resize_labels(readings.millimetres, size)
        stack = np.zeros((len(CHANNELS), rows + 2 * MARGIN, columns + 2 * MARGIN), np.uint8)
        surface = np.zeros(size[::-1], bool)
        return cls(millimetres, matrix, focal, stack, _describe(millimetres, focal, stack, surface), surface)

    def label(self, forest: Forest) -> tuple[np.ndarray, np.ndarray]:
        """The forest's probability and part votes, as `fuse` and `count_votes` give them."""
        leaves = route(forest, self.stack, MARGIN, self.centres)
        probability = fuse(forest, leaves, self.centres, self.millimetres.shape, 0.0)
        votes = count_votes(forest, leaves, self.centres, self.millimetres.shape)
        return probability * self.surface, votes


@njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
def _describe(millimetres: np.ndarray, focal: float, stack: np.ndarray, surface: np.ndarray) -> np.ndarray:
    """Fill `stack` and `surface`, and return the centres of the patches that stand out."""
    kept = np.zeros((millimetres.shape[1] // PATCH_SIZE, millimetres.shape[0] // PATCH_SIZE), np.bool_)
    rings, sums = np.empty((len(RADII), N_SPOKES), np.int32), np.empty((len(RADII), 6), np.float32)
    terms = np.empty((6, rings.size), np.float32)
    planes = stack.reshape(len(stack), -1)
    for top in range(0, millimetres.shape[0], PATCH_SIZE):
        for left in range(0, millimetres.shape[1], PATCH_SIZE):
            y, x, z = _anchor(millimetres, top, left, surface)
            if z == HOLE:
                continue
            zoom = np.float32(focal / z)
            _compare(millimetres, y, x, z, zoom, _FLAT_RING, _FLAT_RING + 1, rings)
            if _bulge(rings, _FLAT_RING) < _FLAT:
                surface[top : top + PATCH_SIZE, left : left + PATCH_SIZE] = False
                continue
            _compare(millimetres, y, x, z, zoom, 0, len(RADII), rings)
            _summarise(rings, terms, sums)
            place = np.uint64((top // PATCH_SIZE + MARGIN) * stack.shape[2] + left // PATCH_SIZE + MARGIN)
            _encode(rings, sums, planes, place)
            kept[left // PATCH_SIZE, top // PATCH_SIZE] = True
    cells = np.argwhere(kept)[:, ::-1]  # column by column, which `fuse` paints fastest
    return np.ascontiguousarray((cells * PATCH_SIZE + PATCH_SIZE // 2).astype(np.int32))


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
            on = (z > 0) & (z <= nearest + 20 + nearest // 32)  # noise grows with range
            surface[np.uint64(y), np.uint64(x)] = on
            ys, xs, zs, count = ys + on * y, xs + on * x, zs + on * z, count + on
    return (ys / count, xs / count, int(zs / count)) if count else (0.0, 0.0, HOLE)


@njit(nogil=True, cache=True, inline="always", fastmath=True)
def _compare(
    millimetres: np.ndarray,
    y: float,
    x: float,
    z: int,
    zoom: np.float32,
    first: int,
    stop: int,
    rings: np.ndarray,
) -> None:
    """Eq. 4 of the second paper, for some of the rings: the depth at each offset times `zoom`, less `z`."""
    rows, columns = np.float32(millimetres.shape[0]), np.float32(millimetres.shape[1])
    pixels, points, start = millimetres.ravel(), rings.ravel(), np.uint64(first * N_SPOKES)
    down, across, count = np.float32(y + 0.5), np.float32(x + 0.5), (stop - first) * N_SPOKES
    for step in range(count):  # three loops, so that the first and last are vectorised
        i = start + np.uint64(step)
        v, u = np.floor(down + _YS[i] * zoom), np.floor(across + _XS[i] * zoom)
        inside = (v >= np.float32(0)) & (v < rows) & (u >= np.float32(0)) & (u < columns)
        points[i] = np.int32(v * columns + u if inside else np.float32(-1))
    for step in range(count):
        index = points[start + np.uint64(step)]
        outside = index >> 31  # all ones, or none
        points[start + np.uint64(step)] = pixels[np.uint32(index & ~outside)] | outside
    for step in range(count):
        there = points[start + np.uint64(step)]
        difference = min(max(np.int32(there - z), np.int32(_UNSEEN + 1)), np.int32(_NO_READING - 1))
        points[start + np.uint64(step)] = (
            difference if there > 0 else _NO_READING if there == HOLE else _UNSEEN
        )


@njit(nogil=True, cache=True, inline="always")
def _bulge(rings: np.ndarray, ring: int) -> int:
    """The most that the centre stands in front of the line between two opposite points. A slope has none."""
    most = 0
    for spoke in range(N_SPOKES // 2):
        one, other = rings[ring, spoke], rings[ring, spoke + N_SPOKES // 2]
        most = max(most, (one + other) // 2 if min(one, other) > _UNSEEN else max(one, other) // 4)
    return most


@njit(nogil=True, cache=True, inline="always", fastmath=True)
def _summarise(rings: np.ndarray, terms: np.ndarray, sums: np.ndarray) -> None:
    """Fill (rings, 6) `sums`: the `SUMMARIES`, then the (x, y) way in which the surface goes on.

    That way is a sum of the spokes, each weighed by how nearly the surface stays level along it. The
    margins are millimetres, and widen with the ring. `terms` is scratch space for each point's share of
    the sums. These loops are flat and in float32 so that they are vectorised.
    """
    points, zero = rings.ravel(), np.float32(0)
    for i in range(points.size):
        terms[5, i] = points[np.uint64(i ^ (N_SPOKES // 2))]  # for now, the opposite point
    for i in range(points.size):
        difference, opposite, radius = np.float32(points[i]), terms[5, i], _RADIUS_OF[i]
        seen, in_front = points[i] > _UNSEEN, difference < -radius - np.float32(30)
        weight = min(max(np.float32(50) + radius / np.float32(2) - difference, zero), np.float32(100))
        weight = (zero if in_front else weight) if seen else np.float32(60)
        relief = min(difference + opposite, min(difference, opposite) + np.float32(30))
        terms[0, i] = abs(difference) < np.float32(25) + radius / np.float32(2)
        terms[1, i] = in_front & seen
        terms[2, i] = points[i] == _NO_READING
        terms[3, i] = min(max(relief, zero), np.float32(60)) / np.float32(4)
        terms[4, i], terms[5, i] = weight * _XS[i] / radius, weight * _YS[i] / radius
    for ring in range(len(RADII)):
        for term in range(6):
            total = zero
            for spoke in range(N_SPOKES):
                total += terms[term, ring * N_SPOKES + spoke]
            sums[ring, term] = total


@njit(nogil=True, cache=True, inline="always", fastmath=True)
def _encode(rings: np.ndarray, sums: np.ndarray, planes: np.ndarray, place: np.uint64) -> None:
    """Write a patch's channels, with spoke 0 towards the arm, if it has one, and the fuller side first."""
    # Rings 1 to 3 lie on the hand, and rings 4 and 5 only on its arm.
    inner_x, inner_y = sums[1, 4] + sums[2, 4] + sums[3, 4], sums[1, 5] + sums[2, 5] + sums[3, 5]
    outer_x, outer_y = sums[4, 4] + sums[5, 4] + inner_x / 8, sums[4, 5] + sums[5, 5] + inner_y / 8
    first = int(np.arctan2(outer_y, outer_x) * (N_SPOKES / (2 * np.pi)) + N_SPOKES + 0.5)
    step = 1 if outer_x * inner_y >= outer_y * inner_x else -1
    for ring in range(len(RADII)):
        for spoke in range(N_SPOKES):
            difference = rings[ring, np.uint64((first + step * spoke) & (N_SPOKES - 1))]
            planes[1 + ring * N_SPOKES + spoke, place] = _BYTES[np.uint64(difference - _UNSEEN)]
        for summary in range(len(SUMMARIES)):
            planes[1 + rings.size + ring * len(SUMMARIES) + summary, place] = np.int32(sums[ring, summary])
