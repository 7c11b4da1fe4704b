"""One located hand, as the forest sees it."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numba import njit

from handforest.data.boxes import Box
from handforest.data.labels import PARTS
from handforest.features.likelihood import colour_likelihood, guided_filter
from handforest.features.luv import LINEAR, fill_luv
from handforest.features.resample import Size, enlarge, pad, resize, scale_size
from handforest.methods.hands.looks import Closer
from handforest.methods.hands.options import Zoom
from handforest.model.method import Region
from handforest.results.hand import Sighting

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
_FIRST_LUV, _RADII = LUV.start, (2, 6)
_FAINTEST = 12  # of 255
_FAINT = 40  # the box holds all that is above this, and a little more


@dataclass(eq=False)
class ZoomedHand(Region):
    pooling = 5  # its few trees would leave specks of stray parts along an outline

    box: Box
    size: Size
    rgb: np.ndarray = field()  # the box's pixels
    guess: np.ndarray  # (1, h, w) uint8: the locator's probability of this hand, over the box
    parts: np.ndarray  # (4, h, w) uint8: and of each part, perhaps on a coarser grid
    sighting: Sighting | None = None

    @classmethod
    def around(cls, rgb: np.ndarray, closer: Closer, zoom: Zoom, sighting: Sighting) -> "ZoomedHand":
        grid, fine = closer.parts.shape[:2], closer.guess.shape
        x, y, width, height = Box(*cv2.boundingRect((closer.guess > _FAINT).view(np.uint8))).grown(1, fine)
        step = fine[0] // grid[0]
        left, top = x // step, y // step
        cells = Box(left, top, -(-(x + width) // step) - left, -(-(y + height) // step) - top)
        hand = cls.over(rgb, closer.box, cells, closer.guess, closer.parts.transpose(2, 0, 1), zoom, sighting)
        hand.box = _to_the_edges(hand.box, closer.box.height // grid[0], rgb.shape)
        hand.rgb = rgb[hand.box.slices]
        return hand

    @classmethod
    def over(
        cls,
        rgb: np.ndarray,
        look: Box,
        cells: Box,
        guess: np.ndarray,
        parts: np.ndarray,
        zoom: Zoom,
        sighting: Sighting | None = None,
    ) -> "ZoomedHand":
        """Some `cells` of the locator's uint8 maps, which span the box `look` of the frame."""
        box, fine = (cells.mapped(parts.shape[1:], onto) for onto in (look, Box(0, 0, *guess.shape[::-1])))
        scale = min(max((zoom.region_area / cells.area) ** 0.5, zoom.least), zoom.most)
        guess, parts = guess[None, *fine.slices].copy(), parts[:, *cells.slices].copy()
        return cls(box, scale_size(cells.size, scale), rgb[box.slices], guess, parts, sighting)

    def stack(self, size: Size, shrink: int, margin: int) -> np.ndarray:
        inner = size[0] // shrink, size[1] // shrink
        stack = np.empty((len(CHANNELS), inner[1] + 2 * margin, inner[0] + 2 * margin), np.uint8)
        _fill(pad(resize(self.rgb, inner), margin), self.guess, self.parts, LINEAR, margin, stack)
        return stack

    def select(self, centres: np.ndarray, size: Size, stride: int) -> np.ndarray:
        """Leave out the corners of the box that are far from any sign of a hand."""
        return _near_signs(self.guess[0], centres, *size)


def _to_the_edges(box: Box, cell: int, shape: tuple[int, ...]) -> Box:
    """A box within a cell of the frame's edge goes all the way, or an arm would stop just short of it."""
    left, top = (start * (start > cell) for start in box[:2])
    right, bottom = (
        side if side - start - length <= cell else start + length
        for start, length, side in zip(box[:2], box.size, shape[1::-1], strict=True)
    )
    return Box(left, top, right - left, bottom - top)


@njit(nogil=True, cache=True)
def _fill(
    rgb: np.ndarray, guess: np.ndarray, parts: np.ndarray, linear: np.ndarray, margin: int, stack: np.ndarray
) -> None:
    """One kernel, so that two hands are worked on side by side with no wait for the GIL."""
    stack[0] = 0
    luv = stack[_FIRST_LUV:GUESS]
    fill_luv(rgb, linear, luv)
    enlarge(guess, margin, stack[GUESS : GUESS + 1])
    enlarge(parts, margin, stack[GUESS + 1 : LIKELIHOOD])
    colour_likelihood(luv.reshape(3, -1), stack[GUESS].ravel(), stack[LIKELIHOOD].ravel())
    guided_filter(luv, stack[GUESS], _RADII, stack[LIKELIHOOD + 1 :])


@njit(cache=True)
def _near_signs(guess: np.ndarray, centres: np.ndarray, width: int, height: int) -> np.ndarray:
    """The centres whose cell of `guess`, or one of the four beside it, is above the faintest."""
    rows, columns = guess.shape
    kept, n_kept = np.empty_like(centres), 0
    for i in range(len(centres)):
        y, x = centres[i, 0] * rows // height, centres[i, 1] * columns // width
        across = max(guess[y, max(x - 1, 0)], guess[y, x], guess[y, min(x + 1, columns - 1)])
        kept[n_kept, 0], kept[n_kept, 1] = centres[i, 0], centres[i, 1]
        n_kept += max(across, guess[max(y - 1, 0), x], guess[min(y + 1, rows - 1), x]) > _FAINTEST
    return kept[:n_kept]
