"""The intermediate mapping: two classes that stand in for a node's label patches (sections 3.2 and 4.1).

Label patches in the grower hold 0 to 5 as `Part` has them, and `UNKNOWN` for 255.
"""

import numpy as np
from numba import njit

from handforest.data.labels import Part

UNKNOWN = 6
_N_LABELS = 7
_N_ROUNDS = 4


def label_codes(part_weight: float) -> np.ndarray:
    """(7, 5) float32: each label as a one-hot vector, with NaN for what it does not tell.

    With a `part_weight` of 0 only hand against background is left: the mapping for masks.
    """
    codes = np.full((_N_LABELS, 5), np.nan, np.float32)
    codes[:5] = np.diag([1.0, *[part_weight] * 4])
    codes[Part.HAND, 0] = 0
    return codes


@njit(nogil=True, cache=True)
def two_means(labels: np.ndarray, codes: np.ndarray, rng: np.random.Generator, classes: np.ndarray) -> int:
    """Cluster the rows of (n, m) `labels` into `classes` of 0 and 1. Return how many are in class 1.

    Labels are few, so each centre is kept as a table of its distance from every label at every pixel.
    """
    n_samples, n_pixels = labels.shape
    counts = np.zeros((2, n_pixels, _N_LABELS), np.int32)
    tables = np.empty((2, n_pixels, _N_LABELS), np.float32)

    # The seeds, as in k-means++: one at random, and one by its squared distance from the first.
    _tally(labels[int(rng.random() * n_samples)], counts[0], 1)
    _fill_distances(counts[0], codes, tables[0])
    running = np.empty(n_samples)
    total = 0.0
    for i in range(n_samples):
        total += _distance(labels[i], tables[0])
        running[i] = total
    if total == 0:
        return 0
    target, second = rng.random() * total, 0
    while running[second] <= target:
        second += 1
    _tally(labels[second], counts[1], 1)

    n_ones = 0
    for round_idx in range(_N_ROUNDS):
        for centre in range(2):
            _fill_distances(counts[centre], codes, tables[centre])
        for pixel in range(n_pixels):
            for label in range(_N_LABELS):
                tables[0, pixel, label] -= tables[1, pixel, label]
        if round_idx == 0:
            counts[:] = 0
        n_ones = n_moved = 0
        for i in range(n_samples):
            nearer = int(_distance(labels[i], tables[0]) > 0)
            if round_idx == 0 or nearer != classes[i]:
                if round_idx:
                    _tally(labels[i], counts[1 - nearer], -1)
                _tally(labels[i], counts[nearer], 1)
                classes[i] = nearer
                n_moved += 1
            n_ones += nearer
        if n_moved == 0:
            break
    return n_ones


@njit(nogil=True, cache=True, inline="always")
def _tally(row: np.ndarray, counts: np.ndarray, step: int) -> None:
    for pixel in range(len(row)):
        counts[pixel, row[pixel]] += step


@njit(nogil=True, cache=True, fastmath={"reassoc"})
def _distance(row: np.ndarray, table: np.ndarray) -> float:
    total = np.float32(0)
    for pixel in range(len(row)):
        total += table[pixel, row[pixel]]
    return float(total)


@njit(nogil=True, cache=True)
def _fill_distances(counts: np.ndarray, codes: np.ndarray, table: np.ndarray) -> None:
    """Write each label's squared distance from the mean of `counts`, over what both of them tell."""
    table[:] = 0
    for pixel in range(len(counts)):
        for axis in range(codes.shape[1]):
            total, n_known = 0.0, 0
            for label in range(_N_LABELS):
                if not np.isnan(codes[label, axis]):
                    total += counts[pixel, label] * codes[label, axis]
                    n_known += counts[pixel, label]
            if n_known:
                mean = total / n_known
                for label in range(_N_LABELS):
                    if not np.isnan(codes[label, axis]):
                        table[pixel, label] += (codes[label, axis] - mean) ** 2
