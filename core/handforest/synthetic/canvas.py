"""A pinhole camera, and the z-buffer that it draws lit meshes into."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from handforest.data.labels import Part
from handforest.synthetic.geometry import Y, Z, aim, turn, unit
from handforest.synthetic.mesh import LEFT_MARK, SLEEVE, Mesh, normals, transform

_NEAREST = 0.04  # a triangle with a corner nearer than this is not drawn


class Camera(NamedTuple):
    position: np.ndarray  # (3,)
    rotation: np.ndarray  # (3, 3): x to the right of the picture, y down it and z ahead
    focal: float  # in widths of the picture

    @classmethod
    def looking(cls, position: ArrayLike, target: ArrayLike, focal: float, roll: float = 0) -> "Camera":
        ahead = unit(np.subtract(target, position))
        down = aim(ahead, -Y + 1e-3 * Z)[:, 2]
        return cls(np.asarray(position, float), aim(down, ahead) @ turn(Z, roll), focal)


class Light(NamedTuple):
    """One soft lamp, and light from all round."""

    direction: tuple[float, ...] = (-0.45, -0.55, -0.7)  # towards the lamp, in the camera's axes
    lamp: tuple[float, ...] = (0.66, 0.63, 0.58)  # RGB
    ambient: tuple[float, ...] = (0.44, 0.43, 0.45)

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Light":
        tint, direction = rng.uniform(0.92, 1.08, 3), tuple(rng.uniform((-1, -1, -1), (1, 0, -0.4)))
        return cls(direction, tuple(tint * rng.uniform(0.45, 0.75)), tuple(tint * rng.uniform(0.35, 0.55)))


@dataclass(frozen=True)
class Canvas:
    camera: Camera
    light: Light | None  # None draws plain colours, which is all that a depth sensor needs
    nearness: np.ndarray  # (H, W) float32: 1 / depth in metres, or 0 where nothing is drawn
    rgb: np.ndarray  # (H, W, 3) uint8
    marks: np.ndarray  # (H, W) uint8: the meshes' labels

    @classmethod
    def blank(cls, camera: Camera, size: tuple[int, int], light: Light | None = None) -> "Canvas":
        shape = size[::-1]
        rgb = np.full((*shape, 3), 150, np.uint8)
        return cls(camera, light, np.zeros(shape, np.float32), rgb, np.zeros(shape, np.uint8))

    @property
    def focal(self) -> float:
        """In pixels."""
        return self.camera.focal * self.marks.shape[1]

    def copy(self) -> "Canvas":
        return replace(self, nearness=self.nearness.copy(), rgb=self.rgb.copy(), marks=self.marks.copy())

    def draw(self, meshes: Iterable[Mesh]) -> "Canvas":
        inverse = np.ascontiguousarray(self.camera.rotation.T)
        offset = -inverse @ self.camera.position
        for vertices, faces, colours, labels in meshes:
            points = transform(vertices, inverse, offset)
            if self.light is not None:
                light = np.array([unit(self.light.direction), self.light.lamp, self.light.ambient])
                colours = _shade(normals(points, faces), colours, light)
            _rasterise(points, faces, colours, labels, self.focal, self.nearness, self.rgb, self.marks)
        return self

    def project(self, points: np.ndarray) -> np.ndarray:
        """The (N, 2) pixels at which (N, 3) points are drawn."""
        seen = (points - self.camera.position) @ self.camera.rotation
        return seen[:, :2] / seen[:, 2:] * self.focal + (np.array(self.marks.shape[::-1]) - 1) / 2

    def labels(self) -> np.ndarray:
        """(H, W) uint8 parts as a colour camera sees them: a sleeve is background."""
        parts = self.marks % LEFT_MARK
        return np.where(parts == SLEEVE, np.uint8(Part.BACKGROUND), parts)


@njit(nogil=True, cache=True, fastmath=True)
def _shade(outward: np.ndarray, colours: np.ndarray, light: np.ndarray) -> np.ndarray:
    """Diffuse light that wraps a little way round each form, as it does in skin, and a faint sheen."""
    lit = np.empty_like(colours)
    half = light[0] - np.array([0.0, 0.0, 1.0])
    half /= np.sqrt((half * half).sum())
    for i in range(len(colours)):
        x, y, z = outward[i, 0], outward[i, 1], outward[i, 2]
        facing = x * light[0, 0] + y * light[0, 1] + z * light[0, 2]
        sheen = 0.07 * max(x * half[0] + y * half[1] + z * half[2], 0.0) ** 24
        around = 0.8 - 0.15 * y + 0.25 * abs(z)
        for channel, wrap in enumerate((0.42, 0.35, 0.33)):
            diffuse = max(facing + wrap, 0.0) / (1 + wrap) * light[1, channel]
            lit[i, channel] = colours[i, channel] * (diffuse + around * light[2, channel]) + sheen
    return lit


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _rasterise(
    points: np.ndarray,
    faces: np.ndarray,
    colours: np.ndarray,
    labels: np.ndarray,
    focal: float,
    nearness: np.ndarray,
    rgb: np.ndarray,
    marks: np.ndarray,
) -> None:
    height, width = nearness.shape
    near = 1 / np.maximum(points[:, 2], np.float32(1e-6))
    us = points[:, 0] * near * focal + (width - 1) / 2
    vs = points[:, 1] * near * focal + (height - 1) / 2
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        bu, bv, cu, cv = us[b] - us[a], vs[b] - vs[a], us[c] - us[a], vs[c] - vs[a]
        area = bu * cv - bv * cu
        if area > -1e-9 or max(near[a], near[b], near[c]) > 1 / _NEAREST:  # it faces away, or is too near
            continue
        left = max(int(np.ceil(min(us[a], us[b], us[c]))), 0)
        right = min(int(np.floor(max(us[a], us[b], us[c]))), width - 1)
        top = max(int(np.ceil(min(vs[a], vs[b], vs[c]))), 0)
        bottom = min(int(np.floor(max(vs[a], vs[b], vs[c]))), height - 1)
        for v in range(top, bottom + 1):
            for u in range(left, right + 1):
                wb = ((u - us[a]) * cv - (v - vs[a]) * cu) / area
                wc = ((v - vs[a]) * bu - (u - us[a]) * bv) / area
                if min(wb, wc, 1 - wb - wc) < -1e-6:
                    continue
                wa, wb, wc = (1 - wb - wc) * near[a], wb * near[b], wc * near[c]
                total = wa + wb + wc
                if total > nearness[v, u]:
                    nearness[v, u] = total
                    marks[v, u] = labels[a if wa >= max(wb, wc) else b if wb >= wc else c]
                    for channel in range(3):
                        mixed = wa * colours[a, channel] + wb * colours[b, channel] + wc * colours[c, channel]
                        rgb[v, u, channel] = min(max(mixed * (255 / total), 0.0), 255.0)
