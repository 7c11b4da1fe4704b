"""The result for one frame."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any

import cv2
import numpy as np
from numba import njit

from handforest.data.boxes import Box
from handforest.data.hand import Hand, find_hands
from handforest.data.labels import Part
from handforest.data.settings import Settings
from handforest.pipeline.predict import Tile

_FOREARM = int(Part.FOREARM)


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
        # Where the forest looked.
        self.regions = tuple(tile.box for tile in tiles) if regions is None else regions

    @cached_property
    def levels(self) -> np.ndarray:
        """(H, W) uint8: 255 times the probability of hand or forearm. Where tiles meet, the surer wins."""
        canvas = np.zeros(self.shape, np.uint8)
        for tile, levels in self._enlarged:
            np.maximum(canvas[tile.box.slices], levels, out=canvas[tile.box.slices])
        return _frozen(canvas)

    @cached_property
    def parts(self) -> np.ndarray:
        """(H, W) uint8 `Part`s. The forearm is named here even when the mask leaves it out."""
        return _frozen(self._parts_above(self._cut))

    @cached_property
    def possible_parts(self) -> np.ndarray:
        """As `parts`, but wherever a hand has any chance, whatever the threshold."""
        return _frozen(self._parts_above(0))

    @cached_property
    def mask(self) -> np.ndarray:
        """(H, W) bool."""
        mask = np.zeros(self.shape, bool)
        for tile, levels in self._enlarged:
            _mark(levels, tile.box.x, tile.box.y, self._cut, mask)
            if not self.settings.forearm:
                mask[tile.box.slices] &= self.parts[tile.box.slices] != _FOREARM
        return _frozen(mask)

    @cached_property
    def probability_levels(self) -> np.ndarray:
        """(H, W) uint8: 255 times `probability`."""
        if self.settings.forearm:
            return self.levels
        return _frozen(self.levels * (self.possible_parts != _FOREARM))

    @cached_property
    def probability(self) -> np.ndarray:
        """(H, W) float32: the chance of being in the mask, which is where this tops the threshold."""
        return _frozen(np.divide(self.probability_levels, 255, dtype=np.float32))

    @cached_property
    def hands(self) -> tuple[Hand, ...]:
        """The mask's connected pieces."""
        return find_hands(self.mask)

    def resized(self, shape: tuple[int, int]) -> "Segmentation":
        """The same answer of a colour model, for the frame at another size."""
        if shape == self.shape:
            return self
        tiles = [_resampled(tile, self.shape, shape) for tile in self.tiles]
        return Segmentation(shape, tiles, self.settings, self.timings)

    def __getstate__(self) -> dict[str, Any]:
        """Results can be sent to other processes: their parts are found first."""
        state = {name: value for name, value in vars(self).items() if name != "_enlarged"}
        return state | {"tiles": tuple(replace(tile, parts=tile.parts().copy) for tile in self.tiles)}

    @property
    def _cut(self) -> int:
        return int(self.settings.threshold * 255)

    @cached_property
    def _enlarged(self) -> list[tuple[Tile, np.ndarray]]:
        """Each tile with its probability at the size of its box, or 0 where another tile is surer."""
        enlarged = [(tile, cv2.resize(tile.probability, tile.box.size)) for tile in self.tiles]
        for tile, levels in enlarged:
            if tile.allowed is not None:
                levels *= tile.allowed
        for pair in combinations(enlarged, 2):
            if shared := pair[0][0].box.overlap(pair[1][0].box):
                first, second = (levels[shared.moved(-t.box.x, -t.box.y).slices] for t, levels in pair)
                first *= first > second
                second *= first == 0
        return enlarged

    def _parts_above(self, cut: int) -> np.ndarray:
        parts = np.zeros(self.shape, np.uint8)
        for tile, levels in self._enlarged:
            _name(levels, tile.parts(), tile.box.x, tile.box.y, cut, parts)
        return parts


def _resampled(tile: Tile, old: tuple[int, int], new: tuple[int, int]) -> Tile:
    """A tile for a frame of another shape. Its box is rounded to whole pixels, but its outlines stay put."""
    box = tile.box.mapped(old, Box(0, 0, *new[::-1]))
    matrix = np.zeros((2, 3))  # from the new box to the tile's pixels
    for axis in range(2):
        step, density = old[1 - axis] / new[1 - axis], tile.probability.shape[1 - axis] / tile.box.size[axis]
        matrix[axis, axis] = step * density
        matrix[axis, 2] = ((box[axis] + 0.5) * step - tile.box[axis]) * density - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return Tile(
        box, cv2.warpAffine(tile.probability, matrix, box.size, None, flags, cv2.BORDER_REPLICATE), tile.parts
    )


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


@njit(nogil=True, cache=True)
def _mark(levels: np.ndarray, left: int, top: int, cut: int, mask: np.ndarray) -> None:
    """Set `mask` where a tile's `levels` are above `cut`."""
    for y in range(len(levels)):
        level, marked = levels[y], mask[top + y, left:].view(np.uint8)
        for x in range(len(level)):
            marked[x] |= level[x] > np.uint8(cut)


@njit(nogil=True, cache=True)
def _name(levels: np.ndarray, names: np.ndarray, left: int, top: int, cut: int, parts: np.ndarray) -> None:
    """Where a tile's `levels` are above `cut`, write the nearest of its coarser `names` into `parts`."""
    height, width = levels.shape
    columns, name, last = np.empty(width, np.uint32), np.empty(width, np.uint8), -1
    for x in range(width):
        columns[x] = (2 * x + 1) * names.shape[1] // (2 * width)
    for y in range(height):
        row = (2 * y + 1) * len(names) // (2 * height)
        if row != last:
            coarse, last = names[row], row
            for x in range(width):
                name[x] = coarse[columns[x]]
        level, part = levels[y], parts[top + y, left:]
        for x in range(width):
            new, old = name[x], part[x]
            part[x] = new if level[x] > np.uint8(cut) else old
