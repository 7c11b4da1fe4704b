"""Send patches down the trees to their leaves."""

from functools import partial

import numpy as np
from numba import njit

from handforest.forest.trees import Forest
from handforest.threads import thread_count, thread_map

_BLOCK = 128  # patches routed in step, so that their loads overlap
_WORTH_A_THREAD = 5000  # leaves to find
_SCOUTS, _NEXT_TO_NONE = 4, 0.16  # trees, and their mean probability over a patch
_STEPS = 6  # levels between two sweeps for the patches that have arrived; until then they stay put


def margin_for(reach: int) -> int:
    """The margin that a stack needs for probes of this reach, with a pixel to spare for smoothing."""
    return reach + 1


@njit(cache=True)  # too short to be worth letting go of the GIL, as is `patch_origins`
def fill_offsets(probes: np.ndarray, plane: int, pitch: int, offsets: np.ndarray) -> None:
    """Write each probe's two offsets into a flattened stack, from a patch's centre in channel 0."""
    for i in range(len(probes)):
        for side in range(2):
            offsets[2 * i + side] = (
                probes[i, side, 0] * plane + probes[i, side, 1] * pitch + probes[i, side, 2]
            )


@njit(nogil=True, cache=True, inline="always")
def feature(pixels: np.ndarray, origin: int, offsets: np.ndarray, probe: int) -> int:
    """The value that Eq. 1 compares. Unsigned indices spare Numba's check for negative ones."""
    first = pixels[np.uint64(origin + offsets[np.uint64(2 * probe)])]
    second = pixels[np.uint64(origin + offsets[np.uint64(2 * probe + 1)])]
    return np.int32(first) - np.int32(second)  # type: ignore[return-value]


@njit(cache=True)
def patch_origins(centres: np.ndarray, pitch: int, margin: int, shrink: int) -> np.ndarray:
    """Where each (y, x) label pixel of `centres` lies in channel 0 of a flattened stack."""
    origins = np.empty(len(centres), np.int64)
    for i in range(len(centres)):
        origins[i] = (centres[i, 0] // shrink + margin) * pitch + centres[i, 1] // shrink + margin
    return origins


def route(
    forest: Forest, stack: np.ndarray, margin: int, centres: np.ndarray, screen: bool = False
) -> np.ndarray:
    """The (P, T) int32 leaves of the patches at (P, 2) `centres`.

    With `screen`, a few trees go first. Where they find next to no hand, their leaves stand for all.
    """
    if margin < margin_for(forest.reach):
        raise ValueError("the stack's margin is narrower than the probes' reach")
    _, height, pitch = stack.shape
    offsets = np.empty(2 * len(forest.probes), np.int32)
    fill_offsets(forest.probes, height * pitch, pitch, offsets)
    origins, roots = patch_origins(centres, pitch, margin, forest.shrink), forest.roots
    leaves_of = partial(_leaves, stack.ravel(), offsets, forest.nodes)
    if not screen or len(roots) < 2 * _SCOUTS:
        return leaves_of(origins, roots)
    first = leaves_of(origins, roots[:_SCOUTS])
    leaves = first.take(np.arange(len(roots)), axis=1, mode="wrap")
    doubtful = forest.hand_shares[first].sum(axis=1) > _SCOUTS * _NEXT_TO_NONE
    leaves[doubtful, _SCOUTS:] = leaves_of(origins[doubtful], roots[_SCOUTS:])
    return leaves


def _leaves(
    pixels: np.ndarray, offsets: np.ndarray, nodes: np.ndarray, origins: np.ndarray, roots: np.ndarray
) -> np.ndarray:
    leaves = np.empty((len(origins), len(roots)), np.int32)
    n_shares = max(1, min(thread_count(), leaves.size // _WORTH_A_THREAD))
    bounds = [len(origins) * share // n_shares for share in range(n_shares + 1)]
    thread_map(
        lambda rows: _route(pixels, origins[rows], offsets, nodes, roots, leaves[rows]),
        list(map(slice, bounds, bounds[1:])),
    )
    return leaves


@njit(nogil=True, cache=True)
def _route(
    pixels: np.ndarray,
    origins: np.ndarray,
    offsets: np.ndarray,
    nodes: np.ndarray,
    roots: np.ndarray,
    leaves: np.ndarray,
) -> None:
    patches = np.empty(_BLOCK, np.uint32)  # those still on their way down
    starts = np.empty(_BLOCK, np.int64)  # their origins
    places = np.empty(_BLOCK, np.uint32)  # the node that each has reached
    for tree in range(len(roots)):
        for first in range(0, len(origins), _BLOCK):
            n_moving = min(_BLOCK, len(origins) - first)
            for i in range(n_moving):
                patches[i], starts[i], places[i] = first + i, origins[first + i], roots[tree]
            while n_moving:
                # Nothing here branches, and no store waits for its address.
                for _ in range(_STEPS):
                    for i in range(n_moving):
                        place = places[i]
                        node = nodes[place]
                        value = feature(pixels, starts[i], offsets, node.probe)
                        places[i] = max(np.int32(node.child + (value > node.threshold)), np.int32(place))
                n_kept = np.uint64(0)
                for i in range(n_moving):
                    patch, start, place = patches[i], starts[i], places[i]
                    child = nodes[place].child
                    leaves[patch, tree] = ~child
                    patches[n_kept], starts[n_kept], places[n_kept] = patch, start, place
                    n_kept += np.uint64(child >= 0)
                n_moving = int(np.int64(n_kept))
