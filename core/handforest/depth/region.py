"""One hand's region: the second paper's square, flood fill and normalisation, and its clean-up."""

import math
from functools import cache

import cv2
import numpy as np
from numba import njit
from pydantic import Field

from handforest.boxes import Box
from handforest.depth.sampling import OUTSIDE, Grid, Readings, cover, spread
from handforest.depth.seeds import Evidence, Seed
from handforest.features.resample import Size, resize_labels
from handforest.labels import Part
from handforest.locating.method import Region
from handforest.schema import Schema

CHANNELS = (
    "zero",
    "depth",  # of the flood fill, normalised
    "surroundings",  # the depth of everything in the square
    "found hand",  # the first forest's probabilities
    "found digit",
    "found forearm",
    "thickness",  # how far the edge of the flood fill is
    "along",  # the position in the square
    "across",
    "seed area",  # these two are the same all over the square
    "filled area",
)
NEIGHBOURS = np.ones((3, 3), np.uint8)
_INTENSITY = 150  # the paper's t2: the band of depth is mapped to 1 .. t2
_BEHIND, _UNSEEN = 255, 0
_GAP = 2  # cells without a reading that the flood fill can jump
_STEP = 45  # millimetres of depth between neighbours that it can cross
_LEAST_AREA = 1000  # square millimetres; a smaller blob is no hand
# On the whole a blob must be surer than the threshold, by this share of the way from there to certainty.
_MARGIN, _MARGIN_WITH_NO_ARM = 0.33, 0.5


class RegionOptions(Schema):
    side: float = Field(0.36, ge=0.1, le=1)  # of the square, in metres
    band: float = Field(0.16, ge=0.02, le=1)  # metres in front of the seed and behind it
    size: int = Field(64, ge=16, le=256, multiple_of=4)  # the working size


def square(seed: Seed, fx: float, fy: float, options: RegionOptions) -> np.ndarray:
    """Eq. 2, through the focal length: the matrix of a `Grid` whose side is the same at any distance.

    It is turned so that the fingers point up.
    """
    pitch = 1000 * options.side / options.size / seed.millimetres
    cos, sin = pitch * math.cos(seed.angle), pitch * math.sin(seed.angle)
    middle = (options.size - 1) / 2
    return np.array(
        [
            [fx * cos, -fx * sin, seed.x - middle * fx * (cos - sin)],
            [fy * sin, fy * cos, seed.y - middle * fy * (sin + cos)],
        ]
    )


class HandRegion(Region):
    cleans = True

    def __init__(
        self, readings: Readings, seed: Seed, found: Evidence, options: RegionOptions, patch_size: int
    ) -> None:
        self.size = options.size, options.size
        self.grid = Grid.over(readings, square(seed, readings.fx, readings.fy, options), self.size)
        self._readings, self._seed, self._options, self._patch_size = readings, seed, options, patch_size
        to_overview = cv2.invertAffineTransform(found.matrix) @ np.vstack([self.grid.matrix, (0, 0, 1)])
        self._found = cv2.warpAffine(
            found.maps, to_overview, self.size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        self.filled = _flood(self.grid.millimetres, self._found, seed.millimetres, 1000 * options.band)
        self.box = self._bounds(self.filled)

    @property
    def matrix(self) -> np.ndarray:
        return self.grid.matrix

    def stack(self, size: Size, shrink: int, margin: int) -> np.ndarray:
        side = self._options.size
        channels = np.zeros((len(CHANNELS), side, side), np.uint8)
        band = 1000 * self._options.band
        _normalise(self.grid.millimetres, self.filled, self._seed.millimetres, band, channels[1:3])
        channels[3:6] = self._found.transpose(2, 0, 1)
        distance = cv2.distanceTransform(self.filled.view(np.uint8), cv2.DIST_L2, 3)
        channels[6] = cv2.convertScaleAbs(distance, alpha=640 / side)
        channels[7:9] = _positions(side)
        channels[9] = min(2 * math.sqrt(self._seed.area), 255)
        channels[10] = 255 * math.sqrt(np.count_nonzero(self.filled)) / side
        width, height = size[0] // shrink, size[1] // shrink
        stack = np.zeros((len(CHANNELS), height + 2 * margin, width + 2 * margin), np.uint8)
        stack[1:3] = _BEHIND
        if (width, height) != self.size:
            channels = np.array([resize_labels(channel, (width, height)) for channel in channels])
        stack[:, margin : margin + height, margin : margin + width] = channels
        return stack

    def select(self, centres: np.ndarray, size: Size, stride: int) -> np.ndarray:
        return cover(resize_labels(self.filled.view(np.uint8), size).view(bool), stride, self._patch_size)

    def clean(
        self, probability: np.ndarray, parts: np.ndarray, threshold: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The paper's median filter and largest blob. The maps come back on the pixels of `box`."""
        if probability.shape != self.size:
            probability, parts = cv2.resize(probability, self.size), resize_labels(parts, self.size)
        probability, parts = self._median(probability), cv2.medianBlur(parts, 3)
        probability *= self._hand_blob(probability, parts, threshold)
        shape = self.box.height, self.box.width
        maps = np.zeros(shape, np.uint8), np.full(shape, Part.PALM, np.uint8)
        if probability.any():
            x, y, width, height = self._bounds(probability > 0)
            inside = Box(x - self.box.x, y - self.box.y, width, height).slices
            grid = cv2.invertAffineTransform(self.matrix), self.grid.millimetres, probability, parts
            spread(self._readings.millimetres, (x, y), *grid, maps[0][inside], maps[1][inside])
        return maps

    def _median(self, probability: np.ndarray) -> np.ndarray:
        """Cells outside the fill take a neighbour's value first, or the filter would eat the fingertips."""
        inside = probability * self.filled
        return cv2.medianBlur(np.where(self.filled, inside, cv2.dilate(inside, NEIGHBOURS)), 3) * self.filled

    def _hand_blob(self, probability: np.ndarray, parts: np.ndarray, threshold: float) -> np.ndarray:
        """Where the blob with most hand lies, with its forearm and the doubtful cells round it.

        It is nowhere if that blob is small, or if on the whole it only just passes the threshold.
        """
        limb = probability > int(threshold * 255)
        hand = limb & (parts != int(Part.FOREARM))
        _, blobs = cv2.connectedComponents(cv2.dilate(limb.view(np.uint8), NEIGHBOURS, iterations=_GAP))
        blob = blobs == np.bincount(blobs[hand], minlength=1).argmax()
        chances = probability[blob & hand]
        least = _LEAST_AREA / (1000 * self._options.side / self._options.size) ** 2
        has_arm = np.count_nonzero(blob & limb) - len(chances) >= 2 * least
        has_arm = has_arm or (self.grid.millimetres[blob] == OUTSIDE).any()  # it may be out of view
        bar = threshold + (1 - threshold) * (_MARGIN if has_arm else _MARGIN_WITH_NO_ARM)
        return blob & (len(chances) >= least and chances.mean() > 255 * bar)

    def _bounds(self, cells: np.ndarray) -> Box:
        """The frame pixels that some cells lie over."""
        left, top, width, height = cv2.boundingRect(cells.view(np.uint8))
        corners = [(x, y, 1) for x in (left - 1, left + width) for y in (top - 1, top + height)]
        xs, ys = (self.grid.matrix @ np.transpose(corners)).tolist()
        rows, columns = self._readings.millimetres.shape
        x, y = int(min(max(min(xs), 0), columns - 1)), int(min(max(min(ys), 0), rows - 1))
        return Box(x, y, int(min(max(*xs, x), columns - 1)) - x + 1, int(min(max(*ys, y), rows - 1)) - y + 1)


@cache
def _positions(side: int) -> np.ndarray:
    rows, columns = np.indices((side, side)) * 255 / (side - 1)
    return np.array([rows, np.abs(2 * columns - 255)]).astype(np.uint8)


@njit(nogil=True, cache=True)
def _flood(millimetres: np.ndarray, found: np.ndarray, depth: float, band: float) -> np.ndarray:
    """Eq. 3: the cells within the band of depth that connect to the seed.

    A seed can fall between two fingers, so the fill starts from every likely hand cell close to it.
    """
    side = len(millimetres)
    filled = np.zeros((side, side), np.bool_)
    waiting, count = np.empty((side * side, 2), np.int64), 0
    middle = slice(3 * side // 8, 5 * side // 8)
    chances = found[middle, middle, 0] * (np.abs(millimetres[middle, middle] - depth) < band / 3)
    least = max(0.7 * chances.max(), 1)
    for y, x in np.argwhere(chances >= least) + middle.start:
        filled[y, x], waiting[count, 0], waiting[count, 1], count = True, y, x, count + 1
    while count:
        count -= 1
        y, x = waiting[count, 0], waiting[count, 1]
        for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            for step in range(1, _GAP + 2):
                v, u = y + step * dy, x + step * dx
                if not (0 <= v < side and 0 <= u < side) or filled[v, u]:
                    break
                z = millimetres[v, u]
                if z > 0:
                    if abs(z - depth) < band and abs(z - millimetres[y, x]) <= _STEP:
                        filled[v, u], waiting[count, 0], waiting[count, 1], count = True, v, u, count + 1
                    break
    return filled


@njit(nogil=True, cache=True, error_model="numpy")
def _normalise(
    millimetres: np.ndarray, filled: np.ndarray, depth: float, band: float, out: np.ndarray
) -> None:
    """Map the band linearly to the paper's range of intensity: for the fill, then for the whole square."""
    for y in range(millimetres.shape[0]):
        for x in range(millimetres.shape[1]):
            z = millimetres[y, x]
            level = min(max(1 + (z - depth + band) * (_INTENSITY - 1) / (2 * band), 1), _BEHIND - 1)
            out[1, y, x] = level if z > 0 else _UNSEEN if z == OUTSIDE else _BEHIND
            out[0, y, x] = level if filled[y, x] else _UNSEEN if z == OUTSIDE else _BEHIND
