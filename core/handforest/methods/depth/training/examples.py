"""Turn labelled depth into examples for the two forests."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from handforest.data.labels import Part, is_hand
from handforest.features.resample import resize_labels
from handforest.forest.patches import Example, draw_weighted
from handforest.forest.route import margin_for
from handforest.forest.trees import Forest
from handforest.methods.depth.following import guided_hands
from handforest.methods.depth.guide import HAND
from handforest.methods.depth.method import DepthMethod
from handforest.methods.depth.overview import MARGIN, PATCH_SIZE, Overview
from handforest.methods.depth.region import NEIGHBOURS, GuidedRegion, HandRegion, SeededRegion
from handforest.methods.depth.seeds import Evidence, Seed
from handforest.methods.depth.training.labelled import Labelled
from handforest.methods.depth.training.squares import jittered

_UNKNOWN = int(Part.UNKNOWN)


class Seen(NamedTuple):
    """A seed that the first forest gave, rightly or not; or the middle of what the guide took for a hand."""

    frame: Labelled
    seed: Seed
    found: Evidence | None


def finder_example(
    frame: Labelled, count: float, rng: np.random.Generator, near_share: float, scouts: Forest | None = None
) -> Example:
    """Patches on hands, on forearms, and on whatever else stands out: above all what fools the `scouts`."""
    frame = frame.packed()
    view = Overview.of(frame.readings)
    labels = np.where(view.surface, resize_labels(frame.labels, view.surface.shape[::-1]), np.uint8(_UNKNOWN))
    labels[labels == int(Part.THUMB)] = Part.FINGER  # it is too small here to tell apart
    rows, columns = (side // PATCH_SIZE for side in labels.shape)

    def share(values: np.ndarray) -> np.ndarray:
        return cv2.resize(values.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)

    hand, other = share(is_hand(labels, forearm=False)), share(labels == 0)
    other *= 1 + 3 * cv2.dilate(hand, NEIGHBOURS) + (share(view.label(scouts)[0]) / 25 if scouts else 0)
    ys, xs = np.concatenate(
        [
            _draw(hand, near_share * count, rng),
            _draw(share(labels == int(Part.FOREARM)), 0.15 * count, rng),
            _draw(other, (0.85 - near_share) * count, rng),
        ]
    ).T

    # No probe reads past its own patch, so the chosen ones are laid in a row and the rest are dropped.
    stack = np.zeros((len(view.stack), 1 + 2 * MARGIN, len(ys) + 2 * MARGIN), np.uint8)
    stack[:, MARGIN, MARGIN:-MARGIN] = view.stack[:, ys + MARGIN, xs + MARGIN]
    patches = labels.reshape(rows, PATCH_SIZE, columns, PATCH_SIZE)[ys, :, xs]
    known = patches != _UNKNOWN  # the rest of a patch is masked when the forest runs, so it is kept plain
    patches = np.where(known, patches, (patches * known).max(axis=(1, 2), keepdims=True, initial=0))
    centres = np.outer(np.arange(len(ys)), (0, PATCH_SIZE)) + PATCH_SIZE // 2
    return Example(stack, MARGIN, patches.swapaxes(0, 1).reshape(PATCH_SIZE, -1), centres)


def sightings(method: DepthMethod, frame: Labelled) -> list[Seen]:
    readings = frame.packed().readings
    seeds, found = method.find(readings)
    if method.guide:
        return [Seen(frame, look.centred, None) for look in guided_hands(method.guide, readings, seeds, 0)]
    return [Seen(frame, seed, found) for seed in seeds]


def region_example(
    seen: Seen, count: float, rng: np.random.Generator, method: DepthMethod, reach: int
) -> Example:
    """Patches of the flood fill round a seed that is moved, turned and scaled a little."""
    readings, labels, owners, _ = seen.frame.packed()
    readings, seed = jittered(readings, seen.seed, 8, rng)
    if method.guide:
        look = method.guide.look(readings, seed)
        region: HandRegion = GuidedRegion(readings, look, method.options)
        labels, owners = region.grid.labels(labels), owners.take(region.grid.sources)
        own = np.bincount(owners.ravel(), (look.maps[..., HAND] * (owners > 0)).ravel()).argmax()
        labels *= (owners == own) | (owners == 0) | (labels == _UNKNOWN)
    else:
        assert seen.found
        region = SeededRegion(readings, seed, seen.found, method.options, method.check)
        labels = region.grid.labels(labels)
    hand = is_hand(labels, forearm=False).view(np.uint8)
    weights = (region.filled & (labels != _UNKNOWN)) * (0.25 + cv2.dilate(hand, NEIGHBOURS, iterations=4))
    weights[labels == int(Part.THUMB)] *= 2  # the smallest part
    count *= 1 if hand.any() else 0.4
    margin = margin_for(reach)
    stack = region.stack(region.size, 1, margin)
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
    """A small hand gives no more patches than it has cells."""
    return draw_weighted(weights, min(math.ceil(count), int(np.count_nonzero(weights))), rng)
