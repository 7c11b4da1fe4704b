"""The guide: a small network that sees a whole square, and says whether it holds a hand and about where.

A tree sees a few pairs of depths, which do not tell fingers from what they hold, or an elbow from a fist.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from handforest.errors import ModelError
from handforest.methods.depth.sampling import OUTSIDE, Grid, Readings
from handforest.methods.depth.seeds import Seed
from handforest.methods.depth.square import RegionOptions, square
from handforest.nets.runtime import Runtime

# Its maps: the chance that a cell is of the hand in the middle, up to the wrist; of these parts of that limb;
# and of any other hand.
HAND, DIGIT, FOREARM, THUMB, OTHER = range(5)
N_MAPS = 5
_RELIEF = 2.5  # levels for each millimetre by which a cell stands out from a neighbour
_FAINT = 64  # of 255: a cell below this has no say in where the hand is


class Look(NamedTuple):
    """A square, and what the guide made of it."""

    seed: Seed
    grid: Grid
    maps: np.ndarray  # (size, size, 5) uint8
    odds: float  # the log odds of a hand
    side: float  # and of a right one
    centred: Seed  # the middle of that hand, the way that it points, and its area
    other: Seed  # the same of any other hand

    @classmethod
    def of(cls, seed: Seed, grid: Grid, maps: np.ndarray, odds: float, side: float, pitch: float) -> "Look":
        sums = _moments(grid.millimetres, maps)

        def middle(index: int, angle: float) -> Seed:
            cells, *totals = sums[index].tolist()
            if cells < 1:
                return seed._replace(area=0)
            column, row, depth = (total / cells for total in totals)
            x, y = (grid.matrix @ (column, row, 1)).tolist()
            return Seed(x, y, depth, seed.angle + angle, cells * (pitch * depth / seed.millimetres) ** 2)

        weight, *pull = (sums[DIGIT] - sums[FOREARM])[:3]
        right, down = pull - weight * sums[HAND, 1:3] / max(sums[HAND, 0], 1)
        return cls(
            seed, grid, maps, odds, side, middle(HAND, math.atan2(right, 1e-3 - down)), middle(OTHER, 0)
        )


class Guide:
    def __init__(self, onnx: bytes, options: RegionOptions) -> None:
        self.network, self.options = Runtime(onnx, "the guide"), options
        answers = self.network.run(np.zeros((options.size, options.size, 3), np.uint8))
        if [each.shape for each in answers] != [(options.size // 2, options.size // 2, N_MAPS), (2, 1, 1)]:
            raise ModelError("the guide's outputs are misshapen")

    def look(self, readings: Readings, seed: Seed) -> Look:
        grid = square(readings, seed, self.options)
        maps, verdict = self.network.run(
            picture(grid.millimetres, seed.millimetres, 1000 * self.options.band)
        )
        maps = cv2.resize(cv2.convertScaleAbs(maps, alpha=255), grid.millimetres.shape)
        odds, side = verdict.ravel().tolist()
        return Look.of(seed, grid, maps, odds, side, self.options.pitch)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def picture(millimetres: np.ndarray, depth: float, band: float) -> np.ndarray:
    """For the guide: each cell's depth within the band, its relief, and whether it has a reading."""
    side = len(millimetres)
    pixels = np.empty((side, side, 3), np.uint8)
    for y in range(side):
        above, below = max(y - 1, 0), min(y + 1, side - 1)
        for x in range(side):
            z, relief = np.float32(millimetres[y, x]), np.float32(0)
            for v, u in ((above, x), (below, x), (y, max(x - 1, 0)), (y, min(x + 1, side - 1))):
                step = min(max(millimetres[v, u] - z, -12), 12)
                relief += step if millimetres[v, u] > 0 else 0
            level = min(max(float(128 + (z - depth) * 127 / band), 0), 255)
            pixels[y, x, 0] = level if z > 0 else 255
            pixels[y, x, 1] = 128 + _RELIEF * relief if z > 0 else 128
            pixels[y, x, 2] = 128 if z > 0 else 0 if z == OUTSIDE else 200
    return pixels


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _moments(millimetres: np.ndarray, maps: np.ndarray) -> np.ndarray:
    """For each map: its number of cells, and the sums of their columns, rows and depths."""
    sums = np.zeros((N_MAPS, 4))
    for y in range(len(maps)):
        for x in range(maps.shape[1]):
            if (
                millimetres[y, x] > 0
                and max(maps[y, x, HAND], maps[y, x, FOREARM], maps[y, x, OTHER]) > _FAINT
            ):
                for i in range(N_MAPS):
                    weight = max(np.float64(maps[y, x, i]) - _FAINT, 0.0) / (255 - _FAINT)
                    for j, term in enumerate((1.0, float(x), float(y), float(millimetres[y, x]))):
                        sums[i, j] += weight * term
    return sums
