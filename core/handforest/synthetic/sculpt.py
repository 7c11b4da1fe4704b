"""Smooth organic surfaces, blended from rounded cones and meshed with surface nets."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike


class Cone(NamedTuple):
    """A sphere swept from `start` to `end`. It melts into the cones before it over the distance `blend`."""

    start: ArrayLike
    end: ArrayLike
    start_radius: float
    end_radius: float
    blend: float


class Surface(NamedTuple):
    vertices: np.ndarray  # (V, 3) float32, in the cones' unit
    faces: np.ndarray  # (F, 3) int32
    distances: np.ndarray  # (V, n_cones) float32, from each vertex to each cone

    def shares(self, softness: float) -> np.ndarray:
        """(V, n_cones): how much each vertex belongs to each cone. Each row sums to 1."""
        weights = np.exp((self.distances.min(axis=1, keepdims=True) - self.distances) / softness)
        return weights / weights.sum(axis=1, keepdims=True)


def sculpt(cones: list[Cone], cell: float) -> Surface:
    """Mesh the blended cones on a grid of the given cell size."""
    table = np.array([np.hstack(cone) for cone in cones]) / cell  # each row is a `Cone`, flattened
    reach = table[:, 6:8].max(axis=1, keepdims=True) + table[:, 8:] + 3
    lows = np.minimum(table[:, :3], table[:, 3:6]) - reach
    highs = np.maximum(table[:, :3], table[:, 3:6]) + reach
    origin = lows.min(axis=0)
    table[:, :6] -= np.tile(origin, 2)
    lows, highs = (lows - origin).astype(np.int64), (highs - origin).astype(np.int64) + 1
    field = np.full(highs.max(axis=0), 1e3, np.float32)
    _blend(table, lows, highs, field)
    vertices, faces = _surface_nets(field)
    distances = _distances(table, vertices) * np.float32(cell)
    return Surface(((vertices + origin) * cell).astype(np.float32), faces, distances)


@njit(nogil=True, cache=True, fastmath=True, inline="always")
def _distance(cones: np.ndarray, i: int, x: float, y: float, z: float) -> float:
    """From a point to the surface of cone `i`, and negative inside it."""
    x, y, z = x - cones[i, 0], y - cones[i, 1], z - cones[i, 2]
    dx, dy, dz = cones[i, 3] - cones[i, 0], cones[i, 4] - cones[i, 1], cones[i, 5] - cones[i, 2]
    t = min(max((x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz + 1e-9), 0.0), 1.0)
    radius = cones[i, 6] + t * (cones[i, 7] - cones[i, 6])
    return np.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2 + (z - t * dz) ** 2) - radius


@njit(nogil=True, cache=True, fastmath=True)
def _distances(cones: np.ndarray, points: np.ndarray) -> np.ndarray:
    out = np.empty((len(points), len(cones)), np.float32)
    for point in range(len(points)):
        for i in range(len(cones)):
            out[point, i] = _distance(cones, i, points[point, 0], points[point, 1], points[point, 2])
    return out


@njit(nogil=True, cache=True, fastmath=True)
def _blend(cones: np.ndarray, lows: np.ndarray, highs: np.ndarray, field: np.ndarray) -> None:
    """Lower the signed distance `field` to its smooth minimum with each cone's."""
    for i in range(len(cones)):
        blend = cones[i, 8]
        for x in range(lows[i, 0], highs[i, 0]):
            for y in range(lows[i, 1], highs[i, 1]):
                for z in range(lows[i, 2], highs[i, 2]):
                    old, new = field[x, y, z], _distance(cones, i, float(x), float(y), float(z))
                    overlap = max(blend - abs(old - new), 0.0)
                    field[x, y, z] = min(old, new) - overlap * overlap / (4 * blend)


@njit(nogil=True, cache=True)
def _crossings(field: np.ndarray) -> list[tuple[int, int, int, int]]:
    """(x, y, z, axis) of each grid edge that the surface crosses."""
    edges = []
    for x in range(1, field.shape[0] - 1):
        for y in range(1, field.shape[1] - 1):
            for z in range(1, field.shape[2] - 1):
                for axis, other in enumerate((field[x + 1, y, z], field[x, y + 1, z], field[x, y, z + 1])):
                    if (other < 0) != (field[x, y, z] < 0):
                        edges.append((x, y, z, axis))
    return edges


def _surface_nets(field: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One vertex in each crossed cell, at the mean of its crossings, and one quad round each crossed edge."""
    edges = np.array(_crossings(field))
    start, axis = edges[:, :3], edges[:, 3]
    along, u, v = (np.eye(3, dtype=int)[(axis + shift) % 3] for shift in range(3))
    here, there = field[tuple(start.T)], field[tuple((start + along).T)]
    points = np.repeat(start + along * (here / (here - there))[:, None], 4, axis=0)
    cells = np.stack([start - u - v, start - v, start, start - u], axis=1).reshape(-1, 3)
    _, corners = np.unique(np.ravel_multi_index(tuple(cells.T), field.shape), return_inverse=True)
    sums = np.stack([np.bincount(corners, coordinate) for coordinate in points.T], axis=1)
    quads = corners.reshape(-1, 4).astype(np.int32)
    quads[here >= 0] = quads[here >= 0, ::-1]
    faces = np.ascontiguousarray(quads[:, [0, 1, 2, 0, 2, 3]]).reshape(-1, 3)
    return sums / np.bincount(corners)[:, None], faces
