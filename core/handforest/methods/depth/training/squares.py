"""What the guide learns from: squares round true hands, and round all that the finder takes for one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from handforest.data.labels import Part, is_hand
from handforest.methods.depth.guide import DIGIT, FOREARM, HAND, N_MAPS, THUMB, Guide, Look, picture
from handforest.methods.depth.sampling import Readings
from handforest.methods.depth.seeds import Seed, apart
from handforest.methods.depth.square import RegionOptions, square
from handforest.methods.depth.training.labelled import Labelled
from handforest.support.progress import Progress

OTHER_HAND = 6  # a label beyond the parts
_LEAST_AREA = 700  # square millimetres of a hand that must be in view
_OWN = 140  # millimetres from a seed within which the middle of a hand is its own
_TEMPTED = -2.5  # log odds
_DOUBTFUL = 200  # and beyond which it is surely not
_TALLIES = np.eye(256, 8, dtype=np.uint8).view(np.uint64).ravel()  # each label as a 1 in its own byte
_MAPS = np.zeros((256, N_MAPS), np.uint8)  # what the guide should give for each label
_MAPS[[1, 2, 3, 5], HAND] = _MAPS[1:3, DIGIT] = _MAPS[4, FOREARM] = _MAPS[1, THUMB] = 255


class Place(NamedTuple):
    frame: Labelled
    seed: Seed
    hands: dict[int, Seed]  # the middle of each true hand, by its owner


def places_in(frame: Labelled, seeds: Sequence[Seed], options: RegionOptions) -> list[Place]:
    """The finder's `seeds`, and twice the middle of each hand, where a second look goes."""
    (readings, labels, owners, _), hands = frame.packed(), {}
    for owner in range(1, int(owners.max()) + 1):
        mask = ((owners == owner) & is_hand(labels, forearm=False) & (readings.millimetres > 0)).view(
            np.uint8
        )
        moments, depth = cv2.moments(mask), cv2.mean(readings.millimetres, mask)[0]
        if moments["m00"] * depth**2 > _LEAST_AREA * readings.fx * readings.fy:
            seed = Seed(moments["m10"] / moments["m00"], moments["m01"] / moments["m00"], depth, 0.0, 0.0)
            grid = square(readings, seed, options)
            maps = _MAPS[grid.labels(labels) * (grid.labels(owners) == owner)]
            hands[owner] = Look.of(seed, grid, maps, 0, 0, options.pitch).centred
    return [Place(frame, seed, hands) for seed in (*seeds, *hands.values(), *hands.values())]


def jittered(
    readings: Readings, seed: Seed, spread: float, rng: np.random.Generator
) -> tuple[Readings, Seed]:
    """Moved by about `spread` millimetres, and turned and scaled a little."""
    x, y = rng.normal(0, spread, 2) / seed.millimetres * (readings.fx, readings.fy)
    depth, angle = rng.normal((seed.millimetres, seed.angle), (spread, spread / 50))
    zoom = 1.08 ** rng.uniform(-1, 1)
    readings = readings._replace(fx=readings.fx * zoom, fy=readings.fy * zoom)
    return readings, seed._replace(x=seed.x + x, y=seed.y + y, millimetres=max(depth, 50), angle=angle)


def own_hand(readings: Readings, seed: Seed, hands: dict[int, Seed]) -> tuple[int, float]:
    """The owner of the hand that a square is of, or 0; and 1 if there is one, 0 if not, or NaN for doubt."""
    distances = [(apart(seed, hand, readings), owner) for owner, hand in hands.items()]
    distance, owner = min(distances, default=(math.inf, 0))
    return owner * (
        distance < _DOUBTFUL
    ), 1.0 if distance < _OWN else math.nan if distance < _DOUBTFUL else 0.0


class Squares(NamedTuple):
    places: list[Place]
    options: RegionOptions

    def with_mistakes(self, guide: Guide, progress: Progress) -> "Squares":
        """With more of each thing that the guide half believes, as it would frame it for a second look."""
        false = [each for each in self.places if own_hand(each.frame.readings, each.seed, each.hands)[1] == 0]
        more = []
        for done, place in enumerate(false, 1):
            progress("Finding the guide's mistakes", done, len(false))
            if (look := guide.look(place.frame.readings, place.seed)).odds > _TEMPTED:
                more += [place, place._replace(seed=look.centred)] * 3
        return self._replace(places=self.places + more)

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The guide's input; each 2x2 block's count of each label; whether it has a hand, a right one."""
        frame, seed, hands = self.places[rng.integers(len(self.places))]
        readings, seed = jittered(frame.readings, seed, 7 if rng.random() < 0.6 else 20, rng)
        grid, (owner, presence) = square(readings, seed, self.options), own_hand(readings, seed, hands)
        millimetres, labels = grid.millimetres, grid.labels(frame.labels)
        is_other = is_hand(labels) & ((grid.labels(frame.owners) != owner) | (owner == 0))
        labels[is_other] = OTHER_HAND * (labels[is_other] != int(Part.FOREARM))
        side = {"left": 0.0, "right": 1.0, None: math.nan}[frame.sides[owner - 1] if owner else None]
        if rng.random() < 0.5:
            millimetres, labels, side = millimetres[:, ::-1].copy(), labels[:, ::-1], 1 - side
        pixels = picture(millimetres, seed.millimetres, 1000 * self.options.band)
        rows = _TALLIES.take(labels[::2]) + _TALLIES.take(labels[1::2])
        counts = (rows[:, ::2] + rows[:, 1::2]).view(np.uint8).reshape(len(rows), -1, 8)
        return pixels, counts, np.array([presence, side], np.float32)
