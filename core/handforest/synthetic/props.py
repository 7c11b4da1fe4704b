"""Things that are not people: furniture, clutter and objects to hold."""

import numpy as np
from numpy.typing import ArrayLike

from handforest.synthetic.geometry import X, Y, aim, cross, ripple, turn, unit
from handforest.synthetic.mesh import Mesh, box, ellipsoid, lathe, tube


def random_colour(rng: np.random.Generator) -> np.ndarray:
    return rng.uniform(0.15, 0.9) * rng.uniform(0.5, 1.1, 3)


def slab(
    size: ArrayLike, centre: ArrayLike, colour: ArrayLike, rng: np.random.Generator, n: int = 14
) -> Mesh:
    """A table top or wall, with a grain along x."""
    mesh = box(size, centre, colour, n)
    return mesh.tinted(1 + 0.04 * ripple(mesh.vertices, (0.9, 0.3, 0.04), rng)[:, None])


def cup(radius: float, height: float, colour: ArrayLike, flare: float = 1.0) -> Mesh:
    """An open vessel that stands on the origin."""
    rim = radius * flare
    radii = (0, radius, radius, rim, rim - 0.002, rim - 0.005, radius - 0.005, 0)
    return lathe(radii, (0, 0, 0.004, height - 0.002, height, height - 0.002, 0.008, 0.008), colour, n=32)


def thing(radius: float, height: float, rng: np.random.Generator) -> Mesh:
    """A box, can, cup, bottle, ball or lump that stands on the origin."""
    colour, middle = random_colour(rng), (0, height / 2, 0)
    match rng.integers(7):
        case 0 | 1:
            return box((2 * radius, height, radius * rng.uniform(0.6, 3.5)), middle, colour)
        case 2:
            return tube((0, 0, 0), (0, height, 0), (radius,) * 4, colour)
        case 3:
            return cup(radius, height, colour, rng.uniform(1, 1.5))
        case 4:
            radii = np.array([0, 1, 1, 1, 0.4, 0.35, 0]) * radius
            return lathe(radii, np.array([0, 0, 0.1, 0.6, 0.8, 1, 1]) * height, colour)
        case 5:
            return ellipsoid((radius, height / 2, radius), middle, colour)
    return ellipsoid((radius, height / 2, radius), middle, colour).crumpled(0.3 * radius, 2 * radius, rng)


def held_thing(tips: np.ndarray, wrist: np.ndarray, rng: np.random.Generator) -> Mesh:
    """Something that fits between the thumb and the fingers."""
    fingers = tips[1:3].mean(axis=0)
    grip, centre = fingers - tips[0], (fingers + tips[0]) / 2
    radius = max(np.linalg.norm(grip) / 2 - 0.007, 0.006)
    away, across = unit(centre - wrist), cross(grip, unit(centre - wrist))
    match rng.choice(["around", "from above", "by its end", "tool"], p=[0.45, 0.25, 0.22, 0.08]):
        case "around":  # as a bottle or a tin is held
            height, axis = 0.025 + 0.22 * rng.random() ** 2, across * rng.choice((-1, 1))
            start = (
                centre - rng.uniform(-0.3, 0.4) * radius * away - unit(axis) * height * rng.uniform(0.2, 0.8)
            )
            tin = tube((0, 0, 0), (0, height, 0), (radius,) * 4, random_colour(rng))
            return (tin if rng.random() < 0.4 else thing(radius, height, rng)).moved(
                aim(axis, cross(grip, axis)), start
            )
        case "from above":  # as a can is lifted
            height = 0.025 + 0.13 * rng.random() ** 1.5
            return thing(radius, height, rng).moved(aim(-away, across), centre + (height - 0.02) * away)
        case "by its end":  # as a carton, a book or a phone is
            length, width = rng.uniform((0.06, 0.04), (0.26, 0.2))
            middle = (0, length / 2 - rng.uniform(0.015, 0.04), width * rng.uniform(-0.4, 0.4))
            carton = box((2 * radius, length, width), middle, random_colour(rng))
            return carton.moved(aim(cross(across, grip), across) @ turn(X, rng.normal(0, 30)), centre)
    along = unit(away + rng.normal(0, 0.8, 3))
    start, end = centre + np.outer((-rng.uniform(0.02, 0.1), rng.uniform(0.05, 0.2)), along)
    return tube(start, end, (min(radius, rng.uniform(0.004, 0.018)),) * 4, random_colour(rng))


def clutter(centre: np.ndarray, spread: ArrayLike, count: int, rng: np.random.Generator) -> list[Mesh]:
    """Things that stand or lie on the level of `centre`, within (x, z) `spread` of it."""
    meshes = []
    for _ in range(count):
        radius, height = 0.012 + 0.08 * rng.random() ** 1.6, 0.015 + 0.28 * rng.random() ** 1.6
        x, z = rng.uniform(-1, 1, 2) * np.asarray(spread)
        lying = rng.random() < 0.25
        rotation = turn(Y, rng.uniform(0, 360)) @ turn(X, 90 * lying)
        pieces = heap(rng) if rng.random() < 0.1 else [thing(radius, height, rng)]
        meshes += [mesh.moved(rotation, centre + np.array([x, radius * lying, z])) for mesh in pieces]
    return meshes


def shelves(rng: np.random.Generator) -> list[Mesh]:
    """A stocked set of shelves whose front is centred on the origin and faces z."""
    width, gap, deep, board = rng.uniform((0.25, 0.2, 0.2, 0.01), (0.6, 0.4, 0.4, 0.04))
    colour = random_colour(rng)
    meshes = [box((3 * width, 3 * gap, 0.01), (0, 0, -deep), colour, 6)]
    for step in (-1.5, -0.5, 0.5, 1.5):
        meshes.append(box((3 * width, board, deep), (0, step * gap, -deep / 2), colour, 6))
        side = deep * rng.choice((0.1, 1))
        meshes.append(box((board, 3 * gap, side), (step * width, 0, -side / 2), colour, 6))
        meshes += clutter(np.array([0, step * gap, -deep / 2]), (width, deep / 3), 4, rng)
    return meshes


def chair(rng: np.random.Generator) -> list[Mesh]:
    """A chair whose seat is centred on the origin."""
    colour, back = random_colour(rng), rng.uniform(0.08, 0.25)
    meshes = [
        box((0.44, 0.05, 0.44), (0, 0, 0), colour, 4),
        ellipsoid((0.23, back, 0.03), (0, 0.5 - back, -0.22), colour).crumpled(0.005, 0.1, rng),
    ]
    for x in (-0.21, 0.21):
        meshes.append(tube((x, -0.45, -0.21), (x, 0.4, -0.21), (0.014,) * 4, colour))
        meshes.append(tube((x, -0.45, 0.21), (x, 0.2, 0.21), (0.014,) * 4, colour))
        meshes.append(box((0.05, 0.025, 0.4), (x, 0.2, 0.03), colour, 3))
    return meshes


def oddment(rng: np.random.Generator) -> list[Mesh]:
    """Something near the origin that could be taken for a limb: rods, a lamp, a bag, a plant."""
    colour = random_colour(rng)
    match rng.integers(9):
        case 0:
            ends = rng.normal(0, 0.25, (rng.integers(1, 5), 3))
            return [tube((0, 0, 0), end, (rng.uniform(0.004, 0.03),) * 5, colour) for end in ends]
        case 1:
            stem = tube((0, 0, 0), (0, -0.5, 0), (rng.uniform(0.005, 0.02),) * 5, colour)
            return [stem, thing(rng.uniform(0.03, 0.1), rng.uniform(0.05, 0.2), rng)]
        case 2:
            return [ellipsoid(rng.uniform(0.03, 0.22, 3), (0, 0, 0), colour).crumpled(0.02, 0.12, rng)]
        case 3 | 4:
            return machine(rng)
        case 5:
            return star_base(rng)
        case 6 | 7:
            return heap(rng)
    return plant(rng.uniform(0.15, 0.4), colour, rng)


def heap(rng: np.random.Generator) -> list[Mesh]:
    """A lump with knobs and stumps, or a tangle: clothes, a shoe, a toy, tools or cables."""
    colour, size = random_colour(rng), rng.uniform((0.025, 0.02, 0.05), (0.08, 0.06, 0.2))
    meshes = [ellipsoid(size, (0, 0, 0), colour).crumpled(rng.uniform(0, 0.015), 0.08, rng)] * (
        rng.random() < 0.75
    )
    for _ in range(rng.integers(2, 10)):
        start = size * rng.uniform(-1, 1, 3)
        end, radius = start + rng.normal(0, rng.choice((0.02, 0.05)), 3), rng.uniform(0.005, 0.022)
        meshes += [
            tube(start, end, (radius,) * 3, colour),
            ellipsoid(radius * rng.uniform(1, 1.8), end, colour),
        ]
    return meshes


def machine(rng: np.random.Generator) -> list[Mesh]:
    """A jointed arm with a hand-sized end: a lamp, a tap, a clamp, a tool or a toy."""
    colour, joint, along, meshes = random_colour(rng), np.zeros(3), unit(rng.normal(size=3)), []
    for _ in range(rng.integers(1, 4)):
        end, (first, last) = joint + along * rng.uniform(0.1, 0.4), rng.uniform(0.01, 0.055, 2)
        turned = np.repeat(rng.uniform(0.6, 1.3, 5), 2) if rng.random() < 0.5 else 1  # as a table's leg is
        meshes.append(tube(joint, end, np.linspace(first, last, 10) * turned, colour))
        joint, along = end, unit(along + rng.normal(0, 0.7, 3))
    for _ in range(rng.integers(1, 5)):
        head = thing(0.01 + 0.05 * rng.random() ** 1.5, rng.uniform(0.03, 0.14), rng)
        meshes.append(head.moved(aim(rng.normal(size=3)), rng.normal(0, 0.015, 3)))
    return meshes


def star_base(rng: np.random.Generator) -> list[Mesh]:
    """A post on spokes with feet or castors, as under a tripod or an office chair."""
    colour, count = random_colour(rng), int(rng.integers(3, 6))
    reach, rise, radius, foot = rng.uniform((0.15, 0.06, 0.01, 0.015), (0.38, 0.2, 0.035, 0.04))
    meshes = [tube((0, rise, 0), (0, 0.6, 0), (0.025,) * 4, colour)]
    for angle in rng.uniform(0, 360) + np.arange(count) * 360 / count:
        end = turn(Y, angle) @ (reach, 2 * foot, 0)
        meshes.append(tube((0, rise, 0), end, np.linspace(1.3, 0.8, 4) * radius, colour))
        meshes.append(ellipsoid(foot * rng.uniform(0.7, 1.2, 3), end - foot * Y, colour))
    return meshes


def plant(height: float, colour: ArrayLike, rng: np.random.Generator) -> list[Mesh]:
    """Leaves in a pot that stands on the origin."""
    meshes = [cup(0.16 * height, 0.35 * height, (0.86, 0.86, 0.84), 1.3)]
    for _ in range(12):
        length = height * rng.uniform(0.25, 0.45)
        leaf = ellipsoid((0.22 * length, length, 0.004), (0, length, 0), colour).tinted(rng.uniform(0.7, 1.2))
        meshes.append(
            leaf.moved(turn(Y, rng.uniform(0, 360)) @ turn(X, rng.uniform(5, 45)), 0.25 * height * Y)
        )
    return meshes
