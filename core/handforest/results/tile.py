"""The forest's answer for one region, and the same at the frame's own size."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from handforest.data.boxes import Box
from handforest.results import edges
from handforest.results.denoising import denoised
from handforest.results.hand import Sighting
from handforest.support.later import Later


@dataclass(frozen=True, eq=False)
class Tile:
    """At the working size."""

    box: Box
    probability: np.ndarray  # (h, w) uint8
    parts: Later[np.ndarray]  # (h, w) uint8: each pixel's part if it is hand; a mask needs none
    sighting: Sighting | None = None  # if the tile is of one hand. Else each piece of it is a hand
    rgb: np.ndarray | None = None  # its own copy of the frame's pixels in the box, if the model reads colour
    earlier: tuple["Tile", ...] = ()  # those that it was steadied with
    is_exact: bool = False  # whether the user painted it, so that no piece is a speck


class Layer(NamedTuple):
    """A tile on the pixels of its box."""

    tile: Tile
    levels: np.ndarray  # uint8: 255 times the probability
    rgb: np.ndarray | None  # the tile's, with less noise along the outline

    @classmethod
    def of(cls, tile: Tile) -> "Layer":
        """The outline of one hand is moved onto the picture's own edges."""
        if not tile.sighting or tile.rgb is None:
            return cls(replace(tile, earlier=()), cv2.resize(tile.probability, tile.box.size), tile.rgb)
        soft = cv2.GaussianBlur(tile.probability, (3, 3), 0)
        levels, places = cv2.resize(soft, tile.box.size), edges.band(soft)
        bounds = edges.pixels_of(places, soft.shape, levels.shape)
        rgb = denoised(
            tile.rgb, tile.box, bounds, [(old.box, old.rgb) for old in tile.earlier if old.rgb is not None]
        )
        edges.snap(rgb, cv2.resize(rgb, soft.shape[::-1]), soft, places, bounds, levels)
        return cls(replace(tile, rgb=None, earlier=()), levels, rgb)

    @property
    def box(self) -> Box:
        return self.tile.box

    def name_parts(self, cut: int, parts: np.ndarray, left: int = 0, top: int = 0) -> None:
        """Write the parts of the pixels above `cut` into an array whose corner is at (`left`, `top`)."""
        _name(self.levels, self.tile.parts(), self.box.x - left, self.box.y - top, cut, parts)


@njit(nogil=True, cache=True, fastmath=True)
def _name(levels: np.ndarray, names: np.ndarray, left: int, top: int, cut: int, parts: np.ndarray) -> None:
    """Enlarge the coarse `names`. Where they differ, the 4x4 nearest vote by a spline, so borders curve."""
    height, width = levels.shape
    rows, row_weights = _splines(len(names), height)
    columns, column_weights = _splines(names.shape[1], width)
    name, mixed, n_mixed, last = np.empty(width, np.uint8), np.empty(width, np.uint32), 0, (-1, -1)
    votes, is_enlarged = np.zeros(8, np.float32), width > names.shape[1]
    for y in range(height):
        if (rows[y, 1], rows[y, 2]) != last:
            last, upper, lower, n_mixed = (rows[y, 1], rows[y, 2]), names[rows[y, 1]], names[rows[y, 2]], 0
            for x in range(width):
                a, b = np.uint32(columns[x, 1]), np.uint32(columns[x, 2])
                name[x], mixed[n_mixed] = upper[a], x
                n_mixed += (upper[a] != upper[b]) | (upper[a] != lower[a]) | (upper[a] != lower[b])
        level, part = levels[y], parts[top + y, left:]
        for x in mixed[: n_mixed * is_enlarged]:
            if level[x] > cut:
                votes[:] = 0
                for i in range(4):
                    for j in range(4):
                        votes[names[rows[y, i], columns[x, j]] & 7] += (
                            row_weights[y, i] * column_weights[x, j]
                        )
                name[x] = votes.argmax()
        for x in range(width):
            new, old = name[x], part[x]
            part[x] = new if level[x] > np.uint8(cut) else old


@njit(nogil=True, cache=True)
def _splines(old: int, new: int) -> tuple[np.ndarray, np.ndarray]:
    """For each `new` pixel, the four `old` ones round it, and their weights in a cubic B-spline."""
    taps, weights = np.empty((new, 4), np.int64), np.empty((new, 4), np.float32)
    for i in range(new):
        place = (i + 0.5) * old / new - 0.5 + 0.5 * (new <= old)  # to shrink is to take the nearest
        first = int(np.floor(place))
        t = place - first
        for j, weight in enumerate(
            ((1 - t) ** 3, 4 + t * t * (3 * t - 6), 1 + 3 * t * (1 + t - t * t), t**3)
        ):
            taps[i, j], weights[i, j] = min(max(first - 1 + j, 0), old - 1), weight
    return taps, weights
