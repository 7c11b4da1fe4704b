"""Fit a `Head` by gradient descent, in NumPy."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from handforest.methods.hands.head import Head, sigmoid
from handforest.support.progress import Progress
from handforest.training.adam import Adam

_WIDTH = 96
_STEPS = 2400
_BATCH = 384  # of each kind of row
_RATE = 0.01
_NOISE = 0.3  # added to the inputs, in standard deviations, so that five frames are not learnt by heart


class Rows(NamedTuple):
    descriptions: np.ndarray  # (N, D) float32, from `describe`
    targets: np.ndarray  # (N,) the share of each cell that is hand
    weights: np.ndarray  # (N,) float64: how often each is drawn


@threadpool_limits.wrap(limits=1)  # the products are so small that more threads only get in the way
def fit_head(taught: Rows, kept: Rows, rng: np.random.Generator, progress: Progress) -> Head:
    """Each step takes as many `taught` rows as `kept` ones, which hold the old answers in place."""
    inputs = np.concatenate([taught.descriptions, kept.descriptions])
    targets = np.concatenate([taught.targets, kept.targets]).astype(np.float32)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + np.float32(1e-2)
    logits, inputs = inputs[:, 0].copy(), (inputs - mean) / spread
    batches = np.hstack([_draw(taught, rng), _draw(kept, rng) + len(taught.targets)])
    noise = _NOISE * rng.standard_normal((8 * _BATCH, inputs.shape[1]), np.float32)  # each step cuts from it

    hidden = rng.standard_normal((inputs.shape[1], _WIDTH), np.float32) * inputs.shape[1] ** -0.5
    bias, output = np.zeros((2, _WIDTH), np.float32)
    optimisers = [Adam(weights, _RATE, _STEPS) for weights in (hidden, bias, output)]
    for step, batch in enumerate(batches):
        x = inputs[batch] + noise[rng.integers(6 * _BATCH) :][: len(batch)]
        active = np.maximum(x @ hidden + bias, 0)
        error = (sigmoid(logits[batch] + active @ output) - targets[batch]) / len(batch)  # of cross-entropy
        back = np.outer(error, output) * (active > 0)
        for optimiser, gradient in zip(
            optimisers, (x.T @ back, back.sum(axis=0), error @ active), strict=True
        ):
            optimiser.step(gradient)
        if step % 50 == 49:
            progress("Teaching where to look", step + 1, _STEPS)
    hidden /= spread[:, None]
    return Head(hidden, bias - mean @ hidden, output)


def _draw(rows: Rows, rng: np.random.Generator) -> np.ndarray:
    """(steps, batch) row numbers. It is `rng.choice`, less its slow search for each draw."""
    counts = rng.multinomial(_STEPS * _BATCH, rows.weights / rows.weights.sum())
    return rng.permutation(np.repeat(np.arange(len(counts)), counts)).reshape(_STEPS, _BATCH)
