"""Adapt a depth model to a few labelled frames.

New trees grown on a few frames would know nothing else. So the trees stay as they are, and only the leaves
that the user's patches reach move towards the user's labels.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from handforest.datasets.samples import Sample
from handforest.forest.leaves import summarise_leaf
from handforest.forest.patches import Example, gather
from handforest.forest.route import route
from handforest.forest.trees import Forest, join
from handforest.methods.depth.method import DepthMethod
from handforest.methods.depth.training.examples import finder_example, region_example, sightings
from handforest.methods.depth.training.labelled import Labelled
from handforest.model.model import Model
from handforest.support.progress import Progress
from handforest.training.trees import draw_frames

_VIEWS = 160  # of the frames in all, each varied a little
_PATCHES = 150  # from each view
_ON_HANDS = 0.3  # of the finder's patches
# What a leaf's old labels count for, in patches. A finder that forgets loses whole hands.
_FINDER_WEIGHT, _LABELLER_WEIGHT = 24, 2


def teach_depth(
    method: DepthMethod, model: Model, samples: Sequence[Sample], seed: int, progress: Progress
) -> Model:
    rng = np.random.default_rng(seed)
    chosen = draw_frames(samples, min(len(samples), _VIEWS), rng)
    frames = [Labelled.read(sample, model.defaults) for sample in chosen]
    views = [frame.varied(rng, oversize=0) for frame in draw_frames(frames, _VIEWS, rng)]

    examples = []
    for index, view in enumerate(views):
        progress("Teaching the finder", index + 1, len(views))
        examples.append(finder_example(view, _PATCHES, rng, _ON_HANDS, method.finder))
    method = replace(method, finder=_relabel(method.finder, examples, _FINDER_WEIGHT))

    examples = []
    for index, view in enumerate(views):
        progress("Teaching the labeller", index + 1, len(views))
        examples += [
            region_example(seen, _PATCHES, rng, method, model.forest.reach)
            for seen in sightings(method, view)
        ]
    return replace(model, method=method, forest=_relabel(model.forest, examples, _LABELLER_WEIGHT))


def _relabel(forest: Forest, examples: list[Example], old_weight: int) -> Forest:
    examples = [example for example in examples if len(example.centres)]
    if not examples:
        return forest
    # Trees share equal leaves, so first give each end of a branch its own.
    nodes = forest.nodes.copy()
    ends = nodes["child"] < 0
    shared = ~nodes["child"][ends]
    nodes["child"][ends] = ~np.arange(len(shared))
    forest = replace(
        forest, nodes=nodes, marginals=forest.marginals[shared], prototypes=forest.prototypes[shared]
    )

    labels = gather(examples, forest.patch_size, forest.shrink, forest.reach).labels
    leaves = np.concatenate([route(forest, e.stack, e.margin, e.centres.astype(np.int32)) for e in examples])
    order = np.argsort(leaves, axis=None, kind="stable")
    reached, starts, counts = np.unique(leaves.ravel()[order], return_index=True, return_counts=True)
    patches = order // leaves.shape[1]
    marginals, prototypes = np.zeros((2, len(reached), forest.patch_size, forest.patch_size), np.uint8)
    for start, count, marginal, prototype in zip(starts, counts, marginals, prototypes, strict=True):
        summarise_leaf(labels, patches[start : start + count], marginal.ravel(), prototype.ravel())
    share = (counts / (counts + old_weight))[:, None, None]
    forest.marginals[reached] = np.rint(share * marginals + (1 - share) * forest.marginals[reached])
    kept = forest.prototypes[reached]
    forest.prototypes[reached] = np.where((prototypes > 0) & ((share >= 0.5) | (kept == 0)), prototypes, kept)
    return join([forest])
