"""Where the hands are, from the first forest's labels. The second paper starts from such a point."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from handforest.depth.overview import Overview

MAX_HANDS = 6
_LEAST_CHANCE = 48  # of 255: a cell that is less likely to be hand is passed over
_LEAST_AREA = 500.0  # square millimetres of hand, weighed by its probability
_HAND_RADIUS = 95.0  # millimetres: cells within this pull a seed towards them
_CLAIM_RADIUS = 145.0  # and those within this can seed no other hand
_ARM_RADIUS = 220.0  # and forearm within this says which way the hand points


class Seed(NamedTuple):
    x: float  # in frame pixels
    y: float
    millimetres: float
    angle: float  # radians clockwise from straight up: from the forearm to the fingers


@njit(nogil=True, cache=True, error_model="numpy")
def evidence(probability: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """(h, w, 3) uint8: the chance that each cell is hand, digit and forearm."""
    maps = np.zeros((*probability.shape, 3), np.uint8)
    for y in range(probability.shape[0]):
        for x in range(probability.shape[1]):
            if probability[y, x]:
                digit, palm, forearm = votes[y, x, 0] + votes[y, x, 1], votes[y, x, 2], votes[y, x, 3]
                total = digit + palm + forearm
                scale = probability[y, x] / max(total, 1)
                maps[y, x, 0], maps[y, x, 1], maps[y, x, 2] = (
                    (digit + palm) * scale,
                    digit * scale,
                    forearm * scale,
                )
    return maps


def find_seeds(overview: Overview, maps: np.ndarray) -> list[Seed]:
    """The modes of the hand's probability in three dimensions, strongest first."""
    seeds = []
    for column, row, millimetres, dx, dy in _find_modes(overview.grid.millimetres, maps, overview.focal):
        x, y = overview.grid.matrix @ (column, row, 1)
        seeds.append(Seed(x, y, millimetres, math.atan2(dx, -dy)))
    return seeds


@njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
def _find_modes(millimetres: np.ndarray, maps: np.ndarray, focal: float) -> np.ndarray:
    """Mean shift. Each row is a mode's column, row and depth, and the (x, y) direction of its fingers."""
    rows, columns = millimetres.shape
    points, areas, count = np.empty((millimetres.size, 3)), np.empty((millimetres.size, 3)), 0
    for y in range(rows):
        for x in range(columns):
            if millimetres[y, x] > 0 and max(maps[y, x, 0], maps[y, x, 2]) >= _LEAST_CHANCE:
                pitch = millimetres[y, x] / focal
                points[count] = (x - columns / 2) * pitch, (y - rows / 2) * pitch, float(millimetres[y, x])
                for i in range(3):
                    areas[count, i] = (maps[y, x, i] / 255) ** 2 * pitch**2
                count += 1
    points, areas = points[:count], areas[:count]
    unclaimed = areas[:, 0].copy()
    sureness = unclaimed / points[:, 2] ** 2
    modes, n_modes = np.empty((4 * MAX_HANDS, 6)), 0
    for _ in range(len(modes)):
        if not count or unclaimed.sum() < _LEAST_AREA:
            break
        start = mode = points[sureness.argmax()]
        for _step in range(4):
            mode, area = _mean_near(points, unclaimed, mode, _HAND_RADIUS)
        if area >= _LEAST_AREA:
            arm, arm_area = _mean_near(points, areas[:, 2], mode, _ARM_RADIUS)
            digits, digit_area = _mean_near(points, areas[:, 1], mode, _CLAIM_RADIUS)
            pointing = (mode - arm) * arm_area + (digits - mode) * digit_area
            across = pointing[:2] - mode[:2] * (pointing[2] / mode[2])  # as the camera sees it
            place = mode[:2] * (focal / mode[2])
            modes[n_modes] = place[0] + columns / 2, place[1] + rows / 2, mode[2], across[0], across[1], area
            n_modes += 1
        radius = _CLAIM_RADIUS if area >= _LEAST_AREA else _HAND_RADIUS / 2
        for i in range(count):
            if _within(points, i, mode, radius) or _within(points, i, start, _HAND_RADIUS / 2):
                unclaimed[i] = sureness[i] = 0
    return modes[np.argsort(-modes[:n_modes, 5])[:MAX_HANDS], :5]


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
