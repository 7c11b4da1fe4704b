"""Random scenes: a person seen through their own eyes, from the front or across a table, or an empty room."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from handforest.data.frames import Depth
from handforest.data.labels import Part
from handforest.synthetic import props
from handforest.synthetic.body import EYES, LEFT, RIGHT, Arm, Person, bend_wrist, palm_facing
from handforest.synthetic.canvas import Camera, Canvas, Light
from handforest.synthetic.geometry import X, Y, aim, bearing, turn, unit
from handforest.synthetic.mesh import LEFT_MARK, Mesh
from handforest.synthetic.poses import grasp, random_pose
from handforest.synthetic.sensor import DepthSensor, photograph

# Each kind of view, with its share. A portrait shows a head and chest, and seldom a hand.
VIEWS = {"first-person": 0.3, "facing": 0.23, "table": 0.27, "portrait": 0.04, "empty": 0.16}
_FLOOR = -1.2  # below the shoulders


class Scene(NamedTuple):
    meshes: list[Mesh]
    camera: Camera
    distance: float  # from the camera to what it looks at


def depth_example(
    seed: int | tuple[int, ...], size: tuple[int, int] = (320, 240), focal: float | None = None
) -> tuple[Depth, np.ndarray]:
    """A random scene through a random depth sensor, and its labels. `focal` is in widths of the picture."""
    depth, marks = marked_depth(seed, size, focal)
    return depth, marks % LEFT_MARK


def marked_depth(
    seed: int | tuple[int, ...], size: tuple[int, int] = (320, 240), focal: float | None = None
) -> tuple[Depth, np.ndarray]:
    """As `depth_example`, with `LEFT_MARK` added to the labels of the left arm."""
    rng = np.random.default_rng(seed)
    scene, sensor = random_scene(rng, focal), DepthSensor.random(rng)
    sensor = replace(sensor, range=max(sensor.range, 2.2 * scene.distance))
    return sensor.capture_marks(Canvas.blank(scene.camera, size).draw(scene.meshes), rng)


def colour_example(
    seed: int | tuple[int, ...], size: tuple[int, int] = (640, 480)
) -> tuple[np.ndarray, np.ndarray]:
    """A random scene in a random light, and its labels."""
    rng = np.random.default_rng(seed)
    scene = random_scene(rng, farthest=0.9)
    canvas = Canvas.blank(scene.camera, size, Light.random(rng)).draw(scene.meshes)
    return photograph(canvas, rng), canvas.labels()


def random_scene(rng: np.random.Generator, focal: float | None = None, farthest: float = 1.5) -> Scene:
    """The camera aims near one hand, from up to `farthest` away. The other rests, works or joins it."""
    view = str(rng.choice(list(VIEWS), p=list(VIEWS.values())))
    focal = focal or rng.uniform(0.5, 1.0)
    distance = 0.2 + (farthest - 0.2) * rng.beta(1.7, 2.6)
    if view == "empty":
        return _empty_scene(distance, focal, rng)

    person, side = Person.random(rng), int(rng.choice((RIGHT, LEFT)))
    at_table = view == "table" or (view == "first-person" and rng.random() < 0.55)
    elbow, wrist = _reach(person, side, "table" if at_table else view, rng)
    target = wrist + 0.08 * unit(wrist - elbow)
    if view == "portrait":
        target = EYES - rng.uniform(0, 0.3) * Y
    if view == "first-person":
        position = EYES + rng.uniform((-0.1, -0.08 if at_table else -0.3, -0.08), (0.1, 0.1, 0.12))
        position = target + unit(position - target) * max(np.linalg.norm(position - target), 0.22)
    elif view != "table":
        position = target + distance * bearing(rng.normal(0, 25), rng.normal(0, 17))
    else:
        position = target + max(distance, 0.4) * bearing(rng.uniform(-130, 130), rng.uniform(15, 80))

    arms = [_arm(side, elbow, wrist, position, at_table, rng)]
    other = "portrait" if rng.random() < 0.5 else "table" if at_table else view
    joints = _reach(person, -side, other, rng)
    if other != "portrait" and rng.random() < 0.4:  # the hands touch or cross, or nearly
        beside = rng.normal((-0.13 * side, 0, 0), (0.05, 0.025 if at_table else 0.04, 0.04))
        joints = person.reach(-side, wrist + beside, rng.triangular(-5, 15, 100))
    arms.append(_arm(-side, *joints, position, other == "table", rng))
    meshes, lowest = person.trunk(rng), 0.0
    for arm, busy in zip(arms, (True, other != "portrait"), strict=True):
        holds = rng.random() < (0.55 if at_table else 0.18)
        limb, digits = person.limb(arm._replace(pose=grasp(rng)) if holds else arm, rng)
        held = [props.held_thing(digits[:, 3], arm.wrist, rng)] if holds else []
        meshes += limb + held
        if busy:
            hand = limb[0].vertices[limb[0].labels % LEFT_MARK != Part.FOREARM]
            lowest = min(lowest, hand[:, 1].min(), *(mesh.vertices[:, 1].min() for mesh in held))
    if view != "first-person":
        meshes.append(person.head(rng.normal(0, 25), rng.normal(5, 12)))
    if at_table or rng.random() < (0.6 if view == "first-person" else 0.25):
        gap = rng.choice((0, rng.uniform(0, 0.15))) if at_table else rng.uniform(0.02, 0.3)
        meshes += _table(min(lowest - gap, position[1] - 0.08), rng)
    return _furnished(meshes, position, target, focal, rng)


def _reach(person: Person, side: int, view: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    low, high = {  # of the wrist: outwards, up and ahead
        "first-person": ((-0.05, -0.2, 0.25), (0.3, 0.2, 0.55)),
        "facing": ((-0.1, -0.35, 0.14), (0.5, 0.3, 0.55)),
        "table": ((-0.05, -0.34, 0.25), (0.4, -0.15, 0.6)),
        "portrait": ((0.2, -0.65, -0.05), (0.3, -0.5, 0.2)),
    }[view]
    return person.reach(side, rng.uniform(low, high) * (side, 1, 1), rng.triangular(-5, 15, 100))


def _arm(
    side: int,
    elbow: np.ndarray,
    wrist: np.ndarray,
    camera: np.ndarray,
    at_table: bool,
    rng: np.random.Generator,
) -> Arm:
    along = unit(wrist - elbow)
    if at_table:  # from palm down to palm up
        level = along * (1, rng.random(), 1)
        palm = aim(level, Y) @ turn(
            Y, -side * (rng.normal(5, 12) if rng.random() < 0.4 else rng.triangular(-25, 40, 175))
        )
    elif rng.random() < 0.65:  # shown to the camera
        back = (camera - wrist) * rng.choice((-1, 1))
        palm = palm_facing(along, back, rng.uniform(20, 75)) @ turn(Y, rng.normal(0, 20))
    else:
        palm = aim(along, rng.normal(size=3))
    return Arm(side, elbow, wrist, bend_wrist(palm, rng.normal(0, 16), rng.normal(0, 12)), random_pose(rng))


def _table(level: float, rng: np.random.Generator) -> list[Mesh]:
    width, deep = rng.uniform((0.8, 0.6), (2.0, 1.3))
    centre = np.array([rng.uniform(-0.3, 0.3), level, rng.uniform(0.13, 0.3) + deep / 2])
    top = props.slab((width, 0.04, deep), centre - 0.02 * Y, props.random_colour(rng), rng)
    return [top, *props.clutter(centre, (0.3 * width, 0.45 * deep), int(rng.integers(16)), rng)]


def _empty_scene(distance: float, focal: float, rng: np.random.Generator) -> Scene:
    target, elevation = np.array([0, -0.3, 0.6]), rng.normal(10, 15)
    match rng.integers(6):
        case 0:
            meshes, elevation = _table(target[1], rng), rng.uniform(10, 70)
        case 1:
            meshes = [mesh.moved(turn(Y, rng.uniform(0, 360)), target) for mesh in props.oddment(rng)]
        case 2:
            rotation = turn(Y, rng.uniform(0, 360))
            meshes = [mesh.moved(rotation, target - 0.3 * Y) for mesh in props.chair(rng)]
        case 3:
            meshes = [mesh.moved(np.eye(3), target) for mesh in props.shelves(rng)]
        case _:
            target, distance = np.array([0, _FLOOR + 0.15, 0.6]), distance + 0.3
            meshes, elevation = _floor(target, rng), rng.uniform(0, 60)
    return _furnished(meshes, target + distance * bearing(rng.normal(0, 25), elevation), target, focal, rng)


def _floor(middle: np.ndarray, rng: np.random.Generator) -> list[Mesh]:
    """What stands on a floor: feet, the legs of furniture, and things that were put down."""
    meshes = props.clutter(
        np.array([middle[0], _FLOOR + 0.05, middle[2]]), (0.6, 0.6), int(rng.integers(6)), rng
    )
    for _ in range(rng.integers(1, 5)):
        build = (props.star_base, props.machine, props.heap, props.chair, Person.random(rng).trunk)[
            rng.integers(5)
        ]
        parts, (x, z) = build(rng), middle[::2] + rng.normal(0, 0.35, 2)
        place = x, _FLOOR + 0.05 - min(mesh.vertices[:, 1].min() for mesh in parts), z
        rotation = turn(Y, rng.uniform(0, 360))
        meshes += [mesh.moved(rotation, place) for mesh in parts]
    return meshes


def _furnished(
    meshes: list[Mesh], position: np.ndarray, target: np.ndarray, focal: float, rng: np.random.Generator
) -> Scene:
    """Point a camera roughly at the target, and put a room behind it."""
    distance = float(np.linalg.norm(target - position))
    roll = rng.uniform(0, 360) if rng.random() < 0.12 else rng.normal(0, 10)
    camera = Camera.looking(position, target, focal, roll)
    off_centre = rng.uniform(-1.2, 1.2, 2) if rng.random() < 0.15 else rng.triangular(-1, 0, 1, 2)
    pan, tilt = np.degrees(np.arctan(off_centre * (0.42, 0.3) / focal))
    camera = camera._replace(rotation=camera.rotation @ turn(Y, pan) @ turn(X, tilt))

    facing = aim(Y, (position - target) * (1, 0, 1)) @ turn(Y, rng.normal(0, 20))
    behind = 0.5 + 2.5 * rng.random() ** 2
    room = [
        props.slab((8, 5, 0.1), (0, 0, -behind - 0.4), props.random_colour(rng), rng),
        props.slab((8, 0.1, 8), (0, _FLOOR - target[1], 0), props.random_colour(rng), rng),
    ]
    for _ in range(rng.integers(5)):
        build = (props.oddment, props.oddment, props.oddment, props.chair, props.shelves)[rng.integers(5)]
        nearest = 0.1 if build is props.oddment else 0.45
        place = rng.uniform((-0.9, -0.7, -behind), (0.9, 0.4, -nearest))
        rotation = turn(Y, rng.normal(0, 30))
        room += [mesh.moved(rotation, place) for mesh in build(rng)]
    decoys = []  # hand-sized things with no arm, as when a sensor sees a lamp but not its stand
    for _ in range(rng.poisson(1.0)):
        ray = camera.rotation @ (*rng.uniform(-0.45, 0.45, 2) / focal, 1)
        plain = [props.thing(rng.uniform(0.02, 0.1), rng.uniform(0.05, 0.22), rng)]
        placing = aim(rng.normal(size=3)), position + ray * (distance + rng.uniform(0.1, 0.7))
        decoys += [mesh.moved(*placing) for mesh in (plain if rng.random() < 0.35 else props.oddment(rng))]
    return Scene(meshes + decoys + [mesh.moved(facing, target) for mesh in room], camera, distance)
