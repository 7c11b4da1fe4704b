"""The result for one frame."""

from collections.abc import Sequence
from functools import cached_property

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

    @property
    def levels(self) -> np.ndarray:
        """(H, W) uint8: 255 times the probability of hand or forearm."""
        return self._maps[0]

    @property
    def parts(self) -> np.ndarray:
        """(H, W) uint8 `Part`s. The forearm is named here even when the mask leaves it out."""
        return self._maps[1]

    @cached_property
    def mask(self) -> np.ndarray:
        """(H, W) bool."""
        mask = self.parts > 0
        if not self.settings.forearm:
            mask &= self.parts != int(Part.FOREARM)
        return _frozen(mask)

    @cached_property
    def probability(self) -> np.ndarray:
        """(H, W) float32: the chance of being in the mask, which is where this tops the threshold."""
        levels = self.levels
        if not self.settings.forearm:
            levels = levels * (self._compose(cut=-1)[1] != int(Part.FOREARM))
        return _frozen(np.divide(levels, 255, dtype=np.float32))

    @cached_property
    def hands(self) -> tuple[Hand, ...]:
        """The mask's connected pieces."""
        return find_hands(self.mask)

    @cached_property
    def _maps(self) -> tuple[np.ndarray, np.ndarray]:
        return self._compose(cut=int(self.settings.threshold * 255))

    def _compose(self, cut: int) -> tuple[np.ndarray, np.ndarray]:
        """The uint8 probability, and the parts where it is above `cut`. Where tiles meet, the surer wins."""
        probability, parts = np.zeros(self.shape, np.uint8), np.zeros(self.shape, np.uint8)
        for tile in self.tiles:
            size = tile.box.width, tile.box.height
            levels = cv2.resize(tile.probability, size)
            if tile.allowed is not None:
                levels *= tile.allowed
            _lay(levels, resize_labels(tile.parts, size), tile.box.x, tile.box.y, cut, probability, parts)
        return _frozen(probability), _frozen(parts)


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


@njit(nogil=True, cache=True)
def _lay(
    levels: np.ndarray,
    names: np.ndarray,
    left: int,
    top: int,
    cut: int,
    probability: np.ndarray,
    parts: np.ndarray,
) -> None:
    least = np.int16(cut)
    for y in range(len(levels)):
        level, name = levels[y], names[y]
        old_level, old_name = probability[top + y, left:], parts[top + y, left:]
        for x in range(len(level)):
            new, kept = name[x], old_name[x]
            old_name[x] = new if (level[x] > old_level[x]) & (np.int16(level[x]) > least) else kept
            old_level[x] = max(level[x], old_level[x])
