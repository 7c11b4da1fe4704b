"""Send patches down the trees to their leaves."""

import numpy as np
from numba import njit

from handforest.forest.trees import Forest

ZOOM_ONE = 16  # a patch's zoom multiplies its probes' offsets, in steps of 1/16
_BLOCK = 256  # patches routed in step, so that their loads overlap


def zoom_steps(zooms: np.ndarray) -> np.ndarray:
    return np.rint(zooms * ZOOM_ONE).astype(np.int64)


def margin_for(reach: int, zoom: float = 1.0) -> int:
    """The margin that a stack needs for probes of this reach, with a pixel to spare for smoothing."""
    return (reach * round(zoom * ZOOM_ONE) + ZOOM_ONE // 2) // ZOOM_ONE + 1


@njit(nogil=True, cache=True)
def fill_offsets(probes: np.ndarray, plane: int, pitch: int, zoom: int, offsets: np.ndarray) -> None:
    """Write each probe's two offsets into a flattened stack, from a patch's centre in channel 0."""
    for i in range(len(probes)):
        for side in range(2):
            dy = (probes[i, side, 1] * zoom + ZOOM_ONE // 2) // ZOOM_ONE
            dx = (probes[i, side, 2] * zoom + ZOOM_ONE // 2) // ZOOM_ONE
            offsets[i, side] = probes[i, side, 0] * plane + dy * pitch + dx


@njit(nogil=True, cache=True, inline="always")
def feature(pixels: np.ndarray, origin: int, offsets: np.ndarray, probe: int) -> int:
    """The value that Eq. 1 compares. Unsigned indices spare Numba's check for negative ones."""
    first = pixels[np.uint64(origin + offsets[np.uint64(probe), 0])]
    second = pixels[np.uint64(origin + offsets[np.uint64(probe), 1])]
    return np.int32(first) - np.int32(second)  # type: ignore[return-value]


def patch_origins(stack: np.ndarray, margin: int, shrink: int, centres: np.ndarray) -> np.ndarray:
    """Where each (y, x) label pixel of `centres` lies in the flattened stack's channel 0."""
    return (
        (centres[:, 0] // shrink + margin).astype(np.int64) * stack.shape[2]
        + centres[:, 1] // shrink
        + margin
    )


def route(
    forest: Forest, stack: np.ndarray, margin: int, centres: np.ndarray, zooms: np.ndarray | None = None
) -> np.ndarray:
    """The (P, T) int32 leaves of the patches at (P, 2) `centres`, each with an optional zoom."""
    if margin < margin_for(forest.reach, 1.0 if zooms is None else float(zooms.max(initial=0))):
        raise ValueError("the stack's margin is narrower than the probes' reach")
    if zooms is None:
        steps, levels = np.array([ZOOM_ONE], np.int64), np.zeros(len(centres), np.int64)
    else:
        steps, levels = np.unique(zoom_steps(zooms), return_inverse=True)
    offsets = np.empty((len(steps), len(forest.probes), 2), np.int32)
    for step, table in zip(steps, offsets, strict=True):
        fill_offsets(forest.probes, stack[0].size, stack.shape[2], step, table)
    leaves = np.empty((len(centres), len(forest.roots)), np.int32)
    _route(
        stack.ravel(),
        patch_origins(stack, margin, forest.shrink, centres),
        levels * len(forest.probes),
        offsets.reshape(-1, 2),
        forest.nodes,
        forest.roots,
        leaves,
    )
    return leaves


@njit(nogil=True, cache=True)
def _route(
    pixels: np.ndarray,
    origins: np.ndarray,
    tables: np.ndarray,
    offsets: np.ndarray,
    nodes: np.ndarray,
    roots: np.ndarray,
    leaves: np.ndarray,
) -> None:
    patches = np.empty(_BLOCK, np.uint32)  # those still on their way down
    places = np.empty(_BLOCK, np.uint32)  # the node that each has reached
    for start in range(0, len(origins), _BLOCK):
        for tree in range(len(roots)):
            n_moving = min(_BLOCK, len(origins) - start)
            root_child = nodes[roots[tree]].child
            for i in range(n_moving):
                patches[i], places[i] = start + i, roots[tree]
                leaves[start + i, tree] = ~root_child
            while n_moving and root_child >= 0:
                n_kept = 0
                for i in range(n_moving):
                    patch, node = patches[i], nodes[places[i]]
                    value = feature(pixels, origins[patch], offsets, tables[patch] + node.probe)
                    place = np.uint32(node.child + (value > node.threshold))
                    child = nodes[place].child
                    # Written whether or not the patch has arrived, so that nothing here branches.
                    leaves[patch, tree] = ~child
                    patches[np.uint64(n_kept)], places[np.uint64(n_kept)] = patch, place
                    n_kept += child >= 0
                n_moving = n_kept
