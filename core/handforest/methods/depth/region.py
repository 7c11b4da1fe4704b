"""One hand's region: the second paper's square, flood fill and normalisation, and its clean-up."""

import math
from functools import cache, cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit
from pydantic import Field

from handforest.data.boxes import Box
from handforest.data.labels import Part
from handforest.features.resample import Size, resize_labels
from handforest.methods.depth.check import Check, blob_figures
from handforest.methods.depth.sampling import OUTSIDE, Grid, Readings, cover, spread
from handforest.methods.depth.seeds import Evidence, Seed
from handforest.model.method import Region
from handforest.support.schema import Schema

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
_BEHIND, _UNSEEN = 255, 0  # the levels of what is not in the fill, and of what is outside the frame
_GAP = 2  # cells without a reading that the flood fill can jump
_WITHIN_GAP = np.ones((2 * _GAP + 1,) * 2, np.uint8)
_STEP = 45  # millimetres of depth between neighbours that it can cross
_LEAST_AREA = 1000  # square millimetres; a smaller blob is no hand
EVEN = 127  # the level of probability at which the check was fitted
_FOREARM = int(Part.FOREARM)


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


class Blob(NamedTuple):
    """A region's one candidate for a hand, with its forearm and the doubtful cells round it."""

    probability: np.ndarray  # at the working size, and 0 elsewhere
    parts: np.ndarray
    figures: np.ndarray  # for the check


class HandRegion(Region):
    """A turned square of cells. Its `box` spans only the flood fill."""

    cleans = True
    blob: Blob | None = None  # set by `clean`, whether or not it passes the check

    def __init__(
        self,
        readings: Readings,
        seed: Seed,
        found: Evidence,
        options: RegionOptions,
        patch_size: int,
        check: Check,
    ) -> None:
        self.size = options.size, options.size
        self.grid = Grid.over(readings, square(seed, readings.fx, readings.fy, options), self.size)
        self._readings, self._seed, self._options, self._patch_size = readings, seed, options, patch_size
        self._check = check
        to_overview = cv2.invertAffineTransform(found.matrix) @ np.vstack([self.grid.matrix, (0, 0, 1)])
        self._found = cv2.warpAffine(
            found.maps, to_overview, self.size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        self.filled = _flood(self.grid.millimetres, self._found, seed.millimetres, 1000 * options.band)
        self.box = self._bounds(self.filled)

    @property
    def matrix(self) -> np.ndarray:
        return self.grid.matrix

    @cached_property
    def thickness(self) -> np.ndarray:
        """uint8: each cell's distance from the edge of the fill, in 640ths of the square's side."""
        distance = cv2.distanceTransform(self.filled.view(np.uint8), cv2.DIST_L2, 3)
        return cv2.convertScaleAbs(distance, alpha=640 / self._options.size)

    def stack(self, size: Size, shrink: int, margin: int) -> np.ndarray:
        width, height = size[0] // shrink, size[1] // shrink
        stack = np.zeros((len(CHANNELS), height + 2 * margin, width + 2 * margin), np.uint8)
        stack[1:3] = _BEHIND
        maps = self.grid.millimetres, self.filled, self._found, self.thickness, _positions(self._options.size)
        numbers = float(self._seed.millimetres), 1000 * self._options.band, float(self._seed.area)
        if (width, height) == self.size:
            _write_channels(*maps, *numbers, margin, stack)
            return stack
        channels = np.zeros((len(CHANNELS), *self.size), np.uint8)
        _write_channels(*maps, *numbers, 0, channels)
        for plane, channel in zip(stack, channels, strict=True):
            plane[margin : margin + height, margin : margin + width] = resize_labels(channel, (width, height))
        return stack

    def select(self, centres: np.ndarray, size: Size, stride: int) -> np.ndarray:
        filled = self.filled if size == self.size else resize_labels(self.filled.view(np.uint8), size) > 0
        return cover(filled, stride, self._patch_size)

    def clean(
        self, probability: np.ndarray, parts: np.ndarray, threshold: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The blob, if the check takes it for a hand. The maps come back on the pixels of `box`."""
        blob = self.blob = self._find_blob(probability, parts, min(int(threshold * 255), EVEN))
        shape = self.box.height, self.box.width
        maps = np.zeros(shape, np.uint8), np.full(shape, int(Part.PALM), np.uint8)
        if blob and self._check.chance(blob.figures) >= threshold:
            area = self._bounds(blob.probability)
            grid = cv2.invertAffineTransform(self.matrix), self.grid.millimetres, blob.probability, blob.parts
            spread(self._readings.millimetres, tuple(area), self.box[:2], *grid, *maps)
        return maps

    def _find_blob(self, probability: np.ndarray, parts: np.ndarray, cut: int) -> Blob | None:
        """The paper's median filter and largest blob: here the one with most hand above `cut`."""
        if probability.shape != self.size:
            probability, parts = cv2.resize(probability, self.size), resize_labels(parts, self.size)
        probability, parts = self._median(probability), cv2.medianBlur(parts, 3)
        limbs = cv2.dilate((probability > cut).view(np.uint8), _WITHIN_GAP)
        n_cells = _keep_largest(*cv2.connectedComponents(limbs), probability, parts, cut)
        if n_cells * (1000 * self._options.side / self._options.size) ** 2 < _LEAST_AREA:
            return None
        maps = self.grid.millimetres, self.filled, self.thickness, self._found, probability, parts
        seed = self._seed.area, self._seed.share, self._seed.elbow
        return Blob(probability, parts, blob_figures(*maps, cut, seed))

    def _median(self, probability: np.ndarray) -> np.ndarray:
        """Cells outside the fill take a neighbour's value first, or the filter would eat the fingertips."""
        filled = self.filled.view(np.uint8)
        inside = probability * filled
        return cv2.medianBlur(cv2.copyTo(inside, filled, cv2.dilate(inside, NEIGHBOURS)), 3) * filled

    def _bounds(self, cells: np.ndarray) -> Box:
        """The frame pixels that some cells lie over."""
        left, top, width, height = cv2.boundingRect(cells.view(np.uint8))
        (xx, xy, x0), (yx, yy, y0) = self.grid.matrix.tolist()
        corners = [(x, y) for x in (left - 1, left + width) for y in (top - 1, top + height)]
        xs, ys = [xx * x + xy * y + x0 for x, y in corners], [yx * x + yy * y + y0 for x, y in corners]
        rows, columns = self._readings.millimetres.shape
        x, y = int(min(max(min(xs), 0), columns - 1)), int(min(max(min(ys), 0), rows - 1))
        return Box(x, y, int(min(max(*xs, x), columns - 1)) - x + 1, int(min(max(*ys, y), rows - 1)) - y + 1)


@njit(nogil=True, cache=True)
def _keep_largest(
    n_blobs: int, blobs: np.ndarray, probability: np.ndarray, parts: np.ndarray, cut: int
) -> int:
    """Clear `probability` outside the blob with most cells of hand, and return their number."""
    numbers, levels, names = blobs.ravel(), probability.ravel(), parts.ravel()
    counts = np.zeros(n_blobs, np.int64)
    for i in range(len(numbers)):
        if levels[i] > cut and names[i] != _FOREARM:
            counts[numbers[i]] += 1
    largest = counts.argmax()
    for i in range(len(numbers)):
        levels[i] *= numbers[i] == largest
    return counts[largest]


@cache
def _positions(side: int) -> np.ndarray:
    """(2, side, side) uint8: the channels "along" and "across", which is alike on left and right."""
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
def _write_channels(
    millimetres: np.ndarray,
    filled: np.ndarray,
    found: np.ndarray,
    thickness: np.ndarray,
    positions: np.ndarray,
    depth: float,
    band: float,
    seed_area: float,
    margin: int,
    out: np.ndarray,
) -> None:
    """Write the `CHANNELS` inside the margin. The band maps linearly to the paper's range of intensity."""
    side, start = len(filled), np.uint64(margin)
    areas = int(min(2 * math.sqrt(seed_area), 255)), int(255 * math.sqrt(np.count_nonzero(filled)) / side)
    for y in range(side):
        row, columns = y + margin, range(np.uint64(side))
        for x in columns:
            z = millimetres[y, x]
            level = min(max(1 + (z - depth + band) * (_INTENSITY - 1) / (2 * band), 1), _BEHIND - 1)
            out[1, row, start + x] = level if filled[y, x] else _UNSEEN if z == OUTSIDE else _BEHIND
            out[2, row, start + x] = level if z > 0 else _UNSEEN if z == OUTSIDE else _BEHIND
        for i in range(3):
            for x in columns:
                out[3 + i, row, start + x] = found[y, x, i]
        for x in columns:
            out[6, row, start + x] = thickness[y, x]
        for i in range(2):
            for x in columns:
                out[7 + i, row, start + x] = positions[i, y, x]
            for x in columns:
                out[9 + i, row, start + x] = areas[i]
