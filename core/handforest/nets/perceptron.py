"""A network small enough to run and to fit in NumPy: one hidden layer, beside a linear term."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from handforest.errors import ModelError

_MAX_UNITS = 1024
_DECAY = 0.1  # of the weights, decoupled from the gradient


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def logit(chance: np.ndarray, most: float) -> np.ndarray:
    """The reverse of `sigmoid`, within `most` either way."""
    chance = np.clip(chance, 1e-6, 1 - 1e-6)
    return np.log(chance / (1 - chance)).clip(-most, most)


class Perceptron(NamedTuple):
    """From D inputs, through K rectified units, to the log odds of O things. All are float32."""

    hidden: np.ndarray  # (D, K)
    bias: np.ndarray  # (K,)
    output: np.ndarray  # (K, O)
    linear: np.ndarray  # (D, O)
    offset: np.ndarray  # (O,)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return (
            np.maximum(inputs @ self.hidden + self.bias, 0) @ self.output + inputs @ self.linear + self.offset
        )

    def checked(self, n_inputs: int, n_outputs: int, what: str) -> "Perceptron":
        """Itself, if what a model file held is sound."""
        n_units = self.bias.size
        shapes = (n_inputs, n_units), (n_units,), (n_units, n_outputs), (n_inputs, n_outputs), (n_outputs,)
        if n_units > _MAX_UNITS or tuple(array.shape for array in self) != shapes:
            raise ModelError(f"{what} is misshapen")
        if not all(array.dtype == np.float32 and (np.abs(array) < 1e6).all() for array in self):
            raise ModelError(f"{what} is damaged: a weight is not a finite float32")
        return self


class Fitting(NamedTuple):
    units: int
    rate: float
    noise: float  # added to the inputs, in standard deviations, so that few rows are not learnt by heart
    dropout: float = 0.0


@threadpool_limits.wrap(limits=1)  # the products are small, and their sums must not depend on the cores
def fit_perceptron(
    inputs: np.ndarray,
    targets: np.ndarray,
    batches: np.ndarray,
    fitting: Fitting,
    rng: np.random.Generator,
    priors: np.ndarray | None = None,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> Perceptron:
    """By logistic loss and Adam, with a step for each row of row numbers in `batches`.

    `inputs` is (N, D) and `targets` (N, O). With `priors`, it learns what to add to those log odds.
    """
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-2
    inputs, targets = ((inputs - mean) / spread).astype(np.float32), targets.astype(np.float32)
    (n_steps, size), n_inputs, n_outputs = batches.shape, inputs.shape[1], targets.shape[1]
    noise = fitting.noise * rng.standard_normal((4 * size, n_inputs), np.float32)  # each step cuts from it
    net = Perceptron(
        rng.standard_normal((n_inputs, fitting.units), np.float32) * n_inputs**-0.5,
        *(np.zeros(shape, np.float32) for shape in (fitting.units, (fitting.units, n_outputs))),
        *(np.zeros(shape, np.float32) for shape in ((n_inputs, n_outputs), n_outputs)),
    )
    moments = [np.zeros((2, *weights.shape), np.float32) for weights in net]
    for step, batch in enumerate(batches, 1):
        x = inputs[batch] + noise[rng.integers(3 * size) :][:size]
        active = np.maximum(x @ net.hidden + net.bias, 0)
        if fitting.dropout:
            active *= (rng.random(active.shape, np.float32) > fitting.dropout) / np.float32(
                1 - fitting.dropout
            )
        logits = active @ net.output + x @ net.linear + net.offset + (0 if priors is None else priors[batch])
        errors = (sigmoid(logits) - targets[batch]) / size
        back = np.dot(errors, net.output.T / np.float32(1 - fitting.dropout)) * (active > 0)
        gradients = x.T @ back, back.sum(axis=0), active.T @ errors, x.T @ errors, errors.sum(axis=0)
        for weights, gradient, (velocity, energy) in zip(net, gradients, moments, strict=True):
            velocity += 0.1 * (gradient - velocity)
            energy += max(0.01, 1 / step) * (gradient**2 - energy)  # at first a plain mean
            weights -= (
                fitting.rate * (1 - step / n_steps) * (velocity / np.sqrt(energy + 1e-16) + _DECAY * weights)
            )
        if step % 50 == 0:
            report(step, n_steps)
    hidden, linear = (
        net.hidden / spread[:, None],
        net.linear / spread[:, None],
    )  # to take the inputs as they come
    arrays = hidden, net.bias - mean @ hidden, net.output, linear, net.offset - mean @ linear
    return Perceptron(*(array.astype(np.float32) for array in arrays))
