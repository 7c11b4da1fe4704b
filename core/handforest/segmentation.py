"""The result for one frame."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numba import njit

from handforest.boxes import Box
from handforest.features.resample import resize_labels
from handforest.hands import Hand, find_hands
from handforest.labels import Part
from handforest.predict import Tile
from handforest.settings import Settings


class Segmentation:
    """Every pixel's label. The arrays have the frame's size, are made on first use and are read-only."""

    def __init__(
        self,
        shape: tuple[int, int],
        tiles: Sequence[Tile],
        settings: Settings,
        timings: dict[str, float],
        regions: tuple[Box, ...] | None = None,
    ) -> None:
        self.shape = shape  # height, width
        self.tiles = tuple(tiles)
        self.settings = settings
        self.timings = timings  # seconds in each stage, summed over threads
        self.regions = (
            tuple(tile.box for tile in tiles) if regions is None else regions
        )  # where the forest looked

    @cached_property
    def levels(self) -> np.ndarray:
        """(H, W) uint8: 255 times the probability of hand or forearm. Where tiles meet, the surer wins."""
        if [levels.shape for levels in self._tile_levels] == [self.shape]:
            return _frozen(self._tile_levels[0].view())
        canvas = np.zeros(self.shape, np.uint8)
        for tile, levels in zip(self.tiles, self._tile_levels, strict=True):
            np.maximum(canvas[tile.box.slices], levels, out=canvas[tile.box.slices])
        return _frozen(canvas)

    @cached_property
    def parts(self) -> np.ndarray:
        """(H, W) uint8 `Part`s. The forearm is named here even when the mask leaves it out."""
        return _frozen(self._parts_above(self._cut))

    @cached_property
    def mask(self) -> np.ndarray:
        """(H, W) bool."""
        mask = self.levels > self._cut
        if not self.settings.forearm:
            mask &= self.parts != int(Part.FOREARM)
        return _frozen(mask)

    @cached_property
    def probability(self) -> np.ndarray:
        """(H, W) float32: the chance of being in the mask, which is where this tops the threshold."""
        levels = self.levels
        if not self.settings.forearm:
            levels = levels * (self._parts_above(0) != int(Part.FOREARM))
        return _frozen(np.divide(levels, 255, dtype=np.float32))

    @cached_property
    def hands(self) -> tuple[Hand, ...]:
        """The mask's connected pieces."""
        return find_hands(self.mask)

    def __getstate__(self) -> dict[str, Any]:
        """Results can be sent to other processes: their parts are found first."""
        return self.__dict__ | {"tiles": tuple(replace(tile, parts=tile.parts().copy) for tile in self.tiles)}

    @property
    def _cut(self) -> int:
        return int(self.settings.threshold * 255)

    @cached_property
    def _tile_levels(self) -> list[np.ndarray]:
        """Each tile's probability at the size of its box."""
        enlarged = [cv2.resize(tile.probability, tile.box.size) for tile in self.tiles]
        for tile, levels in zip(self.tiles, enlarged, strict=True):
            if tile.allowed is not None:
                levels *= tile.allowed
        return enlarged

    def _parts_above(self, cut: int) -> np.ndarray:
        parts = np.zeros(self.shape, np.uint8)
        for tile, levels in zip(self.tiles, self._tile_levels, strict=True):
            _name(
                levels,
                resize_labels(tile.parts(), tile.box.size),
                tile.box.x,
                tile.box.y,
                cut,
                self.levels,
                parts,
            )
        return parts


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


@njit(nogil=True, cache=True)
def _name(
    levels: np.ndarray,
    names: np.ndarray,
    left: int,
    top: int,
    cut: int,
    highest: np.ndarray,
    parts: np.ndarray,
) -> None:
    """Write a tile's `names` into `parts` where its `levels` are the highest of any, and above `cut`."""
    least = np.uint8(cut)
    for y in range(len(levels)):
        level, name, best, part = levels[y], names[y], highest[top + y, left:], parts[top + y, left:]
        for x in range(len(level)):
            new, old = name[x], part[x]
            part[x] = new if (level[x] == best[x]) & (level[x] > least) else old
