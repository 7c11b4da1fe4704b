"""A trained forest, as flat arrays.

The forest reads a *stack*: (C, H, W) uint8 channels, `shrink` times coarser than the labels,
with a margin on every side. Channel 0 is all zeros, so that every feature is one subtraction.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from handforest.data.labels import Part
from handforest.errors import ModelError

# A patch goes to node `child` if its feature is at most `threshold`, else to `child + 1` (Eq. 1).
# At the end of a tree `child` is negative, and `~child` is the leaf.
NODE = np.dtype([("probe", "<u2"), ("threshold", "<i2"), ("child", "<i4")])

EMPTY_LEAF = 0  # no hand anywhere in the patch
MAX_TREES = 255
MAX_PATCH_SIZE = 64
MAX_PROBES = 2**16
MAX_REACH = 128
MAX_VOTES = 2**16 - 1  # trees times pixels in a patch: what a pixel's vote counter holds


@dataclass(frozen=True, eq=False)
class Forest:
    probes: np.ndarray  # (F, 2, 3) int16: a feature is the first (channel, dy, dx) less the second
    nodes: np.ndarray  # (N,) NODE; children come after their parent
    roots: np.ndarray  # (T,) int32
    marginals: np.ndarray  # (L, w, w) uint8: 255 times each pixel's probability of hand
    prototypes: np.ndarray  # (L, w, w) uint8: a part for each pixel, or 0 for no vote (Eq. 5)
    shrink: int  # label pixels to one channel pixel

    @property
    def patch_size(self) -> int:
        return self.marginals.shape[1]

    @cached_property
    def voters(self) -> np.ndarray:
        """(L,) bool: the leaves that vote for any part."""
        return self.prototypes.max(axis=(1, 2)) > 0

    @cached_property
    def hand_shares(self) -> np.ndarray:
        """(L,) float32: each leaf's mean probability of hand."""
        rows = self.marginals.reshape(len(self.marginals), -1)
        return cv2.reduce(rows, 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F).ravel() / 255

    @cached_property
    def has_parts(self) -> bool:
        return bool(self.voters.any())

    @cached_property
    def reach(self) -> int:
        return probe_reach(self.probes)

    def with_trees(self, trees: slice) -> Self:
        return replace(self, roots=self.roots[trees].copy())

    def reached(self) -> np.ndarray:
        """(N,) bool: the nodes of its trees, which after `with_trees` are not all that it stores."""
        reached, level = np.zeros(len(self.nodes), bool), self.roots
        while len(level):
            reached[level] = True
            left = self.nodes["child"][level]
            level = np.union1d(left[left >= 0], left[left >= 0] + 1)
        return reached

    def to_arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        arrays = {
            "probes": self.probes,
            "nodes": self.nodes.view("<i4"),
            "roots": self.roots,
            "marginals": self.marginals,
            "prototypes": self.prototypes,
            "shrink": np.array([self.shrink], np.int32),
        }
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], n_channels: int, prefix: str = "") -> Self:
        """Rebuild a forest, checking every index, since the kernels do not."""

        def take(name: str, dtype: type, ndim: int) -> np.ndarray:
            array = arrays.get(prefix + name)
            if array is None or array.dtype != dtype or array.ndim != ndim or not array.size:
                raise ModelError(f"the array '{prefix}{name}' is missing or has the wrong type")
            return array

        nodes = take("nodes", np.int32, 1)
        forest = cls(
            take("probes", np.int16, 3),
            nodes[: len(nodes) // 2 * 2].view(NODE),
            take("roots", np.int32, 1),
            take("marginals", np.uint8, 3),
            take("prototypes", np.uint8, 3),
            int(take("shrink", np.int32, 1)[0]),
        )
        forest._check(n_channels)
        return forest

    def _check(self, n_channels: int) -> None:
        def require(holds: object, fault: str) -> None:
            if not holds:
                raise ModelError(fault)

        size, child = self.patch_size, self.nodes["child"].astype(np.int64)
        require(self.shrink in (1, 2, 4), "the channels' shrink is not 1, 2 or 4")
        require(
            self.probes.shape[1:] == (2, 3) and len(self.probes) <= MAX_PROBES, "the probes are misshapen"
        )
        channels = self.probes[..., 0]
        require(channels.min() >= 0 and channels.max() < n_channels, "a probe reads a missing channel")
        require(self.reach <= MAX_REACH, f"a probe reaches past {MAX_REACH} pixels")
        require(
            self.prototypes.shape == self.marginals.shape == (len(self.marginals), size, size),
            "the leaves are misshapen",
        )
        require(size <= MAX_PATCH_SIZE and len(self.roots) * size**2 <= MAX_VOTES, "the forest is too large")
        require(len(self.roots) <= MAX_TREES, f"there are over {MAX_TREES} trees")
        require(self.prototypes.max() <= Part.FOREARM, "a leaf votes for an unknown part")
        require(not self.marginals[EMPTY_LEAF].any(), "the first leaf is not empty")
        require(self.roots.min() >= 0 and self.roots.max() < len(child), "a root is out of range")
        require(self.nodes["probe"].max() < len(self.probes), "a node reads a missing probe")
        require(~child.min() < len(self.marginals), "a node points to a missing leaf")
        forward = (child > np.arange(len(child))) & (child + 1 < len(child))
        require((forward | (child < 0)).all(), "a tree does not end")


def probe_reach(probes: np.ndarray) -> int:
    """How far the probes read from a patch's centre, in channel pixels."""
    return int(np.abs(probes[..., 1:].astype(np.int32)).max())


def join(forests: Sequence[Forest]) -> Forest:
    """One forest of all the trees of `forests`, which share their probes. Equal leaves are stored once."""
    first = forests[0]
    blank = np.zeros((2, first.patch_size, first.patch_size), np.uint8)
    leaf_ids = {blank.tobytes(): EMPTY_LEAF}
    all_nodes, roots, n_nodes = [], [], 0
    for forest in forests:
        kept = forest.reached()
        places = np.cumsum(kept, dtype=np.int32) - 1 + n_nodes
        nodes = forest.nodes[kept]
        child = nodes["child"]
        ends = child < 0
        used, slots = np.unique(~child[ends], return_inverse=True)
        leaves = np.stack([forest.marginals[used], forest.prototypes[used]], axis=1)
        ids = np.array([leaf_ids.setdefault(leaf.tobytes(), len(leaf_ids)) for leaf in leaves], np.int32)
        child[ends] = ~ids[slots]
        child[~ends] = places[child[~ends]]
        all_nodes.append(nodes)
        roots.append(places[forest.roots])
        n_nodes += len(nodes)
    leaves = np.frombuffer(b"".join(leaf_ids), np.uint8).reshape(-1, *blank.shape)
    return Forest(
        first.probes,
        np.concatenate(all_nodes),
        np.concatenate(roots),
        leaves[:, 0].copy(),
        leaves[:, 1].copy(),
        first.shrink,
    )
