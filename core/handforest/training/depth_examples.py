"""Turn labelled depth into examples for the two forests."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from handforest.depth.method import DepthMethod
from handforest.depth.overview import MARGIN, PATCH_SIZE, Overview
from handforest.depth.region import HandRegion
from handforest.depth.sampling import Grid, Readings
from handforest.depth.seeds import Seed
from handforest.forest.grow import ForestRecipe
from handforest.forest.patches import Example
from handforest.forest.route import margin_for
from handforest.labels import Part, is_hand

_UNKNOWN = int(Part.UNKNOWN)


class Labelled(NamedTuple):
    readings: Readings
    labels: np.ndarray  # (H, W) uint8

    def mirrored(self) -> "Labelled":
        return Labelled(
            replace(self.readings, array=cv2.flip(self.readings.array, 1)), cv2.flip(self.labels, 1)
        )


class Sighting(NamedTuple):
    """A seed that the first forest gave, rightly or not."""

    frame: Labelled
    seed: Seed
    found: tuple[Grid, np.ndarray]


def finder_example(frame: Labelled, count: int, near_share: float, rng: np.random.Generator) -> Example:
    """Patches on hands, on forearms, and on whatever else stands out."""
    view = Overview.of(frame.readings)
    labels = np.where(view.surface, view.grid.labels(frame.labels), np.uint8(_UNKNOWN))
    labels[labels == int(Part.THUMB)] = Part.FINGER  # it is too small here to tell apart
    size = view.stack.shape[2] - 2 * MARGIN, view.stack.shape[1] - 2 * MARGIN
    hand, forearm, other = (
        cv2.resize(mask.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        for mask in (is_hand(labels, forearm=False), labels == int(Part.FOREARM), labels == 0)
    )
    patches = np.concatenate(
        [
            _draw(hand, near_share * count, rng),
            _draw(forearm, 0.15 * count, rng),
            _draw(other * (1 + 3 * cv2.dilate(hand, None)), (0.85 - near_share) * count, rng),
        ]
    )
    return Example(view.stack, MARGIN, labels, patches * PATCH_SIZE + PATCH_SIZE // 2)


def sightings(method: DepthMethod, frame: Labelled) -> Iterator[Sighting]:
    seeds, found = method.find(frame.readings)
    return (Sighting(frame, seed, found) for seed in seeds)


def region_example(
    method: DepthMethod,
    sighting: Sighting,
    count: int,
    recipe: ForestRecipe,
    reach: int,
    rng: np.random.Generator,
) -> Example:
    """Patches of the flood fill round a seed that is moved, turned and scaled a little."""
    (readings, labels), seed, found = sighting
    x, y = rng.normal(0, 8, 2) / seed.millimetres * (readings.fx, readings.fy)
    seed = Seed(seed.x + x, seed.y + y, seed.millimetres + rng.normal(0, 8), seed.angle + rng.normal(0, 0.15))
    zoom = 1.08 ** rng.uniform(-1, 1)
    region = method.region(replace(readings, fx=readings.fx * zoom, fy=readings.fy * zoom), seed, found)
    labels = region.grid.labels(labels)
    hand = is_hand(labels, forearm=False).view(np.uint8)
    weights = (region.filled & (labels != _UNKNOWN)) * (0.25 + cv2.dilate(hand, None, iterations=4))
    weights[labels == int(Part.THUMB)] *= 2  # the smallest part
    margin = margin_for(reach)
    stack = region.stack(region.size, recipe.shrink, margin)
    return Example(stack, margin, _extended(labels, region), _draw(weights, count, rng))


def _extended(labels: np.ndarray, region: HandRegion) -> np.ndarray:
    """Give each cell outside the fill the label of the nearest one inside.

    The depth gives the outline exactly, so the forest need not spend its leaves on learning it.
    """
    if not region.filled.any():
        return labels
    outside = (~region.filled).view(np.uint8)
    _, nearest = cv2.distanceTransformWithLabels(outside, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return labels[region.filled][nearest - 1]


def _draw(weights: np.ndarray, count: float, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` distinct (y, x) cells, each with a chance in proportion to its weight."""
    running = np.cumsum(weights, dtype=np.float64)
    n_cells = max(round(count), 1) if running[-1] else 0
    cells = np.unique(
        np.searchsorted(
            running, (np.arange(n_cells) + rng.random(n_cells)) * running[-1] / max(n_cells, 1), "right"
        )
    )
    return np.stack(np.divmod(cells, weights.shape[1]), axis=1)
