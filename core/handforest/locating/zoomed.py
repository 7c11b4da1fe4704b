"""One located hand, as the forest sees it."""

from dataclasses import dataclass

import cv2
import numpy as np

from handforest.boxes import Box
from handforest.features.likelihood import colour_likelihood, guided_filter
from handforest.features.luv import luv_channels
from handforest.features.resample import Size, pad, resize
from handforest.labels import PARTS
from handforest.locating.method import Region

CHANNELS = (
    "zero",
    *"LUV",
    "locator: hand",
    *(f"locator: {part.name.lower()}" for part in PARTS),
    "colour likelihood",
    "guided, near",
    "guided, far",
)
LUV, GUESS, PART_MAPS, LIKELIHOOD, GUIDED = range(1, 4), 4, range(5, 9), 9, range(10, 12)
_RADII = (2, 6)
_FAINTEST = 12  # of 255
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(eq=False)
class ZoomedHand(Region):
    box: Box
    size: Size
    rgb: np.ndarray  # the box's pixels
    maps: np.ndarray  # (5, h, w) uint8: the locator's, over the box

    def stack(self, size: Size, shrink: int, margin: int) -> np.ndarray:
        inner = size[0] // shrink, size[1] // shrink
        stack = np.empty((len(CHANNELS), inner[1] + 2 * margin, inner[0] + 2 * margin), np.uint8)
        stack[0] = 0
        luv, guess = stack[LUV.start : LUV.stop], stack[GUESS]
        luv_channels(pad(resize(self.rgb, inner), margin), luv)
        for coarse, channel in zip(self.maps, stack[GUESS : PART_MAPS.stop], strict=True):
            pad(cv2.resize(coarse, inner), margin, channel)
        colour_likelihood(luv.reshape(3, -1), guess.ravel(), stack[LIKELIHOOD].ravel())
        guided_filter(luv, guess, _RADII, stack[GUIDED.start : GUIDED.stop])
        return stack

    def select(self, centres: np.ndarray, size: Size, stride: int) -> np.ndarray:
        """Leave out the corners of the box that are far from any sign of a hand."""
        grid = self.maps.shape[1:]
        signs = cv2.dilate(self.maps[0], _CROSS) > _FAINTEST
        return centres[signs[centres[:, 0] * grid[0] // size[1], centres[:, 1] * grid[1] // size[0]]]
