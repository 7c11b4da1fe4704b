"""Teach the whole-frame forest."""

from collections.abc import Sequence

import numpy as np

from handforest.datasets.samples import Sample
from handforest.model.model import Model
from handforest.support.progress import Progress
from handforest.teaching.colour import varied_frames, with_new_trees


def teach_paper(model: Model, samples: Sequence[Sample], seed: int, progress: Progress) -> Model:
    """With no locator to find the hand, the new trees must be able to outvote the old."""
    frames, two = varied_frames(model, samples, np.random.default_rng(seed)), -(-len(model.forest.roots) // 2)
    return with_new_trees(model, frames, slice(None, None, two), True, progress)
