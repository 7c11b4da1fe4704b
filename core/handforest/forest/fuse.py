"""Paint the patches' leaves into one map of probability."""

from functools import lru_cache

import numpy as np
from numba import njit

from handforest.forest.strips import ends_column, flush_strip
from handforest.forest.trees import EMPTY_LEAF, Forest


@lru_cache(maxsize=8)
def tree_weights(k: float) -> np.ndarray:
    """Eq. 4's weight exp(-k * variance) for each of a marginal's 256 values."""
    marginal = np.arange(256) / 255
    return np.exp(-k * marginal * (1 - marginal)).astype(np.float32)


def fuse(
    forest: Forest, leaves: np.ndarray, centres: np.ndarray, shape: tuple[int, int], k: float
) -> np.ndarray:
    """(H, W) uint8: the plain mean of the patches over each pixel, or 0 where there is none."""
    size = forest.patch_size
    total, cover = np.zeros((2, shape[0] + size, shape[1] + size), np.float32)
    marginals = forest.marginals.reshape(-1, size * size)
    _paint(marginals, leaves, centres, tree_weights(k)[: 256 if k else 0], size, total, cover)
    probability = np.empty(shape, np.uint8)
    _average(total, cover, size // 2, probability)
    return probability


@njit(nogil=True, cache=True, error_model="numpy")
def weigh_trees(
    marginals: np.ndarray,
    leaves: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
    z: np.ndarray,
    patch: np.ndarray,
) -> None:
    """Eq. 4: write the weighted mean of one patch's leaves into `patch`. `sums` and `z` are scratch space."""
    if not len(weights):  # k = 0: every weight is 1, and integers are faster
        for i in range(len(patch)):
            sums[i] = 0
        for tree in range(len(leaves)):
            leaf = np.uint64(leaves[tree])
            if leaf != EMPTY_LEAF:
                for i in range(len(patch)):
                    sums[i] += marginals[leaf, i]
        share = np.float32(1 / len(leaves))
        for i in range(len(patch)):
            patch[i] = np.float32(sums[i]) * share
        return
    for i in range(len(patch)):
        patch[i] = z[i] = 0
    for tree in range(len(leaves)):
        leaf = np.uint64(leaves[tree])
        for i in range(len(patch)):
            patch[i] += weights[marginals[leaf, i]] * np.float32(marginals[leaf, i])
            z[i] += weights[marginals[leaf, i]]
    for i in range(len(patch)):
        patch[i] /= z[i]


@njit(nogil=True, cache=True, error_model="numpy")
def _paint(
    marginals: np.ndarray,
    leaves: np.ndarray,
    centres: np.ndarray,
    weights: np.ndarray,
    size: int,
    total: np.ndarray,
    cover: np.ndarray,
) -> None:
    """Add the patches to `total`, and to `cover` the change in their number from the row above."""
    sums, z = np.empty(size * size, np.uint16), np.empty(size * size, np.float32)
    patch, strip = np.empty(size * size, np.float32), np.zeros(len(total) * size, np.float32)
    first, last = len(total), 0
    for p in range(len(centres)):
        top, left = centres[p, 0], centres[p, 1]
        for x in range(np.uint64(size)):
            cover[top, np.uint64(left) + x] += 1
            cover[top + size, np.uint64(left) + x] -= 1
        any_leaf = EMPTY_LEAF
        for tree in range(leaves.shape[1]):
            any_leaf |= leaves[p, tree]
        if any_leaf != EMPTY_LEAF:
            weigh_trees(marginals, leaves[p], weights, sums, z, patch)
            first, last, start = min(first, top), max(last, top + size), np.uint64(top * size)
            for i in range(np.uint64(len(patch))):
                strip[start + i] += patch[i]
        if first < last and ends_column(centres, p):
            flush_strip(strip, first, last, left, total)
            first, last = len(total), 0


@njit(nogil=True, cache=True, error_model="numpy", fastmath={"nnan", "nsz"})
def _average(total: np.ndarray, cover: np.ndarray, border: int, probability: np.ndarray) -> None:
    height, width = probability.shape
    n_patches = np.zeros(width, np.float32)
    for y in range(border + height):
        change, sums = cover[y, border:], total[y, border:]
        for x in range(width):
            n_patches[x] += change[x]
        if y >= border:
            row = probability[y - border]
            for x in range(width):
                row[x] = np.int32(sums[x] / max(n_patches[x], np.float32(1)) + np.float32(0.5))
