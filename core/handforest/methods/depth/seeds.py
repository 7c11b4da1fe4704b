"""Where the hands are, from the first forest's labels. The second paper starts from such a point."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from handforest.methods.depth.overview import PATCH_SIZE, Overview
from handforest.methods.depth.sampling import Readings

MAX_HANDS = 6
_LEAST_CHANCE = 48  # of 255: a cell that is less likely to be hand is passed over
_MAX_PITCH = 6.5  # millimetres: a cell counts for no more, so that a far hand needs several
_HAND_RADIUS = 102.0  # millimetres: cells within this pull a seed towards them
_CLAIM_RADIUS = 150.0  # and those within this can seed no other hand
_ARM_RADIUS = 220.0  # and forearm within this says which way the hand points
_FOREARM_LENGTH = 350.0  # from the middle of the hand
_ARM_LENGTH = 550.0  # a mode this near a stronger one may be its elbow
_OUTWEIGHED = 0.65  # a mode on the forearm of another is dropped if it has less than this share of its area


class Seed(NamedTuple):
    x: float  # in frame pixels
    y: float
    millimetres: float
    angle: float  # radians clockwise from straight up: from the forearm to the fingers
    area: float  # square millimetres of hand round it, weighed by the square of its probability
    share: float = 1.0  # of the area of the frame's strongest seed
    elbow: float = 0.0  # 0 to 1: how squarely it points away from a stronger seed within an arm's length


class _Mode(NamedTuple):
    area: float  # as in `Seed`
    place: list[float]  # (x, y, z) in millimetres, from the camera
    pointing: list[float]  # (x, y, z), of any length: from the forearm to the fingers


class Evidence(NamedTuple):
    """What the finder made of a frame."""

    matrix: np.ndarray  # the overview's
    maps: np.ndarray  # as `chances` gives them


@njit(nogil=True, cache=True, error_model="numpy")
def chances(probability: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """(h, w, 3) uint8: the chance that each cell is hand, digit and forearm."""
    maps = np.zeros((*probability.shape, 3), np.uint8)
    for y in range(probability.shape[0]):
        for x in range(probability.shape[1]):
            if probability[y, x]:
                digit, palm, forearm = votes[y, x, 0] + votes[y, x, 1], votes[y, x, 2], votes[y, x, 3]
                scale = probability[y, x] / max(digit + palm + forearm, 1)
                maps[y, x, 1], maps[y, x, 2] = digit * scale, forearm * scale
                maps[y, x, 0] = probability[y, x] - maps[y, x, 2]
    return maps


def apart(one: Seed, other: Seed, readings: Readings) -> float:
    """Their distance, in millimetres."""
    depth = (one.millimetres + other.millimetres) / 2
    across, down = (one.x - other.x) / readings.fx, (one.y - other.y) / readings.fy
    return math.hypot(depth * across, depth * down, one.millimetres - other.millimetres)


def find_seeds(overview: Overview, maps: np.ndarray, least: float) -> list[Seed]:
    """The modes of the hand's probability in three dimensions with an area of `least`, strongest first."""
    points = _patch_points(overview.millimetres, maps, overview.focal)
    modes = sorted(
        (_Mode(row[0], row[1:4], row[4:]) for row in _find_modes(*points, least).tolist()), reverse=True
    )
    (rows, columns), seeds = overview.millimetres.shape, []
    for rank, mode in enumerate(modes):
        area, (x, y, z), (dx, dy, dz) = mode
        if not any(area < _OUTWEIGHED * other.area and _on_forearm(mode, other) for other in modes):
            zoom = overview.focal / z
            u, v = (overview.matrix @ (x * zoom + columns / 2, y * zoom + rows / 2, 1)).tolist()
            angle = math.atan2(dx - x * dz / z, y * dz / z - dy)  # of `pointing`, as the camera sees it
            elbow = max((_points_away(mode, other) for other in modes[:rank]), default=0.0)
            seeds.append(Seed(u, v, z, angle, area, area / modes[0].area, elbow))
    return seeds[:MAX_HANDS]


def _behind(mode: _Mode, hand: _Mode) -> float:
    """How far `mode` lies behind `hand`, along the way that `hand` points."""
    along = sum((h - m) * d for h, m, d in zip(hand.place, mode.place, hand.pointing, strict=True))
    return along / (math.hypot(*hand.pointing) or 1.0)


def _points_away(mode: _Mode, other: _Mode) -> float:
    """The cosine between the way that `mode` points and the line to it from `other`, if that is short."""
    back, distance = _behind(other, mode), math.dist(mode.place, other.place)
    return back / distance if back > 0 and distance < _ARM_LENGTH else 0.0


def _on_forearm(mode: _Mode, hand: _Mode) -> bool:
    """Whether `mode` lies where the forearm of `hand` must be."""
    back = _behind(mode, hand)
    return 0 < back < _FOREARM_LENGTH and math.dist(mode.place, hand.place) ** 2 - back**2 < _HAND_RADIUS**2


@njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
def _patch_points(
    millimetres: np.ndarray, maps: np.ndarray, focal: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each likely patch: its (x, y, z) in millimetres, its area in each map, and how sure it is."""
    rows, columns = millimetres.shape
    room, count = millimetres.size // PATCH_SIZE**2, 0
    points, areas, sureness = np.zeros((room, 3)), np.zeros((room, 3)), np.zeros(room)
    for top in range(0, rows, PATCH_SIZE):
        for left in range(0, columns, PATCH_SIZE):
            n_cells = 0
            for y in range(top, top + PATCH_SIZE):
                for x in range(left, left + PATCH_SIZE):
                    if millimetres[y, x] > 0 and max(maps[y, x, 0], maps[y, x, 2]) >= _LEAST_CHANCE:
                        pitch, n_cells = millimetres[y, x] / focal, n_cells + 1
                        sureness[count] += maps[y, x, 0]
                        for i, offset in enumerate((x - columns / 2, y - rows / 2, focal)):
                            points[count, i] += offset * pitch
                            areas[count, i] += (maps[y, x, i] / 255 * min(pitch, _MAX_PITCH)) ** 2
            if n_cells:
                for i in range(3):
                    points[count, i] /= n_cells
                count += 1
    return points[:count], areas[:count], sureness[:count]


@njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
def _find_modes(points: np.ndarray, areas: np.ndarray, sureness: np.ndarray, least: float) -> np.ndarray:
    """Mean shift. Each row is a `_Mode`, flattened."""
    unclaimed, count = areas[:, 0].copy(), len(points)
    modes, n_modes = np.empty((4 * MAX_HANDS, 7)), 0
    for _ in range(len(modes)):
        if not count or unclaimed.sum() < least:
            break
        start = mode = points[sureness.argmax()]
        for _step in range(4):
            mode, area = _mean_near(points, unclaimed, mode, _HAND_RADIUS)
        if area >= least:
            arm, arm_area = _mean_near(points, areas[:, 2], mode, _ARM_RADIUS)
            digits, digit_area = _mean_near(points, areas[:, 1], mode, _CLAIM_RADIUS)
            pointing = (mode - arm) * arm_area + (digits - mode) * digit_area
            modes[n_modes, 0], modes[n_modes, 1:4], modes[n_modes, 4:] = area, mode, pointing
            n_modes += 1
        radius = _CLAIM_RADIUS if area >= least else _HAND_RADIUS / 2
        for i in range(count):
            if _within(points, i, mode, radius) or _within(points, i, start, _HAND_RADIUS / 2):
                unclaimed[i] = sureness[i] = 0
    return modes[:n_modes]


@njit(nogil=True, cache=True, inline="always")
def _within(points: np.ndarray, i: int, centre: np.ndarray, radius: float) -> bool:
    x, y, z = points[i, 0] - centre[0], points[i, 1] - centre[1], points[i, 2] - centre[2]
    return x * x + y * y + z * z < radius * radius


@njit(nogil=True, cache=True, fastmath=True)
def _mean_near(
    points: np.ndarray, weights: np.ndarray, centre: np.ndarray, radius: float
) -> tuple[np.ndarray, float]:
    """The weighted mean of the points within `radius` of `centre`, and their weight."""
    x = y = z = total = 0.0
    for i in range(len(points)):
        weight = weights[i] * _within(points, i, centre, radius)
        x, y, z = x + weight * points[i, 0], y + weight * points[i, 1], z + weight * points[i, 2]
        total += weight
    return (np.array([x, y, z]) / total if total else centre), total
