"""One arm against nothing, with its exact side and landmarks, to lay over real rooms."""

from typing import NamedTuple

import numpy as np

from handforest.data.labels import Side
from handforest.synthetic import props
from handforest.synthetic.body import LEFT, RIGHT, Arm, Person, bend_wrist
from handforest.synthetic.canvas import Camera, Canvas, Light
from handforest.synthetic.geometry import Y, aim, turn, unit
from handforest.synthetic.poses import grasp, random_pose


class Limb(NamedTuple):
    canvas: Canvas  # its `nearness` is above 0 on the arm, its sleeve and what it holds
    side: Side
    landmarks: np.ndarray  # (21, 2) float32 pixels


def random_limb(rng: np.random.Generator, size: tuple[int, int], person: Person | None = None) -> Limb:
    """The hand is in the middle, about half as long as the picture is high, and seen from any side."""
    person, side = person or Person.random(rng), int(rng.choice((RIGHT, LEFT)))
    elbow, wrist = person.reach(side, rng.uniform((0, -0.3, 0.3), (0.4, 0.2, 0.55)) * (side, 1, 1))
    along, holds = unit(wrist - elbow), rng.random() < 0.25
    palm = bend_wrist(aim(along, Y) @ turn(Y, rng.uniform(-90, 90)), rng.normal(0, 18), rng.normal(0, 12))
    meshes, joints = person.limb(Arm(side, elbow, wrist, palm, (grasp if holds else random_pose)(rng)), rng)
    if holds:
        meshes.append(props.held_thing(joints[:, 3], wrist, rng))

    target = joints[:, :2].mean(axis=(0, 1))
    facing = palm[:, 2] * rng.choice((-1, 1), p=(0.35, 0.65))
    distance = rng.uniform(0.3, 0.9)
    position = target + distance * unit(facing + rng.normal(0, 0.65, 3))
    camera = Camera.looking(position, target, 2.7 * distance * size[1] / size[0], rng.uniform(0, 360))
    canvas = Canvas.blank(camera, size, Light.random(rng)).draw(meshes)
    landmarks = canvas.project(np.vstack([wrist, joints.reshape(-1, 3)])).astype(np.float32)
    return Limb(canvas, "right" if side == RIGHT else "left", landmarks)
