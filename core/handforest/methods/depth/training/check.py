"""Fit the check on whole regions, to the blobs that a trained pair of forests gives on new frames."""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from handforest.data.labels import Part, is_hand
from handforest.data.settings import Settings
from handforest.forest.trees import Forest
from handforest.methods.depth.check import Check
from handforest.methods.depth.method import DepthMethod
from handforest.methods.depth.region import EVEN
from handforest.methods.depth.training.examples import Labelled
from handforest.methods.hands.head import sigmoid
from handforest.pipeline.predict import Stopwatch, label_region
from handforest.training.adam import Adam

_UNITS = 48
_STEPS, _BATCH = 3000, 384
_RATE = 0.005
_DROPOUT = 0.3
_NOISE = 0.4  # in standard deviations of each figure: real sensors are not quite like the synthetic ones
_LEAST_SHARE = 0.35  # of a blob must be hand: the rest is often what the hand holds


def blob_examples(
    method: DepthMethod, forest: Forest, frame: Labelled, settings: Settings
) -> Iterator[tuple[np.ndarray, bool]]:
    """The figures of each blob in a frame, and whether it is a hand."""
    readings, labels = frame.packed()
    seeds, found = method.find(readings)
    for seed in seeds:
        region = method.region(readings, seed, found)
        label_region(forest, region, settings, Stopwatch())
        if blob := region.blob:
            claimed = (blob.probability > EVEN) & (blob.parts != int(Part.FOREARM))
            truth = is_hand(region.grid.labels(labels)[claimed], forearm=False)
            yield blob.figures, bool(truth.sum() > _LEAST_SHARE * len(truth))


def fit_check(figures: np.ndarray, truths: np.ndarray, rng: np.random.Generator) -> Check:
    """By logistic loss. `figures` has a row for each blob."""
    mean, deviation = figures.mean(axis=0), figures.std(axis=0) + 1e-3
    inputs = (figures - mean) / deviation
    n_inputs = inputs.shape[1] + 1
    weights = rng.normal(0, 0.05, _UNITS * n_inputs + _UNITS + n_inputs)
    hidden, output = weights[: _UNITS * n_inputs].reshape(_UNITS, n_inputs), weights[_UNITS * n_inputs :]
    optimiser = Adam(weights, _RATE, _STEPS)
    with threadpool_limits(1):  # so that the sums, and so the model, do not depend on the number of cores
        for _ in range(_STEPS):
            batch = rng.integers(len(inputs), size=_BATCH)
            optimiser.step(_gradient(hidden, output, inputs[batch], truths[batch], rng))
    for row in (*hidden, output[_UNITS:]):  # so that they take the figures as they come
        row[:-1] /= deviation
        row[-1] -= row[:-1] @ mean
    return Check(hidden.astype(np.float32), output.astype(np.float32))


def _gradient(
    hidden: np.ndarray, output: np.ndarray, inputs: np.ndarray, truths: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    inputs = np.column_stack([inputs + rng.normal(0, _NOISE, inputs.shape), np.ones(len(inputs))])
    levels = inputs @ hidden.T
    gains = (levels > 0) * (rng.random(levels.shape) > _DROPOUT) / (1 - _DROPOUT)
    terms = np.hstack([levels * gains, inputs])
    errors = sigmoid(terms @ output) - truths
    to_levels = np.outer(errors, output[:_UNITS]) * gains
    return np.concatenate([(to_levels.T @ inputs).ravel(), errors @ terms]) / len(inputs)
