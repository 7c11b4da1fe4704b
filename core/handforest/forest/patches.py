"""Draw training patches from labelled stacks."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from handforest.data.labels import Part, is_hand
from handforest.errors import InputError
from handforest.forest.mapping import UNKNOWN
from handforest.forest.route import margin_for, patch_origins

_BLOCK = 2**26  # bytes; an allocation this large goes back to the system when it is freed


@dataclass(frozen=True, eq=False)
class Example:
    """One labelled region, and the patches to take from it."""

    stack: np.ndarray  # see `trees`
    margin: int
    labels: np.ndarray  # (H, W) uint8 `Part`s at the working size
    centres: np.ndarray  # (P, 2) int (y, x) in `labels`


class Patches(NamedTuple):
    """Training patches. Their features stay in the stacks and are read in place."""

    pixels: np.ndarray  # all the stacks, end to end, each as (H, W, C) so that a patch's features lie close
    sites: np.ndarray  # (N, 3) int64: origin in `pixels`, and the steps to the next row and the next column
    labels: np.ndarray  # (N, w * w) uint8, as `mapping` has them


def draw_centres(
    labels: np.ndarray, count: int, near_share: float, radius: int, rng: np.random.Generator
) -> np.ndarray:
    """Up to `count` known pixels as (P, 2) (y, x), `near_share` of them within `radius` of a hand."""
    known = labels != int(Part.UNKNOWN)
    near = cv2.dilate(is_hand(labels).view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8)).view(bool)
    n_near = round(count * near_share)
    pools = {True: np.flatnonzero(known & near), False: np.flatnonzero(known & ~near)}
    drawn = [
        rng.choice(pools[is_near], min(wanted, len(pools[is_near])), replace=False, shuffle=False)
        for is_near, wanted in ((True, n_near), (False, count - n_near))
    ]
    return np.stack(np.divmod(np.sort(np.concatenate(drawn)), labels.shape[1]), axis=1)


def draw_weighted(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` pixels as (P, 2) (y, x), each drawn in proportion to its weight; none if all weights are 0."""
    running = np.cumsum(weights, dtype=np.float64)
    targets = np.sort(rng.random(count if running[-1] else 0)) * running[-1]
    return np.stack(np.divmod(np.searchsorted(running, targets, "right"), weights.shape[1]), axis=1)


def gather(examples: Iterable[Example], patch_size: int, shrink: int, reach: int) -> Patches:
    pixels, sites, labels = _Pile(), _Pile(), _Pile()
    for example in examples:
        stack, centres = example.stack, example.centres
        if not len(centres):
            continue
        last = centres.max(axis=0) // shrink + 2 * example.margin
        if example.margin < margin_for(reach) or (last >= stack.shape[1:]).any():
            raise ValueError("a patch's probes would read outside its stack")
        site = np.empty((len(centres), 3), np.int64)
        n_channels, _, width = stack.shape
        origins = patch_origins(centres.astype(np.int32), width, example.margin, shrink)
        site[:, 0] = pixels.length + origins * n_channels
        site[:, 1:] = width * n_channels, n_channels
        padded = np.pad(np.minimum(example.labels, UNKNOWN), patch_size // 2, constant_values=UNKNOWN)
        windows = sliding_window_view(padded, (patch_size, patch_size))
        labels.append(windows[centres[:, 0], centres[:, 1]].reshape(len(centres), -1))
        pixels.append(cv2.transpose(stack.reshape(n_channels, -1)).ravel())
        sites.append(site)
    if not sites.length:
        raise InputError("there is nothing to train on: no pixel has a known label")
    return Patches(pixels.join(), sites.join(), labels.join())


class _Pile:
    """Concatenates many small arrays without holding them all twice."""

    def __init__(self) -> None:
        self.length = 0
        self._blocks: list[np.ndarray] = []
        self._loose: list[np.ndarray] = []
        self._loose_bytes = 0

    def append(self, array: np.ndarray) -> None:
        self._loose.append(array)
        self.length += len(array)
        self._loose_bytes += array.nbytes
        if self._loose_bytes > _BLOCK:
            self._blocks.append(np.concatenate(self._loose))
            self._loose, self._loose_bytes = [], 0

    def join(self) -> np.ndarray:
        """This empties the pile."""
        pieces, self._blocks, self._loose = self._blocks + self._loose, [], []
        joined = np.empty((self.length, *pieces[0].shape[1:]), pieces[0].dtype)
        while pieces:
            piece = pieces.pop()
            joined[self.length - len(piece) : self.length] = piece
            self.length -= len(piece)
        return joined
