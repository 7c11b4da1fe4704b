"""A right hand and forearm: sculpted once for each build, then posed by its 17 bones.

The wrist is at the origin, the fingers point along y, the back faces z and the thumb is on the side of -x.
The tables are in millimetres.
"""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit

from handforest.data.labels import Part
from handforest.synthetic.geometry import X, Y, Z, aim, turn
from handforest.synthetic.mesh import Mesh, normals
from handforest.synthetic.poses import Pose
from handforest.synthetic.sculpt import Cone, sculpt

FOREARM_LENGTH = 0.25
_FOREARM, _PALM, _FIRST_DIGIT_BONE, _N_BONES = 0, 1, 2, 17

# For thumb, index, middle, ring and little finger: the first joint, the three bones, and the radius at each
# joint and at the tip.
_BASES = np.array([(-18, 20, -7), (-26, 87, 0), (-4, 92, 2), (16, 87, 0), (33, 77, -3)], float)
_LENGTHS = np.array([(46, 33, 22), (43, 24, 17), (47, 28, 18), (44, 26, 18), (35, 19, 16)], float)
_RADII = np.array(
    [
        (15.5, 12.0, 10.4, 8.8),
        (11.2, 9.4, 8.2, 7.2),
        (11.2, 9.6, 8.4, 7.4),
        (10.4, 9.0, 7.9, 7.0),
        (9.8, 8.0, 7.1, 6.3),
    ]
)
_SPREAD = (0, 14, 0, -13, -30)  # about z, at rest
_CLOSING = (-30, -15, 0, 14, 29)  # about z, to lie beside the next digit
_AXES = [aim((-0.68, 0.70, -0.2), (-0.62, -0.45, 0.6)), *(turn(Z, angle) for angle in _SPREAD[1:])]
_WEB = 13  # the fingers' label starts this far past the knuckle; the thumb's starts at its own knuckle


class Hand(NamedTuple):
    mesh: Mesh  # at rest; its colours are factors on the skin's
    joints: np.ndarray  # (5, 4, 3): each digit's three joints and its tip
    weights: np.ndarray  # (V, n_bones) float32
    girth: float  # of the forearm, against the average

    def posed(self, pose: Pose, forearm: np.ndarray) -> tuple[Mesh, np.ndarray]:
        """The mesh and its moved `joints`, with the forearm turned by a rotation about the wrist."""
        rotations, offsets = np.tile(np.eye(3), (_N_BONES, 1, 1)), np.zeros((_N_BONES, 3))
        rotations[_FOREARM] = forearm
        joints = np.empty_like(self.joints)
        for digit, (curls, close) in enumerate(zip(pose.curls, pose.closes, strict=True)):
            bends = [turn(_AXES[digit][:, 0], -curl) for curl in curls]
            sideways = turn(Z, close * _CLOSING[digit])
            bends[0] = turn(X if digit else Y, -curls[0]) @ sideways
            rotation, offset = np.eye(3), np.zeros(3)
            for i, (joint, bend) in enumerate(zip(self.joints[digit], bends, strict=False)):
                rotation, offset = rotation @ bend, offset + rotation @ (joint - bend @ joint)
                bone = _FIRST_DIGIT_BONE + 3 * digit + i
                rotations[bone], offsets[bone] = rotation, offset
                joints[digit, i] = rotation @ joint + offset
            joints[digit, 3] = rotation @ self.joints[digit, 3] + offset
        vertices = _skin(self.mesh.vertices, self.weights, rotations, offsets)
        return self.mesh._replace(vertices=vertices), joints


@cache
def build_hand(build: int, cell: float = 3.5) -> Hand:
    """Build 0 is an average hand; other numbers vary its proportions. `cell` is the mesh's detail."""
    rng = np.random.default_rng(build)
    stoutness = rng.triangular(-0.1, 0.06, 0.4) if build else 0.04
    variation = rng.uniform(-1, 1, 4) * (0.05, 0.08, 0.07, 0.12) * bool(build)
    width, reach, flesh, girth = 1 + stoutness * np.array([0.8, -0.3, 0.7, 1.1]) + variation
    steps = np.cumsum(np.pad(_LENGTHS * reach, ((0, 0), (1, 0))), axis=1)
    joints = (_BASES * (width, 0.95, 1))[:, None] + steps[..., None] * np.array(_AXES)[:, None, :, 1]
    bones, cones = zip(*_flesh(joints, _RADII * flesh, width, flesh, girth), strict=True)
    surface = sculpt(list(cones), cell)
    weights = (surface.shares(2.2) @ np.eye(_N_BONES)[list(bones)]).astype(np.float32)

    # The wrist bends over a few centimetres, wherever its cones happen to meet.
    points = surface.vertices
    in_forearm = np.clip((14 - points[:, 1]) / 36, 0, 1)
    weights[:, _PALM] += weights[:, _FOREARM] + 1e-6
    weights[:, _FOREARM] = 0
    weights *= 1 - in_forearm[:, None]
    weights[:, _FOREARM] = in_forearm
    weights[weights < 0.01] = 0
    weights /= weights.sum(axis=1, keepdims=True)

    digit_weights = weights[:, _FIRST_DIGIT_BONE:].reshape(-1, 5, 3).sum(axis=2)
    digits = np.where(digit_weights.max(axis=1) > 0.2, digit_weights.argmax(axis=1), -1)
    colours = _complexion(points, normals(points, surface.faces), joints, digits)
    mesh = Mesh.of(points / 1000, surface.faces, colours, _parts(points, joints, digits))
    return Hand(mesh, joints / 1000, weights, girth)


def _flesh(
    joints: np.ndarray, radii: np.ndarray, width: float, flesh: float, girth: float
) -> list[tuple[int, Cone]]:
    """Each cone with the bone that moves it."""
    cones = []
    for digit in range(5):
        for i, (ends, sizes) in enumerate(zip(pairwise(joints[digit]), pairwise(radii[digit]), strict=True)):
            cones.append((_FIRST_DIGIT_BONE + 3 * digit + i, Cone(*ends, *sizes, 1.5)))
    for digit in range(1, 5):
        knuckle, radius = joints[digit, 0], radii[digit, 0]
        pad = knuckle + _AXES[digit] @ (0, 8, -4)
        cones.append((_FIRST_DIGIT_BONE + 3 * digit, Cone(knuckle - 4 * Z, pad, radius, radius - 1, 5)))
        cones.append((_PALM, Cone((knuckle[0] * 0.5 - 1, 16, 2), knuckle, 13 * flesh, radius, 6)))
    thumb, index = joints[0], joints[1, 0]
    cones += [
        (_PALM, Cone((17 * width, 20, -7), (31 * width, 58, -7), 14 * flesh, 11 * flesh, 8)),  # the heel
        (_PALM, Cone((-6, 22, -10), (-20 * width, 42, -12), 14 * flesh, 13 * flesh, 8)),  # the thumb's ball
        (_FIRST_DIGIT_BONE, Cone(thumb[1] + (5, 0, 0), (thumb[1] + index) / 2 - (0, 8, 0), 8, 6, 9)),
        (_PALM, Cone((-24 * width, 44, 0), index - (7, 18, 2), 11, 8, 9)),  # with the last, the thumb's web
    ]
    for side in (-1, 1):
        wrist, belly = (side * 10 * girth, -14, -1), (side * 9 * girth, -175, 0)
        cones.append((_PALM, Cone(wrist, (side * 12 * width, 24, -1), 16.5 * girth, 15 * flesh, 7)))
        cones.append((_FOREARM, Cone(wrist, belly, 16.5 * girth, 33 * girth, 3)))
        cones.append(
            (_FOREARM, Cone(belly, (side * 5, -1000 * FOREARM_LENGTH, 0), 32 * girth, 33 * girth, 2))
        )
    return cones


def _along(points: np.ndarray, joints: np.ndarray, digit: int, joint: int) -> np.ndarray:
    """How far each point lies past a joint, along its digit."""
    return (points - joints[digit, joint]) @ _AXES[digit][:, 1]


def _parts(points: np.ndarray, joints: np.ndarray, digits: np.ndarray) -> np.ndarray:
    parts = np.where(points[:, 1] < 0, Part.FOREARM, Part.PALM)
    parts[(digits == 0) & (_along(points, joints, 0, 1) > -2)] = Part.THUMB
    for digit in range(1, 5):
        parts[(digits == digit) & (_along(points, joints, digit, 0) > _WEB)] = Part.FINGER
    return parts


def _complexion(
    points: np.ndarray, outward: np.ndarray, joints: np.ndarray, digits: np.ndarray
) -> np.ndarray:
    """(V, 3) factors on the skin's colour: a paler palm, creases, warm fingertips and nails."""

    def paint(amount: np.ndarray, factors: tuple[float, float, float]) -> None:
        colours[:] *= 1 + np.clip(amount, 0, 1)[:, None] * (np.array(factors) - 1)

    colours = np.ones_like(points)
    palm_side = np.clip(-2 * outward[:, 2], 0, 1)
    paint(palm_side * np.clip(points[:, 1] / 15, 0, 1), (1.07, 1.03, 1.04))
    x, y = points[:, 0], points[:, 1]
    for distance, extent in (  # the three lines of the palm, and the wrist's
        (np.hypot(x + 36, y - 30) - 35, (y > 8) & (x > -32)),
        (y - 58 + 0.3 * x + 0.002 * x * x, (x < 24) & (x > -36)),
        (y - 72 + 0.32 * x - 0.004 * x * x, x > -16),
        (y - 1, True),
    ):
        paint(np.exp(-((distance / 1.6) ** 2)) * extent * palm_side, (0.9, 0.82, 0.8))
    for digit in range(5):
        own, facing = digits == digit, outward @ _AXES[digit][:, 2]
        for joint, past in ((0, 19), (1, 0), (2, 0))[digit == 0 :]:
            crease = np.exp(-(((_along(points, joints, digit, joint) - past) / 2) ** 2))
            paint(own * crease * np.abs(facing) * ((facing < 0) | (joint > 0)), (0.91, 0.83, 0.81))
        tip = _along(points, joints, digit, 3)
        paint(own * (tip + 30) / 30, (1.0, 0.93, 0.92))
        paint(own * np.clip((tip + 8) / 2, 0, 1) * np.clip((facing - 0.55) * 8, 0, 1), (1.1, 1.16, 1.26))
    return colours


@njit(nogil=True, cache=True, fastmath=True)
def _skin(points: np.ndarray, weights: np.ndarray, rotations: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Linear blend skinning: each point goes to the weighted mean of where its bones would take it."""
    out = np.zeros_like(points)
    for i in range(len(points)):
        for bone in range(_N_BONES):
            if weights[i, bone] > 0:
                for axis in range(3):
                    moved = offsets[bone, axis]
                    for j in range(3):
                        moved += rotations[bone, axis, j] * points[i, j]
                    out[i, axis] += weights[i, bone] * moved
    return out
