"""The optimiser of the two small networks that are fitted in NumPy."""

import numpy as np

_DECAY = 0.1  # of the weights, decoupled from the gradient


class Adam:
    """Changes `weights` in place, at a rate that falls to zero over `n_steps`."""

    def __init__(self, weights: np.ndarray, rate: float, n_steps: int) -> None:
        self._weights, self._rate, self._n_steps = weights, rate, n_steps
        self._velocity, self._energy = np.zeros_like(weights), np.zeros_like(weights)
        self._step = 0

    def step(self, gradient: np.ndarray) -> None:
        self._step += 1
        self._velocity += 0.1 * (gradient - self._velocity)
        self._energy += max(0.01, 1 / self._step) * (gradient**2 - self._energy)  # at first a plain mean
        change = self._velocity / np.sqrt(self._energy + 1e-16) + _DECAY * self._weights
        self._weights -= self._rate * (1 - self._step / self._n_steps) * change
