"""Fit the check on whole regions, to the blobs that a trained pair of forests gives on new frames."""

from collections.abc import Iterator

import numpy as np

from handforest.data.labels import is_hand
from handforest.data.settings import Settings
from handforest.forest.trees import Forest
from handforest.methods.depth.check import Check
from handforest.methods.depth.method import DepthMethod
from handforest.methods.depth.region import SeededRegion
from handforest.methods.depth.training.labelled import Labelled
from handforest.nets.perceptron import Fitting, fit_perceptron
from handforest.pipeline.predict import Stopwatch, label_region

_STEPS, _BATCH = 3000, 384
# Much noise, since real sensors are not quite like the synthetic ones.
_FITTING = Fitting(units=48, rate=0.005, noise=0.4, dropout=0.3)
_LEAST_SHARE = 0.35  # of a blob must be hand: the rest is often what the hand holds


def blob_examples(
    method: DepthMethod, forest: Forest, frame: Labelled, settings: Settings
) -> Iterator[tuple[np.ndarray, bool]]:
    """The figures of each blob in a frame, and whether it is a hand."""
    readings, labels, *_ = frame.packed()
    seeds, found = method.find(readings)
    for seed in seeds:
        region = SeededRegion(readings, seed, found, method.options, method.check)
        label_region(forest, region, settings, Stopwatch())
        if region.figures is not None:
            truth = is_hand(region.grid.labels(labels)[region.claimed], forearm=False)
            yield region.figures, bool(truth.sum() > _LEAST_SHARE * len(truth))


def fit_check(figures: np.ndarray, truths: np.ndarray, rng: np.random.Generator) -> Check:
    """By logistic loss. `figures` has a row for each blob."""
    batches = rng.integers(len(figures), size=(_STEPS, _BATCH))
    return Check(fit_perceptron(figures, truths[:, None], batches, _FITTING, rng))
