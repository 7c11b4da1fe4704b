"""Count the votes of the leaves' prototypes, and give each pixel a part."""

import cv2
import numpy as np
from numba import njit

from handforest.data.labels import Part
from handforest.forest.strips import ends_column, flush_strip
from handforest.forest.trees import MAX_VOTES, Forest

_PALM = int(Part.PALM)


def count_votes(
    forest: Forest, leaves: np.ndarray, centres: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """(H, W, 4) uint16: how many of the prototypes over each pixel name each part."""
    size, (height, width) = forest.patch_size, shape
    canvas = np.zeros((height + size, width + size, 4), np.uint16)
    prototypes = forest.prototypes.reshape(-1, size * size)
    _paint(prototypes, forest.voters, leaves, centres, size, canvas.reshape(len(canvas), -1).view(np.uint64))
    return canvas[size // 2 : size // 2 + height, size // 2 : size // 2 + width]


@njit(nogil=True, cache=True)
def _tally(prototypes: np.ndarray, voters: np.ndarray, leaves: np.ndarray, tally: np.ndarray) -> bool:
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
                part = np.uint32(prototypes[leaf, i])
                tally[i] += np.uint32(part > 0) << np.uint32((8 * part - 8) & 31)
    return voted


@njit(nogil=True, cache=True)
def _paint(
    prototypes: np.ndarray,
    voters: np.ndarray,
    leaves: np.ndarray,
    centres: np.ndarray,
    size: int,
    canvas: np.ndarray,
) -> None:
    """A pixel's four counters are one uint64 of `canvas`."""
    tally, strip = np.empty(size * size, np.uint32), np.zeros(len(canvas) * size, np.uint64)
    narrow, wide = tally.view(np.uint8), strip.view(np.uint16)
    first, last = len(canvas), 0
    for p in range(len(centres)):
        if _tally(prototypes, voters, leaves[p], tally):
            top = centres[p, 0]
            first, last, start = min(first, top), max(last, top + size), np.uint64(4 * top * size)
            for i in range(np.uint64(len(narrow))):
                wide[start + i] += narrow[i]
        if first < last and ends_column(centres, p):
            flush_strip(strip, first, last, centres[p, 1], canvas)
            first, last = len(canvas), 0


def pool_votes(votes: np.ndarray, side: int) -> np.ndarray:
    """Each pixel's votes with those of the square around it: their sum or, if that overflows, mean."""
    if side == 1:
        return votes
    return cv2.boxFilter(votes, -1, (side, side), normalize=int(votes.max()) * side**2 > MAX_VOTES)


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
