"""A dressed person. The origin is between the shoulders, and the right arm is on the side of -x."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from handforest.synthetic.geometry import X, Y, Z, aim, turn, unit
from handforest.synthetic.hand import FOREARM_LENGTH, build_hand
from handforest.synthetic.mesh import LEFT_MARK, SLEEVE, Mesh, ellipsoid, tube
from handforest.synthetic.poses import Pose
from handforest.synthetic.sculpt import Cone, sculpt

RIGHT, LEFT = -1, 1  # each arm's side in x
EYES = np.array([0, 0.215, 0.09])
_UPPER_ARM_LENGTH = 0.3
_N_BUILDS = 48
_SKIN_TONES = np.array([(0.93, 0.74, 0.64), (0.84, 0.62, 0.48), (0.62, 0.42, 0.3), (0.34, 0.22, 0.16)])


class Arm(NamedTuple):
    """Where an arm is, and what its hand does."""

    side: int
    elbow: np.ndarray  # (3,)
    wrist: np.ndarray  # (3,)
    palm: np.ndarray  # (3, 3) rotation: y along the fingers, z out of the back of the hand
    pose: Pose


@dataclass(frozen=True)
class Person:
    build: int = 0
    size: float = 1.0  # of the hands and forearms
    skin: tuple[float, ...] = (0.79, 0.6, 0.5)
    hair: tuple[float, ...] = (0.2, 0.13, 0.09)
    shirt: tuple[float, ...] = (0.16, 0.3, 0.46)
    cuff: float | None = 0.13  # from the wrist back to the sleeve; None for short sleeves
    slack: float = 0.005  # between arm and sleeve
    cell: float = 3.5  # the detail of the hands, in millimetres

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Person":
        tone = rng.uniform(0, len(_SKIN_TONES) - 1)
        return cls(
            build=int(rng.integers(_N_BUILDS)),
            size=rng.triangular(0.78, 1.0, 1.25),
            skin=tuple(np.interp(tone, range(len(_SKIN_TONES)), channel) for channel in _SKIN_TONES.T),
            hair=tuple(rng.uniform(0.1, 0.8) ** 2 * np.array([1, 0.75, 0.5])),
            shirt=tuple(rng.uniform(0.05, 0.9, 3)),
            cuff=None if rng.random() < 0.55 else 0.005 + 0.18 * rng.random() ** 2,
            slack=rng.uniform(0.003, 0.016),
        )

    def shoulder(self, side: int) -> np.ndarray:
        return np.array([side * 0.175, -0.03, 0])

    def reach(self, side: int, target: np.ndarray, lift: float = 20) -> tuple[np.ndarray, np.ndarray]:
        """The elbow and wrist of an arm that reaches for `target`, its elbow swung outwards by `lift`."""
        shoulder, upper, lower = self.shoulder(side), _UPPER_ARM_LENGTH, FOREARM_LENGTH * self.size
        along = unit(target - shoulder)
        span = np.clip(np.linalg.norm(target - shoulder), 0.16, upper + lower - 0.002)
        foot = (span**2 + upper**2 - lower**2) / (2 * span)
        outwards = turn(along, side * lift) @ aim(along, (0.1 * side, -1, -0.3))[:, 2]
        return shoulder + foot * along + np.sqrt(upper**2 - foot**2) * outwards, shoulder + span * along

    def trunk(self, rng: np.random.Generator) -> list[Mesh]:
        """The torso and legs."""
        meshes = [_torso(self.build).tinted(self.shirt)]
        seated, trousers = rng.random() < 0.4, rng.uniform(0.05, 0.5, 3)
        for side in (RIGHT, LEFT):
            hip = np.array([side * 0.085, -0.54, 0])
            knee = hip + 0.44 * unit((side * rng.uniform(0, 0.3), *((-0.1, 1) if seated else (-1, 0))))
            meshes += [
                tube(hip, knee, np.linspace(0.088, 0.06, 12), trousers).crumpled(0.004, 0.08, rng),
                ellipsoid(0.061, knee, trousers),
                tube(knee, knee - 0.45 * Y, (0.06, 0.06, 0.045), trousers),
                ellipsoid((0.048, 0.04, 0.135), knee - 0.48 * Y + 0.07 * Z, trousers / 2),
            ]
        return meshes

    def head(self, yaw: float = 0, nod: float = 0, cell: float = 7) -> Mesh:
        """`cell` is the detail, in millimetres."""
        mesh, shares = _head(cell)
        palette = np.array(
            [self.skin, self.hair, np.multiply(self.skin, (0.75, 0.52, 0.52)), (0.1, 0.08, 0.08)]
        )
        mesh = mesh._replace(colours=(shares @ palette).astype(np.float32))
        return mesh.moved(turn(Y, yaw) @ turn(X, nod), (0, 0.065, 0))

    def limb(self, arm: Arm, rng: np.random.Generator) -> tuple[list[Mesh], np.ndarray]:
        """The meshes of an arm, hand first, and its (5, 4, 3) joints. `rng` folds the sleeve."""
        hand = build_hand(self.build, self.cell)
        placing = arm.palm * (-arm.side, 1, 1)  # a left hand is a mirrored right one
        along = unit(arm.wrist - arm.elbow)
        bent = placing.T @ along
        hinge = np.array([bent[2], 0, -bent[0]])
        mesh, joints = hand.posed(arm.pose, turn(hinge, np.degrees(np.arccos(np.clip(bent[1], -1, 1)))))
        meshes = [mesh.tinted(self.skin).moved(placing * self.size, arm.wrist)]

        def sleeve(start: np.ndarray, end: np.ndarray, radii: np.ndarray, label: int = 0) -> Mesh:
            straight = tube((0, 0, 0), np.linalg.norm(end - start) * Y, radii + self.slack, self.shirt, label)
            folded = straight.crumpled(0.4 * self.slack, (0.09, 0.04, 0.09), rng)
            return folded.moved(aim(end - start, X), start)

        shoulder, girth = self.shoulder(arm.side), hand.girth * self.size
        upper = np.linspace(0.05, 0.039 * girth, 24)
        if self.cuff is None:
            meshes.append(tube(shoulder, arm.elbow, upper - 0.003, self.skin))
            meshes.append(sleeve(shoulder, (shoulder + arm.elbow) / 2, upper[:12]))
        else:
            back = np.linspace(self.cuff / self.size, FOREARM_LENGTH, 24)
            lower = girth * np.interp(back, (0, 0.17, FOREARM_LENGTH), (0.029, 0.044, 0.042))
            meshes.append(sleeve(shoulder, arm.elbow, upper))
            meshes.append(sleeve(arm.wrist - self.cuff * along, arm.elbow, lower, SLEEVE))
            meshes.append(ellipsoid(lower[-1] + self.slack, arm.elbow, self.shirt))
        if arm.side == LEFT:
            meshes = [
                mesh._replace(labels=mesh.labels + LEFT_MARK * (mesh.labels > 0).view(np.uint8))
                for mesh in meshes
            ]
        return meshes, joints @ placing.T * self.size + arm.wrist


@cache
def _torso(build: int) -> Mesh:
    rng = np.random.default_rng(build)
    chest, waist = rng.uniform((0.085, 0.08), (0.115, 0.125)) if build else (0.1, 0.092)
    cones = [Cone((0, 0.03, -0.015), (0, -0.1, 0), 0.052, 0.08, 0.02)]
    for side in (RIGHT, LEFT):
        middle = (side * 0.05, -0.38, 0)
        cones += [
            Cone((side * 0.06, -0.12, 0.005), middle, chest, waist, 0.04),
            Cone(middle, (side * 0.065, -0.52, 0), waist, 0.1, 0.02),
            Cone((0, 0.005, -0.02), (side * 0.17, -0.03, 0), 0.048, 0.054, 0.04),
        ]
    surface = sculpt(cones, 0.013)
    folds = rng.uniform(0.002, 0.009) if build else 0.002
    return Mesh.of(surface.vertices, surface.faces, 1).crumpled(folds, rng.uniform(0.06, 0.25, 3), rng)


@cache
def _head(cell: float) -> tuple[Mesh, np.ndarray]:
    """The head on its neck, and each vertex's (V, 4) shares of skin, hair, lip and eye. In millimetres."""
    skin, hair, lip, eye = range(4)
    cones = [
        (skin, Cone((0, 140, -12), (0, 140, 16), 70, 68, 10)),
        (skin, Cone((0, 112, 18), (0, 76, 32), 66, 50, 14)),
        (skin, Cone((0, -45, -14), (0, 70, -4), 47, 45, 14)),
        (skin, Cone((0, 124, 80), (0, 102, 90), 5, 8, 12)),
        (hair, Cone((0, 150, -24), (0, 166, 12), 76, 66, 3)),
        (hair, Cone((-36, 182, 46), (14, 196, 44), 26, 30, 16)),
    ]
    for side in (RIGHT, LEFT):
        cones += [
            (skin, Cone((side * 70, 124, 2), (side * 65, 100, 8), 11, 8, 5)),
            (lip, Cone((0, 70, 81), (side * 13, 72, 79.5), 3.5, 3, 1)),
            (lip, Cone((side * 13, 72, 79.5), (side * 24, 79, 77), 3, 2.5, 1)),
            (eye, Cone((side * 28, 123, 76), (side * 28, 126, 76), 6, 6, 1)),
            (hair, Cone((side * 19, 146, 81), (side * 40, 145, 71), 3, 3, 1)),
        ]
    materials, shapes = zip(*cones, strict=True)
    surface = sculpt(list(shapes), cell)
    shares = surface.shares(0.6) @ np.eye(4)[list(materials)]
    return Mesh.of(surface.vertices / 1000, surface.faces, 1), shares


def palm_facing(along: np.ndarray, back: np.ndarray, limit: float = 70) -> np.ndarray:
    """The palm whose back faces `back`, as far as a wrist on a forearm that points `along` can bend."""
    straight = aim(along, back)
    bend = np.degrees(np.arcsin(np.clip(unit(along) @ unit(back), -1, 1)))
    return straight @ turn(X, -np.clip(bend, -limit, limit))


def bend_wrist(palm: np.ndarray, flexion: float, deviation: float) -> np.ndarray:
    return palm @ turn(X, -flexion) @ turn(Z, deviation)
