"""The demo: someone waves and counts at the camera, then the view is from their own eyes."""

import math
from functools import cached_property

import numpy as np

from handforest.synthetic import props
from handforest.synthetic.body import LEFT, RIGHT, Arm, Person, bend_wrist, palm_facing
from handforest.synthetic.canvas import Camera, Canvas, Light
from handforest.synthetic.geometry import X, Y, Z, turn
from handforest.synthetic.mesh import Mesh, box, ellipsoid, lathe
from handforest.synthetic.poses import Pose, gesture

SHOT_SECONDS = 6.0
SECONDS = 2 * SHOT_SECONDS
_FOCAL = 0.74  # in widths of the picture
_OPEN = gesture("00000", 0.25)
_COUNT = [_OPEN, _OPEN, gesture("90999"), gesture("90099", 0), gesture("80009"), gesture("80000"), _OPEN]
_FLEX = [_OPEN, gesture("11111", 0.6), _OPEN, gesture("44210"), _OPEN, gesture("23333", 0.5), _OPEN]
_WALL, _DESK = (0.76, 0.84, 0.9), (0.42, 0.47, 0.52)


class Animation:
    """Draws any moment of the demo. What stands still is drawn only once."""

    def __init__(self, size: tuple[int, int] = (640, 480)) -> None:
        self._size = size
        self._person = Person(cell=2.6 if size[0] <= 640 else 1.6)

    def draw(self, time: float) -> Canvas:
        shot, phase = divmod(time % SECONDS / SHOT_SECONDS, 1)
        canvas = (self._desk if shot else self._room).copy()
        for side in (RIGHT, LEFT):
            arm = self._working(side, phase) if shot else self._waving(side, phase)
            canvas.draw(self._person.limb(arm, np.random.default_rng(1))[0])
        return canvas

    def _waving(self, side: int, phase: float) -> Arm:
        swing = math.sin(2 * math.pi * phase * (4 if side == RIGHT else 1))
        target = np.array([side * (0.2 + 0.025 * swing), -0.03 + 0.015 * math.cos(2 * math.pi * phase), 0.3])
        elbow, wrist = self._person.reach(side, target, 12)
        palm = bend_wrist(palm_facing(wrist - elbow, -Z), 0, -side * 11 * swing)
        return Arm(side, elbow, wrist, palm, _between(_FLEX if side == RIGHT else _COUNT, phase))

    def _working(self, side: int, phase: float) -> Arm:
        angle = 2 * math.pi * phase
        target = np.array(
            [side * (0.165 + 0.02 * math.sin(angle)), -0.15 + 0.03 * math.sin(angle + side), 0.4]
        )
        elbow, wrist = self._person.reach(side, target, 25)
        roll = 165 * math.sin(angle / 2) ** 4 if side == LEFT else 15 * math.sin(2 * angle)
        palm = palm_facing(wrist - elbow, Y - 0.6 * Z, 20) @ turn(Y, side * roll)
        return Arm(side, elbow, wrist, palm, _between(_FLEX if side == LEFT else _COUNT, phase))

    @cached_property
    def _room(self) -> Canvas:
        rng = np.random.default_rng(3)
        meshes = [
            box((5, 4, 0.1), (0, 0, -0.9), _WALL),
            box((0.5, 0.62, 0.02), (0.72, 0.36, -0.84), (0.2, 0.22, 0.25)),
            box((0.45, 0.57, 0.02), (0.72, 0.36, -0.835), (0.93, 0.93, 0.9)),
            ellipsoid((0.14, 0.14, 0.004), (0.72, 0.4, -0.825), (0.25, 0.55, 0.6)),
            box((0.8, 0.03, 0.22), (-0.8, 0.2, -0.74), (0.95, 0.95, 0.95)),
            *_books(np.array([-1.1, 0.215, -0.74]), 9, rng),
            *(
                mesh.moved(np.eye(3), (-0.58, 0.215, -0.72))
                for mesh in props.plant(0.3, (0.2, 0.48, 0.28), rng)
            ),
            *self._person.trunk(rng),
            self._person.head(cell=2.5),
        ]
        camera = Camera.looking((0, 0.08, 0.86), (0, 0.045, 0), _FOCAL)
        return Canvas.blank(camera, self._size, Light()).draw(meshes)

    @cached_property
    def _desk(self) -> Canvas:
        rng, level = np.random.default_rng(4), -0.36
        things = [
            (props.cup(0.04, 0.095, (0.2, 0.55, 0.62)), (-0.36, 0.72)),
            (lathe((0.036, 0), (0.07, 0.07), (0.16, 0.1, 0.07)), (-0.36, 0.72)),
            (box((0.19, 0.02, 0.26), (0, 0.01, 0), (0.2, 0.28, 0.42)).moved(turn(Y, 14)), (0.42, 0.62)),
            (box((0.42, 0.012, 0.15), (0, 0.006, 0), (0.78, 0.8, 0.82)), (0, 0.84)),
            *((mesh, (0.3, 0.98)) for mesh in _books(np.zeros(3), 6, rng)),
        ]
        for row, column in np.ndindex(4, 13):
            key = box((0.025, 0.008, 0.025), (0, 0.016, 0), (0.95, 0.95, 0.95))
            things.append((key, (0.031 * (column - 6), 0.79 + 0.033 * row)))
        meshes = [
            props.slab((2.4, 0.04, 1.1), (0, level - 0.02, 0.65), _DESK, rng, 80),
            box((4, 2, 0.1), (0, 0, 1.25), _WALL, 12).tinted(1.45),
            *(mesh.moved(np.eye(3), x * X + level * Y + z * Z) for mesh, (x, z) in things),
        ]
        camera = Camera.looking((0, 0.24, 0.17), (0, -0.17, 0.56), _FOCAL)
        return Canvas.blank(camera, self._size, Light()).draw(meshes)


def _between(poses: list[Pose], phase: float) -> Pose:
    """Ease from each pose to the next, and hold it a moment."""
    step, share = divmod(phase * (len(poses) - 1), 1)
    share = min(share / 0.55, 1)
    return poses[int(step)].towards(poses[int(step) + 1], share * share * (3 - 2 * share))


def _books(corner: np.ndarray, count: int, rng: np.random.Generator) -> list[Mesh]:
    books = []
    for i in range(count):
        height, colour = rng.uniform(0.18, 0.26), rng.uniform((0.15, 0.3, 0.4), (0.5, 0.6, 0.7))
        books.append(box((0.038, height, 0.15), corner + np.array([0.042 * i, height / 2, 0]), colour))
    return books
