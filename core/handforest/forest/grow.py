"""Grow one tree."""

from typing import Literal, Self

import numpy as np
from numba import njit
from pydantic import Field, model_validator

from handforest.forest.leaves import summarise_leaf
from handforest.forest.mapping import label_codes, two_means
from handforest.forest.patches import Patches
from handforest.forest.route import feature, fill_offsets
from handforest.forest.split import MAX_VALUE, best_split
from handforest.forest.trees import MAX_PATCH_SIZE, MAX_TREES, MAX_VOTES, NODE, Forest, join
from handforest.support.schema import Schema


class ForestRecipe(Schema):
    """What is fixed when a forest is trained."""

    trees: int = Field(8, ge=1, le=MAX_TREES)
    patch_size: int = Field(16, ge=1, le=MAX_PATCH_SIZE)  # of the label patch; 1 is a per-pixel forest
    shrink: Literal[1, 2, 4] = 2  # label pixels to one channel pixel
    patches: int = Field(200_000, ge=1, le=20_000_000)  # drawn for each tree
    near_share: float = Field(0.5, ge=0, le=1)  # of the patches, on or beside a hand
    max_depth: int = Field(24, ge=1, le=64)
    min_leaf: int = Field(8, ge=1)  # patches
    candidates: int = Field(100, ge=1, le=10_000)  # features tried at each node
    node_samples: int = Field(2000, ge=16, le=100_000)  # a larger node is split by this many of its patches
    subspace: int = Field(48, ge=1, le=4096)  # label pixels that the intermediate mapping sees
    levels: int = Field(256, ge=2, le=256)  # of a leaf's marginal; fewer make a smaller file
    negligible: float = Field(0.0, ge=0, le=0.5)  # a leaf that is nowhere above this is stored as empty
    criterion: Literal["gini", "entropy"] = "gini"
    parts: bool = True  # false trains on masks alone
    part_weight: float = Field(1.0, ge=0)  # of the parts in the mapping, against hand or background

    @model_validator(mode="after")
    def _votes_fit(self) -> Self:
        if self.trees * self.patch_size**2 > MAX_VOTES:
            raise ValueError(f"trees times the square of patch_size must be at most {MAX_VOTES}")
        return self


def grow_tree(patches: Patches, probes: np.ndarray, recipe: ForestRecipe, rng: np.random.Generator) -> Forest:
    """A forest of one tree, whose nodes choose among `probes`."""
    order = np.arange(len(patches.sites))
    capacity = 2 * max(1, len(order) // recipe.min_leaf)
    nodes = np.zeros(capacity, NODE)
    spans = np.zeros((capacity, 2), np.int64)
    n_nodes = _grow(
        *patches,
        np.roll(probes, -1, axis=2),  # (dy, dx, channel), as the patches' pixels lie
        label_codes(recipe.part_weight if recipe.parts else 0.0),
        recipe.max_depth,
        recipe.min_leaf,
        min(recipe.candidates, len(probes)),
        recipe.node_samples,
        min(recipe.subspace, recipe.patch_size**2),
        recipe.criterion == "entropy",
        rng,
        order,
        nodes,
        spans,
    )
    nodes = nodes[:n_nodes]
    ends = np.flatnonzero(nodes["child"] < 0)
    nodes["child"][ends] = ~np.arange(len(ends))
    marginals, prototypes = np.zeros((2, len(ends), recipe.patch_size, recipe.patch_size), np.uint8)
    for (start, stop), marginal, prototype in zip(spans[ends], marginals, prototypes, strict=True):
        summarise_leaf(patches.labels, order[start:stop], marginal.ravel(), prototype.ravel())
    step = 255 / (recipe.levels - 1)
    marginals = np.rint(np.rint(np.arange(256) / step) * step).astype(np.uint8)[marginals]
    empty = marginals.max(axis=(1, 2)) <= 255 * recipe.negligible
    marginals[empty] = prototypes[empty | (not recipe.parts)] = 0
    return join([Forest(probes, nodes, np.zeros(1, np.int32), marginals, prototypes, recipe.shrink)])


@njit(nogil=True, cache=True)
def _grow(
    pixels: np.ndarray,
    sites: np.ndarray,
    labels: np.ndarray,
    probes: np.ndarray,
    codes: np.ndarray,
    max_depth: int,
    min_leaf: int,
    n_candidates: int,
    node_samples: int,
    n_subspace: int,
    entropy: bool,
    rng: np.random.Generator,
    order: np.ndarray,
    nodes: np.ndarray,
    spans: np.ndarray,
) -> int:
    """Fill `nodes`, depth first, and return their number. Node i's patches are `order[slice(*spans[i])]`."""
    probe_ids, pixel_ids = np.arange(len(probes)), np.arange(labels.shape[1])
    candidates = np.empty((n_candidates, 2, 3), np.int16)
    room = min(node_samples, len(order))
    samples = np.empty(room, np.int64)
    subspace = np.empty((room, n_subspace), np.uint8)
    classes = np.empty(room, np.uint8)
    values = np.empty((n_candidates, room), np.int16)
    spans[0, 1] = len(order)
    n_nodes, waiting = 1, [(0, 0)]
    while waiting:
        node, depth = waiting.pop()
        nodes[node].child = -1
        start, stop = spans[node, 0], spans[node, 1]
        if depth == max_depth or stop - start < 2 * min_leaf:
            continue

        n_samples = min(room, stop - start)
        phase = int(rng.random() * (stop - start))
        _shuffle_front(pixel_ids, n_subspace, rng)
        for i in range(n_samples):  # evenly spread, and so in the order of memory
            samples[i] = order[start + (i * (stop - start) + phase) // n_samples]
            for j in range(n_subspace):
                subspace[i, j] = labels[np.uint64(samples[i]), np.uint64(pixel_ids[j])]
        if not 0 < two_means(subspace[:n_samples], codes, rng, classes) < n_samples:
            continue

        _shuffle_front(probe_ids, n_candidates, rng)
        for j in range(n_candidates):
            for side in range(2):
                for axis in range(3):
                    candidates[j, side, axis] = probes[probe_ids[j], side, axis]
        _read_features(pixels, sites, samples[:n_samples], candidates, values)
        best, threshold = best_split(values, classes[:n_samples], min(min_leaf, n_samples // 2), entropy)
        if best < 0:
            continue
        middle = start + _partition(pixels, sites, order[start:stop], candidates[best : best + 1], threshold)
        if min(middle - start, stop - middle) < min_leaf:
            continue

        nodes[node].probe, nodes[node].threshold, nodes[node].child = probe_ids[best], threshold, n_nodes
        spans[n_nodes, 0], spans[n_nodes, 1] = start, middle
        spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = middle, stop
        waiting.append((n_nodes + 1, depth + 1))
        waiting.append((n_nodes, depth + 1))
        n_nodes += 2
    return n_nodes


@njit(nogil=True, cache=True)
def _shuffle_front(items: np.ndarray, count: int, rng: np.random.Generator) -> None:
    for i in range(count):
        j = i + int(rng.random() * (len(items) - i))
        items[i], items[j] = items[j], items[i]


@njit(nogil=True, cache=True)
def _read_features(
    pixels: np.ndarray, sites: np.ndarray, samples: np.ndarray, probes: np.ndarray, values: np.ndarray
) -> None:
    offsets = np.empty(2 * len(probes), np.int32)
    geometry = (0, 0)
    for i in range(len(samples)):
        site = samples[i]
        if geometry != (sites[site, 1], sites[site, 2]):
            geometry = (sites[site, 1], sites[site, 2])
            fill_offsets(probes, geometry[0], geometry[1], offsets)
        origin = sites[site, 0]
        for j in range(len(probes)):
            values[j, i] = min(max(feature(pixels, origin, offsets, j), -MAX_VALUE), MAX_VALUE)


@njit(nogil=True, cache=True)
def _partition(
    pixels: np.ndarray, sites: np.ndarray, samples: np.ndarray, probe: np.ndarray, threshold: int
) -> int:
    """Move the samples that go left to the front, keeping their order, and return their number."""
    values = np.empty((1, len(samples)), np.int16)
    _read_features(pixels, sites, samples, probe, values)
    right = np.empty_like(samples)
    n_left = n_right = 0
    for i in range(len(samples)):
        samples[n_left] = right[n_right] = samples[i]
        n_left += values[0, i] <= threshold
        n_right += values[0, i] > threshold
    for i in range(n_right):
        samples[n_left + i] = right[i]
    return n_left
