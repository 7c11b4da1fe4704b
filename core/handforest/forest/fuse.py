"""Paint the patches' leaves into one map of probability and one of part votes."""

from functools import lru_cache

import numpy as np
from numba import njit

from handforest.forest.trees import EMPTY_LEAF, Forest
from handforest.labels import Part

_PALM = int(Part.PALM)


@lru_cache(maxsize=64)
def patch_centres(height: int, width: int, stride: int) -> np.ndarray:
    """(P, 2) int32 (y, x), column by column. Patches at least `stride` wide then cover every pixel."""
    ys, xs = (np.minimum(np.arange(0, side, stride) + stride // 2, side - 1) for side in (height, width))
    return np.stack(np.meshgrid(ys, xs), axis=-1).reshape(-1, 2).astype(np.int32)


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
        forest.voters,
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


@njit(nogil=True, cache=True)
def _count_votes(prototypes: np.ndarray, voters: np.ndarray, leaves: np.ndarray, tally: np.ndarray) -> bool:
    """Each uint32 of `tally` is four 8-bit counters, one for each part. Return whether any leaf voted."""
    voted = False
    for tree in range(len(leaves)):
        leaf = np.uint64(leaves[tree])
        if voters[leaf]:
            if not voted:
                for i in range(len(tally)):
                    tally[i] = 0
            voted = True
            for i in range(len(tally)):
                part = prototypes[leaf, i]
                tally[i] += (part == 1) | (part == 2) << 8 | (part == 3) << 16 | (part == 4) << 24
    return voted


@njit(nogil=True, cache=True, error_model="numpy")
def _paint(
    marginals: np.ndarray,
    prototypes: np.ndarray,
    voters: np.ndarray,
    leaves: np.ndarray,
    centres: np.ndarray,
    weights: np.ndarray,
    size: int,
    total: np.ndarray,
    cover: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Patches in one column are summed in a strip as wide as they are, where each is one run of memory."""
    n_pixels, height = size * size, len(total)
    sums, z, patch = (
        np.empty(n_pixels, np.uint16),
        np.empty(n_pixels, np.float32),
        np.empty(n_pixels, np.float32),
    )
    tally = np.empty(n_pixels, np.uint32)
    counters = tally.view(np.uint8)
    strip, vote_strip = np.zeros(height * size, np.float32), np.zeros(height * size * 4, np.uint16)
    packed_strip = vote_strip.view(np.uint64)
    first, last = height, 0  # the strip's rows in use
    for p in range(len(centres)):
        top, left = centres[p, 0], np.uint64(centres[p, 1])
        for x in range(np.uint64(size)):  # `cover` holds the change from the row above
            cover[top, left + x] += 1
            cover[top + size, left + x] -= 1
        any_leaf = 0
        for tree in range(leaves.shape[1]):
            any_leaf |= leaves[p, tree]
        if any_leaf != EMPTY_LEAF:
            first, last, start = min(first, top), max(last, top + size), np.uint64(top * size)
            weigh_trees(marginals, leaves[p], weights, sums, z, patch)
            for i in range(np.uint64(n_pixels)):
                strip[start + i] += patch[i]
            if _count_votes(prototypes, voters, leaves[p], tally):
                for i in range(np.uint64(4 * n_pixels)):
                    vote_strip[np.uint64(4) * start + i] += counters[i]
        if first < last and (p + 1 == len(centres) or centres[p + 1, 1] != centres[p, 1]):
            for y in range(first, last):
                row = np.uint64(y * size)
                for x in range(np.uint64(size)):
                    total[y, left + x] += strip[row + x]
                    votes[y, left + x] += packed_strip[row + x]
            strip[first * size : last * size] = 0
            packed_strip[first * size : last * size] = 0
            first, last = height, 0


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
