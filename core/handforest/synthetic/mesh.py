"""Triangle meshes with a colour and a label at each vertex, and the simple solids."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from handforest.synthetic.geometry import aim, ripple

SLEEVE = 6  # the renderer's own label: background in colour, but forearm in depth, which cannot see cloth
LEFT_MARK = 8  # added to the labels of a left arm


class Mesh(NamedTuple):
    vertices: np.ndarray  # (V, 3) float32
    faces: np.ndarray  # (F, 3) int32, anticlockwise from outside
    colours: np.ndarray  # (V, 3) float32 RGB, 0 to 1
    labels: np.ndarray  # (V,) uint8

    @classmethod
    def of(cls, vertices: np.ndarray, faces: np.ndarray, colour: ArrayLike, label: ArrayLike = 0) -> "Mesh":
        """A mesh with one colour and label, or with one for each vertex."""
        colours, labels = np.empty(vertices.shape, np.float32), np.empty(len(vertices), np.uint8)
        colours[:], labels[:] = colour, label
        return cls(np.ascontiguousarray(vertices, np.float32), faces, colours, labels)

    def moved(self, matrix: np.ndarray, offset: ArrayLike = (0, 0, 0)) -> "Mesh":
        """Rotated, stretched or mirrored by a (3, 3) matrix, then shifted."""
        faces = self.faces if np.linalg.det(matrix) > 0 else np.take(self.faces, (0, 2, 1), axis=1)
        vertices = transform(self.vertices, np.array(matrix, float, order="C"), np.array(offset, float))
        return self._replace(vertices=vertices, faces=faces)

    def tinted(self, factors: ArrayLike) -> "Mesh":
        """With its colours multiplied by an RGB triple, or by (V, 1) factors."""
        return self._replace(colours=self.colours * np.asarray(factors, np.float32))

    def crumpled(self, height: float, wavelengths: ArrayLike, rng: np.random.Generator) -> "Mesh":
        """With folds, as in cloth."""
        lift = np.float32(height) * (np.abs(ripple(self.vertices, wavelengths, rng)) - np.float32(0.6))
        return self._replace(vertices=self.vertices + lift[:, None] * normals(self.vertices, self.faces))


@njit(nogil=True, cache=True, fastmath=True)
def transform(points: np.ndarray, matrix: np.ndarray, offset: np.ndarray) -> np.ndarray:
    out = np.empty_like(points)
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        for axis in range(3):
            out[i, axis] = matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z + offset[axis]
    return out


@njit(nogil=True, cache=True, fastmath=True)
def normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(V, 3) outward unit normals, each the area-weighted mean of its faces'."""
    out = np.zeros_like(vertices)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        for axis, i, j in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            area = (vertices[b, i] - vertices[a, i]) * (vertices[c, j] - vertices[a, j])
            area -= (vertices[b, j] - vertices[a, j]) * (vertices[c, i] - vertices[a, i])
            out[a, axis] += area
            out[b, axis] += area
            out[c, axis] += area
    for i in range(len(out)):
        scale = 1 / np.sqrt(out[i, 0] ** 2 + out[i, 1] ** 2 + out[i, 2] ** 2 + 1e-30)
        for axis in range(3):
            out[i, axis] *= scale
    return out


@cache
def _grid_faces(rows: int, columns: int, wrap: bool) -> np.ndarray:
    index = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    if wrap:
        index = np.hstack([index, index[:, :1]])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


@cache
def _cube(n: int) -> tuple[np.ndarray, np.ndarray]:
    v, u = np.mgrid[-0.5 : 0.5 : n * 1j, -0.5 : 0.5 : n * 1j].reshape(2, -1)
    front = np.stack([u, v, np.full_like(u, 0.5)], axis=1)
    sides = [np.roll(front * (sign, 1, sign), axis, axis=1) for axis in range(3) for sign in (1, -1)]
    return np.vstack(sides), np.vstack([_grid_faces(n, n, False) + side * n * n for side in range(6)])


def box(size: ArrayLike, centre: ArrayLike, colour: ArrayLike, n: int = 2) -> Mesh:
    """An upright box with n x n vertices on each side."""
    vertices, faces = _cube(n)
    return Mesh.of(vertices * np.asarray(size) + np.asarray(centre), faces, colour)


def lathe(radii: ArrayLike, heights: ArrayLike, colour: ArrayLike, label: int = 0, n: int = 24) -> Mesh:
    """The solid made by turning a profile about y. The profile climbs the outside."""
    radius, height = np.reshape(radii, (-1, 1)), np.reshape(heights, (-1, 1))
    angles = np.arange(n) * (2 * np.pi / n)
    vertices = np.stack(
        np.broadcast_arrays(radius * np.sin(angles), height, radius * np.cos(angles)), axis=-1
    )
    return Mesh.of(vertices.reshape(-1, 3), _grid_faces(len(radius), n, True), colour, label)


def ellipsoid(radii: ArrayLike, centre: ArrayLike, colour: ArrayLike) -> Mesh:
    angles = np.linspace(0, np.pi, 16)
    return lathe(np.sin(angles), -np.cos(angles), colour).moved(np.eye(3) * np.asarray(radii), centre)


def tube(start: ArrayLike, end: ArrayLike, radii: ArrayLike, colour: ArrayLike, label: int = 0) -> Mesh:
    """A closed tube, with a ring of vertices for each of the evenly spaced radii."""
    along, rings = np.subtract(end, start), np.asarray(radii, float)
    heights = np.linspace(0, np.linalg.norm(along), len(rings))
    profile = np.concatenate([[0], rings, [0]]), np.concatenate([[0], heights, heights[-1:]])
    return lathe(*profile, colour, label).moved(aim(along), start)
