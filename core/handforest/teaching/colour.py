"""What teaching any colour model takes: varied copies of the user's frames, and new trees for its forest."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from handforest.data.frames import Frame
from handforest.data.labels import LabelledHand, Part, is_hand
from handforest.datasets.owners import guess_hands, owners_of
from handforest.datasets.samples import Sample
from handforest.features.resample import resize, resize_labels, scale_size
from handforest.forest.grow import ForestRecipe
from handforest.forest.patches import Example, Patches, draw_weighted, gather
from handforest.forest.route import margin_for
from handforest.forest.trees import MAX_VOTES, join
from handforest.model.model import Model
from handforest.pipeline.predict import Stopwatch, label_region
from handforest.pipeline.segmenter import Segmenter
from handforest.results.segmentation import Segmentation
from handforest.support.progress import Progress
from handforest.teaching.strokes import complete_labels
from handforest.threads import thread_map
from handforest.training.augment import Augmentation, Labelled, augment
from handforest.training.trees import draw_frames, grow_forest

_LONG_SIDE = 960  # larger frames are shrunk first: no model sees more detail than this
_N_FRAMES = 64  # varied copies of the user's frames; more only if there are more frames
_VARIATION = Augmentation(rotation=25, zoom=1.35, exposure=1.3, tint=1.04)
_LEAST_MISSED = 0.1  # of the labelled pixels; a smaller piece is no hand of its own
_N_TREES = 4
_PATCHES = 30_000


def varied_frames(model: Model, samples: Sequence[Sample], rng: np.random.Generator) -> list[Labelled]:
    """With the model's own answer wherever the user gave no label."""
    originals = thread_map(partial(_read, Segmenter(model)), samples)
    return [
        augment(frame, _VARIATION, rng) for frame in draw_frames(originals, max(_N_FRAMES, len(samples)), rng)
    ]


def _read(segment: Segmenter, sample: Sample) -> Labelled:
    rgb, labels, owners = Labelled.read(sample)
    size = scale_size((rgb.shape[1], rgb.shape[0]), min(1, _LONG_SIDE / max(labels.shape)))
    rgb, labels, owners = resize(rgb, size), resize_labels(labels, size), resize_labels(owners, size)
    result = segment(rgb)
    labels = complete_labels(rgb, labels, result.parts)
    return Labelled(rgb, labels, owners if owners.any() else _owners(labels, result))


def _owners(labels: np.ndarray, result: Segmentation) -> np.ndarray:
    """The hands as the model tells them apart, and one more for each piece of the labels that it missed."""
    marked = is_hand(labels)
    hands = [LabelledHand(hand.mask & marked) for hand in result.hands if hand.sighting]
    missed = guess_hands(labels * (owners_of(labels, hands) == 0))
    least = _LEAST_MISSED * np.count_nonzero(marked)
    owners = owners_of(labels, [*hands, *(hand for hand in missed if np.count_nonzero(hand.mask) > least)])
    return owners * ((labels != int(Part.HAND)) | (result.parts != int(Part.FOREARM)))


def with_new_trees(
    model: Model, frames: list[Labelled], kept: slice, parts: bool, progress: Progress
) -> Model:
    """New trees join the old ones that are `kept`. Without `parts`, they leave votes on parts to those."""
    old = model.forest
    regions = [
        lesson for lessons in thread_map(lambda frame: _lessons(model, frame), frames) for lesson in lessons
    ]
    if not regions:
        return model
    n_new = min(_N_TREES, MAX_VOTES // old.patch_size**2 - len(old.roots[kept]))
    if n_new < 1:
        return model
    recipe = ForestRecipe(
        trees=n_new,
        patch_size=old.patch_size,
        shrink=old.shrink,
        min_leaf=24,
        candidates=40,
        node_samples=300,
        subspace=24,
        part_weight=0.3,
        parts=parts and old.has_parts,
    )

    def patches(rng: np.random.Generator) -> Patches:
        count, margin = _PATCHES // len(regions) + 1, margin_for(old.reach)
        examples = (
            Example(stack, margin, labels, draw_weighted(weights, count, rng))
            for stack, labels, weights in regions
        )
        return gather(examples, old.patch_size, old.shrink, old.reach)

    new = grow_forest(patches, old.probes, recipe, 0, progress=progress)
    return replace(model, forest=join([old.with_trees(kept), new]))


def _lessons(model: Model, frame: Labelled) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each region's stack, its labels, with any unnamed parts named by the model, and their weights."""
    forest, lessons = model.forest, []
    for region in model.method.regions(Frame(0, 0.0, frame.rgb), model.defaults):
        size = scale_size(region.size, 1, forest.shrink)
        tile = label_region(forest, region, model.defaults.model_copy(update={"scales": (1.0,)}), Stopwatch())
        filled = resize_labels(frame.parts_for(region), size)
        filled = np.where(filled == int(Part.HAND), tile.parts(), filled)
        weights = np.where(is_hand(filled) | (tile.probability > 8), 1, 0.2) * (filled != int(Part.UNKNOWN))
        lessons.append((region.stack(size, forest.shrink, margin_for(forest.reach)), filled, weights))
    return lessons
