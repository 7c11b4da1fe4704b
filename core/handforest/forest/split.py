"""Choose a node's feature and threshold, from histograms."""

import numpy as np
from numba import njit

MAX_VALUE = 255  # features are clipped to plus or minus this before they are binned
_MAX_BINS = 64


@njit(nogil=True, cache=True, inline="always", error_model="numpy")
def impurity(n_samples: int, n_ones: int, entropy: bool) -> float:
    """|S| H(S) of Eq. 3 for two classes, by Shannon's entropy or Gini's impurity."""
    n_zeros = n_samples - n_ones
    if not entropy:
        return 2.0 * n_ones * n_zeros / n_samples
    if n_ones == 0 or n_zeros == 0:
        return 0.0
    return -n_ones * np.log2(n_ones / n_samples) - n_zeros * np.log2(n_zeros / n_samples)


@njit(nogil=True, cache=True, error_model="numpy")
def best_split(values: np.ndarray, classes: np.ndarray, min_leaf: int, entropy: bool) -> tuple[int, int]:
    """The (row, threshold) with the most gain (Eq. 3) in (F, n or more) int16 `values`, or row -1."""
    n_samples, n_ones = len(classes), 0
    for i in range(n_samples):
        n_ones += classes[i]
    n_bins = min(_MAX_BINS, max(16, n_samples // 2))
    histogram = np.empty(2 * _MAX_BINS, np.int32)
    least, best_row, best_threshold = impurity(n_samples, n_ones, entropy) - 1e-6, -1, 0
    for row in range(len(values)):
        low, high = np.int16(MAX_VALUE), np.int16(-MAX_VALUE)
        for i in range(n_samples):
            low, high = min(low, values[row, i]), max(high, values[row, i])
        shift = 0  # bins are a power of two wide
        while (high - low) >> shift >= n_bins:
            shift += 1
        histogram[: 2 * n_bins] = 0
        for i in range(n_samples):
            histogram[np.uint64(2 * ((values[row, i] - low) >> shift) + classes[i])] += 1
        n_left = ones_left = 0
        for bin_idx in range((high - low) >> shift):
            ones_left += histogram[2 * bin_idx + 1]
            n_left += histogram[2 * bin_idx] + histogram[2 * bin_idx + 1]
            if min_leaf <= n_left <= n_samples - min_leaf:
                remaining = impurity(n_left, ones_left, entropy)
                remaining += impurity(n_samples - n_left, n_ones - ones_left, entropy)
                if remaining < least:
                    least, best_row, best_threshold = remaining, row, int(low + ((bin_idx + 1) << shift) - 1)
    return best_row, best_threshold
