"""Paint the patches' leaves into one map of probability and one of part votes."""

from functools import lru_cache

import numpy as np
from numba import njit

from handforest.forest.trees import EMPTY_LEAF, Forest
from handforest.labels import Part

_PALM = int(Part.PALM)


@lru_cache(maxsize=64)
def patch_centres(height: int, width: int, stride: int) -> np.ndarray:
    """(P, 2) int32 (y, x): a grid whose patches cover every pixel if they are at least `stride` wide."""
    ys, xs = (np.minimum(np.arange(0, side, stride) + stride // 2, side - 1) for side in (height, width))
    return np.stack(np.meshgrid(ys, xs, indexing="ij"), axis=-1).reshape(-1, 2).astype(np.int32)


@lru_cache(maxsize=8)
def tree_weights(k: float) -> np.ndarray:
    """Eq. 4's weight exp(-k * variance) for each of a marginal's 256 values."""
    marginal = np.arange(256) / 255
    return np.exp(-k * marginal * (1 - marginal)).astype(np.float32)


def fuse(
    forest: Forest, leaves: np.ndarray, centres: np.ndarray, shape: tuple[int, int], k: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return (H, W) uint8 probability, 0 where no patch lies, and (H, W, 4) uint16 votes for the parts."""
    size, (height, width) = forest.patch_size, shape
    padded = (height + size, width + size)  # a patch centred at (y, x) has its corner there
    total = np.zeros(padded, np.float32)
    cover = np.zeros(padded, np.float32)
    votes = np.zeros(padded, np.uint64)
    _paint(
        forest.marginals.reshape(-1, size * size),
        forest.prototypes.reshape(-1, size * size),
        leaves,
        centres,
        tree_weights(k)[: 256 if k else 0],
        size,
        total,
        cover,
        votes,
    )
    probability = np.empty(shape, np.uint8)
    _average(total, cover, size // 2, probability)
    inside = np.s_[size // 2 : size // 2 + height, size // 2 : size // 2 + width]
    return probability, votes.view(np.uint16).reshape(*padded, 4)[inside]


@njit(nogil=True, cache=True, inline="always", error_model="numpy")
def weigh_trees(
    marginals: np.ndarray, leaves: np.ndarray, weights: np.ndarray, patch: np.ndarray, z: np.ndarray
) -> None:
    """Eq. 4: write the weighted mean of one patch's leaves into `patch`. No weights means k = 0."""
    n_empty = 0
    patch[:] = 0
    z[:] = 0
    for leaf in leaves:
        marginal = marginals[leaf]
        if leaf == EMPTY_LEAF:
            n_empty += 1  # its weight is exp(0)
        elif len(weights):
            for i in range(len(patch)):
                patch[i] += weights[marginal[i]] * np.float32(marginal[i])
                z[i] += weights[marginal[i]]
        else:
            for i in range(len(patch)):
                patch[i] += np.float32(marginal[i])
    rest = np.float32(n_empty if len(weights) else len(leaves))
    for i in range(len(patch)):
        patch[i] /= z[i] + rest


@njit(nogil=True, cache=True, inline="always")
def _count_votes(prototypes: np.ndarray, leaves: np.ndarray, ballot: np.ndarray) -> None:
    """Each uint64 of `ballot` is four 16-bit counters, one for each part."""
    ballot[:] = 0
    for leaf in leaves:
        if leaf != EMPTY_LEAF:
            prototype = prototypes[leaf]
            for i in range(len(ballot)):
                ballot[i] += np.uint64(prototype[i] > 0) << np.uint64((16 * prototype[i] + 48) & 63)


@njit(nogil=True, cache=True, error_model="numpy")
def _paint(
    marginals: np.ndarray,
    prototypes: np.ndarray,
    leaves: np.ndarray,
    centres: np.ndarray,
    weights: np.ndarray,
    size: int,
    total: np.ndarray,
    cover: np.ndarray,
    votes: np.ndarray,
) -> None:
    patch = np.empty(size * size, np.float32)
    z = np.empty(size * size, np.float32)
    ballot = np.empty(size * size, np.uint64)
    for p in range(len(centres)):
        top, left = centres[p, 0], np.uint64(centres[p, 1])
        for x in range(np.uint64(size)):  # `cover` holds the change from the row above
            cover[top, left + x] += 1
            cover[top + size, left + x] -= 1
        any_leaf = 0
        for tree in range(leaves.shape[1]):
            any_leaf |= leaves[p, tree]
        if any_leaf == EMPTY_LEAF:
            continue
        weigh_trees(marginals, leaves[p], weights, patch, z)
        _count_votes(prototypes, leaves[p], ballot)
        for y in range(size):
            row = np.uint64(y * size)
            for x in range(np.uint64(size)):
                total[top + y, left + x] += patch[row + x]
                votes[top + y, left + x] += ballot[row + x]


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


def elect_parts(votes: np.ndarray) -> np.ndarray:
    """(H, W) uint8: the part with most votes, the first of those that tie, or palm if none has any."""
    parts = np.empty(votes.shape[:2], np.uint8)
    _elect(np.ascontiguousarray(votes).view(np.uint64).ravel(), parts.ravel())
    return parts


@njit(nogil=True, cache=True)
def _elect(votes: np.ndarray, parts: np.ndarray) -> None:
    for i in range(len(votes)):
        winner, most = _PALM, np.uint64(0)
        for part in range(4):
            count = (votes[i] >> np.uint64(16 * part)) & np.uint64(0xFFFF)
            if count > most:
                winner, most = part + 1, count
        parts[i] = winner
