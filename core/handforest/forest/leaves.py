"""What a leaf keeps of the label patches that reached it."""

import numpy as np
from numba import njit

from handforest.data.labels import Part
from handforest.forest.mapping import UNKNOWN

_HAND = int(Part.HAND)


@njit(nogil=True, cache=True)
def summarise_leaf(
    labels: np.ndarray, samples: np.ndarray, marginal: np.ndarray, prototype: np.ndarray
) -> None:
    """Write the marginal and the prototype of rows `samples` of (N, w * w) `labels`."""
    n_pixels = labels.shape[1]
    counts = np.zeros((n_pixels, UNKNOWN + 1), np.int32)
    for sample in samples:
        for pixel in range(n_pixels):
            counts[pixel, labels[sample, pixel]] += 1
    all_known = all_hand = 0
    for pixel in range(n_pixels):
        all_known += len(samples) - counts[pixel, UNKNOWN]
        all_hand += len(samples) - counts[pixel, UNKNOWN] - counts[pixel, 0]

    log_chances = np.zeros((n_pixels, UNKNOWN + 1))
    for pixel in range(n_pixels):
        n_known = len(samples) - counts[pixel, UNKNOWN]
        # A pixel that no sample knows takes the mean of the leaf.
        hand = 1 - counts[pixel, 0] / n_known if n_known else all_hand / max(all_known, 1)
        marginal[pixel] = int(255 * hand + 0.5)
        n_with_part = n_known - counts[pixel, 0] - counts[pixel, _HAND]
        for label in range(_HAND):
            if counts[pixel, label]:
                chance = hand * counts[pixel, label] / n_with_part if label else 1 - hand
                log_chances[pixel, label] = np.log(chance)
        log_chances[pixel, _HAND] = -np.inf  # it casts no vote, so it cannot speak for the leaf
        log_chances[pixel, UNKNOWN] = np.log(1 / _HAND)  # no better than a guess

    chosen = choose_prototype(labels, samples, log_chances) if all_hand else -1
    for pixel in range(n_pixels):
        prototype[pixel] = labels[chosen, pixel] if chosen >= 0 and labels[chosen, pixel] < _HAND else 0


@njit(nogil=True, cache=True)
def choose_prototype(labels: np.ndarray, samples: np.ndarray, log_chances: np.ndarray) -> int:
    """Eq. 5: the sample whose labels are most probable under the leaf's marginals, or -1."""
    chosen, best = -1, -np.inf
    for sample in samples:
        log_chance = 0.0
        for pixel in range(labels.shape[1]):
            log_chance += log_chances[pixel, labels[sample, pixel]]
        if log_chance > best:
            chosen, best = sample, log_chance
    return chosen
