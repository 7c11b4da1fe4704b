"""One hand's region: the second paper's flood fill and normalisation, and its clean-up."""

import math
from functools import cache, cached_property

import cv2
import numpy as np
from numba import njit

from handforest.data.boxes import Box
from handforest.data.labels import Part
from handforest.features.resample import Size, resize_labels
from handforest.methods.depth.check import Check, blob_figures
from handforest.methods.depth.guide import FOREARM, HAND, THUMB, Look
from handforest.methods.depth.sampling import HOLE, OUTSIDE, Grid, Readings, cover, spread
from handforest.methods.depth.seeds import Evidence, Seed
from handforest.methods.depth.square import DepthOptions, square
from handforest.model.method import Region
from handforest.results.hand import Sighting

CHANNELS = (
    "zero",
    "depth",  # of the flood fill, normalised
    "surroundings",  # the depth of everything in the square
    "found hand",  # the guide's probabilities or, in a model with none, the first forest's
    "found digit",
    "found forearm",
    "thickness",  # how far the edge of the flood fill is
    "along",  # the position in the square
    "across",
    "seed area",  # these two are the same all over the square
    "filled area",
    "found thumb",  # only a guide gives this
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
_FAINTEST = 12  # of 255: the fill goes no farther from any sign of the guide's hand than a cell


class HandRegion(Region):
    """A turned square of cells. Its `box` spans only the flood fill."""

    cleans = True

    def __init__(
        self,
        readings: Readings,
        seed: Seed,
        grid: Grid,
        found: np.ndarray,
        filled: np.ndarray,
        options: DepthOptions,
    ) -> None:
        self.size = grid.millimetres.shape
        self.grid, self.filled = grid, filled
        self._readings, self._seed, self._found = readings, seed, found
        self._options, self._patch_size = options.region, options.patch_size
        self.box = self._bounds(filled)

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
        """The paper's median filter. The maps come back on the pixels of `box`."""
        if probability.shape != self.size:
            probability, parts = cv2.resize(probability, self.size), resize_labels(parts, self.size)
        probability, parts = self._median(probability), cv2.medianBlur(parts, 3)
        shape = self.box.height, self.box.width
        maps = np.zeros(shape, np.uint8), np.full(shape, int(Part.PALM), np.uint8)
        if self._keep(probability, parts, threshold):
            grid = cv2.invertAffineTransform(self.matrix), self.grid.millimetres, probability, parts
            spread(self._readings.millimetres, tuple(self._bounds(probability)), self.box[:2], *grid, *maps)
        return maps

    def _keep(self, probability: np.ndarray, parts: np.ndarray, threshold: float) -> bool:
        """Whether there is a hand. It may clear what is not of it."""
        return True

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


class GuidedRegion(HandRegion):
    """Round a hand that the guide has seen, which may be in several pieces."""

    def __init__(
        self, readings: Readings, look: Look, options: DepthOptions, sighting: Sighting | None = None
    ):
        limb = cv2.add(look.maps[..., HAND], look.maps[..., FOREARM])
        near = np.where(cv2.dilate(limb, NEIGHBOURS) > _FAINTEST, look.grid.millimetres, np.int16(HOLE))
        filled = _flood(near, limb > EVEN, look.seed.millimetres, 1000 * options.region.band)
        super().__init__(
            readings, look.seed._replace(area=look.centred.area), look.grid, look.maps, filled, options
        )
        self.sighting = sighting


class SeededRegion(HandRegion):
    """Round one of the finder's seeds, in a model with no guide. The largest blob must pass the check."""

    figures: np.ndarray | None = None  # of that blob, whether or not it passes; set by `clean`
    claimed: np.ndarray  # its cells, up to the wrist

    def __init__(self, readings: Readings, seed: Seed, found: Evidence, options: DepthOptions, check: Check):
        grid, band = square(readings, seed, options.region), 1000 * options.region.band
        to_overview = cv2.invertAffineTransform(found.matrix) @ np.vstack([grid.matrix, (0, 0, 1)])
        maps = cv2.warpAffine(
            found.maps, to_overview, grid.millimetres.shape, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        # A seed can fall between two fingers, so the fill starts from every likely cell close to it.
        middle, chances = (slice(3 * len(maps) // 8, 5 * len(maps) // 8),) * 2, np.zeros(maps.shape[:2])
        chances[middle] = maps[*middle, 0] * (np.abs(grid.millimetres[middle] - seed.millimetres) < band / 3)
        filled = _flood(grid.millimetres, chances >= max(0.7 * chances.max(), 1), seed.millimetres, band)
        super().__init__(readings, seed, grid, maps, filled, options)
        self._check = check

    def _keep(self, probability: np.ndarray, parts: np.ndarray, threshold: float) -> bool:
        cut = min(int(threshold * 255), EVEN)
        limbs = cv2.dilate((probability > cut).view(np.uint8), _WITHIN_GAP)
        n_cells = _keep_largest(*cv2.connectedComponents(limbs), probability, parts, cut)
        if n_cells * self._options.pitch**2 < _LEAST_AREA:
            return False
        maps = self.grid.millimetres, self.filled, self.thickness, self._found, probability, parts
        self.figures = blob_figures(*maps, cut, (self._seed.area, self._seed.share, self._seed.elbow))
        self.claimed = (probability > cut) & (parts != _FOREARM)
        return self._check.chance(self.figures) >= threshold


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
def _flood(millimetres: np.ndarray, starts: np.ndarray, depth: float, band: float) -> np.ndarray:
    """Eq. 3: the cells within the band of depth that connect to one of the `starts`."""
    side = len(millimetres)
    filled = np.zeros((side, side), np.bool_)
    waiting, count = np.empty((side * side, 2), np.int64), 0
    for y in range(side):
        for x in range(side):
            if starts[y, x] and millimetres[y, x] > 0:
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
        for i in range(min(found.shape[2], THUMB + 1)):
            for x in columns:
                out[3 + i if i < THUMB else len(out) - 1, row, start + x] = found[y, x, i]
        for x in columns:
            out[6, row, start + x] = thickness[y, x]
        for i in range(2):
            for x in columns:
                out[7 + i, row, start + x] = positions[i, y, x]
            for x in columns:
                out[9 + i, row, start + x] = areas[i]
