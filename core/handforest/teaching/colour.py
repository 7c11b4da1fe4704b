"""Teach a colour model: a head for its locator, if it has one, and new trees for its forest."""

from dataclasses import replace
from functools import partial

import numpy as np

from handforest.data.labels import Part, is_hand
from handforest.datasets.samples import Sample
from handforest.features.resample import resize, resize_labels, scale_size
from handforest.forest.grow import ForestRecipe
from handforest.forest.patches import Example, Patches, draw_weighted, gather
from handforest.forest.route import margin_for
from handforest.forest.trees import MAX_VOTES, Forest, join
from handforest.methods.hands.method import Located
from handforest.methods.hands.teaching import teach_locator
from handforest.model.model import Model
from handforest.pipeline.predict import Stopwatch, label_region
from handforest.pipeline.segmenter import Segmenter
from handforest.support.progress import Progress
from handforest.teaching.strokes import complete_labels
from handforest.threads import thread_map
from handforest.training.augment import Augmentation, augment
from handforest.training.trees import draw_frames, grow_forest

_LONG_SIDE = 960  # larger frames are shrunk first: no model sees more detail than this
_N_FRAMES = 160  # varied copies of the user's frames; more only if there are more frames
_MAX_FRAMES = 400
_VARIATION = Augmentation(rotation=25, zoom=1.35, exposure=1.3, tint=1.04)
_N_TREES = 4
_PATCHES = 80_000


def teach_colour(model: Model, samples: list[Sample], progress: Progress) -> Model:
    rng = np.random.default_rng(0)
    originals = thread_map(
        partial(_read, Segmenter(model)), draw_frames(samples, min(len(samples), _MAX_FRAMES), rng)
    )
    count = max(_N_FRAMES, len(originals))
    frames = [augment(*frame, _VARIATION, rng) for frame in draw_frames(originals, count, rng)]
    if isinstance(model.method, Located):
        model = replace(model, method=teach_locator(model.method, frames, rng, progress))
    return replace(model, forest=_with_new_trees(model, frames, progress))


def _read(segment: Segmenter, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    rgb, labels = sample.read_colour()
    size = scale_size((rgb.shape[1], rgb.shape[0]), min(1, _LONG_SIDE / max(labels.shape)))
    rgb = resize(rgb, size)
    return rgb, complete_labels(rgb, resize_labels(labels, size), segment(rgb).parts)


def _with_new_trees(model: Model, frames: list[tuple[np.ndarray, np.ndarray]], progress: Progress) -> Forest:
    """New trees join some of the old. With no locator to find the hand, the new must be able to outvote."""
    old = model.forest
    regions = [
        lesson for lessons in thread_map(lambda frame: _lessons(model, *frame), frames) for lesson in lessons
    ]
    if not regions:
        return old
    n_new = min(_N_TREES, MAX_VOTES // old.patch_size**2 // 2)
    n_kept = n_new if isinstance(model.method, Located) else n_new // 2
    recipe = ForestRecipe(
        trees=n_new,
        patch_size=old.patch_size,
        shrink=old.shrink,
        min_leaf=24,
        candidates=60,
        node_samples=500,
        subspace=24,
        part_weight=0.3,
        parts=old.has_parts,
    )

    def patches(rng: np.random.Generator) -> Patches:
        count, margin = _PATCHES // len(regions) + 1, margin_for(old.reach)
        examples = (
            Example(stack, margin, labels, draw_weighted(weights, count, rng))
            for stack, labels, weights in regions
        )
        return gather(examples, old.patch_size, old.shrink, old.reach)

    new = grow_forest(patches, old.probes, recipe, 0, progress=progress)
    return join([old.with_trees(slice(None, None, -(-len(old.roots) // n_kept))), new])


def _lessons(
    model: Model, rgb: np.ndarray, labels: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each region's stack, its labels, with any unnamed parts named by the model, and their weights."""
    forest, lessons = model.forest, []
    for region in model.method.regions(rgb, model.defaults):
        size = scale_size(region.size, 1, forest.shrink)
        tile = label_region(forest, region, model.defaults.model_copy(update={"scales": (1.0,)}), Stopwatch())
        filled = resize_labels(labels[region.box.slices], size)
        filled = np.where(filled == int(Part.HAND), tile.parts(), filled)
        weights = np.where(is_hand(filled) | (tile.probability > 8), 1, 0.2) * (filled != int(Part.UNKNOWN))
        lessons.append((region.stack(size, forest.shrink, margin_for(forest.reach)), filled, weights))
    return lessons
