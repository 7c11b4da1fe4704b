"""The result for one frame."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import combinations

import cv2
import numpy as np

from handforest.data.boxes import Box
from handforest.data.frames import Depth, Position
from handforest.data.labels import Part
from handforest.data.settings import Settings
from handforest.results.hand import Hand, Sighting, Silhouette, side_of
from handforest.results.matte import Matte
from handforest.results.pieces import Pieces
from handforest.results.positions import Surveyor
from handforest.results.tile import Layer
from handforest.threads import thread_map

_FOREARM = int(Part.FOREARM)
# A piece of the mask is a speck if it is smaller than any of these.
_LEAST_AREA = 12  # pixels
_LEAST_OF_FRAME = 0.0002  # a hand at a twentieth of the frame's height covers about twice this
_LEAST_OF_LARGEST = 0.015  # of the largest piece of the same hand, or of the same region


class Segmentation:
    """The hands, largest first. The arrays have the frame's size, are made on first use and are read-only."""

    def __init__(
        self,
        shape: tuple[int, int],
        layers: Sequence[Layer],
        settings: Settings,
        timings: dict[str, float],
        depth: Depth | None = None,
    ) -> None:
        self.shape = shape  # height, width
        self.layers = tuple(layers)  # which it now owns
        self.settings, self.depth = settings, depth
        self.timings = timings  # seconds in each stage, summed over threads
        self.regions = tuple(layer.box for layer in layers)  # where the forest looked
        _give_way(self.layers)
        groups = [[layer] for layer in layers if layer.tile.sighting] or [list(layers)] * bool(layers)
        hands = [hand for group in groups for hand in self._hands_in(group)]
        self.hands = tuple(sorted(hands, key=lambda hand: -hand.area))

    @cached_property
    def mask(self) -> np.ndarray:
        """(H, W) bool."""
        mask = np.zeros(self.shape, bool)
        for hand in self.hands:
            mask[hand.box.slices] |= hand.pixels
        return _frozen(mask)

    @cached_property
    def parts(self) -> np.ndarray:
        """(H, W) uint8 `Part`s. The forearm is named here even when the mask leaves it out."""
        return _frozen(_parts_above(self._cut, self.layers, Box(0, 0, *self.shape[::-1])))

    @cached_property
    def possible_parts(self) -> np.ndarray:
        """As `parts`, but wherever a hand has any chance, whatever the threshold."""
        return _frozen(_parts_above(0, self.layers, Box(0, 0, *self.shape[::-1])))

    @cached_property
    def probability_levels(self) -> np.ndarray:
        """(H, W) uint8: 255 times `probability`."""
        levels = _levels(self.layers, Box(0, 0, *self.shape[::-1]))
        return _frozen(levels if self.settings.forearm else levels * (self.possible_parts != _FOREARM))

    @cached_property
    def probability(self) -> np.ndarray:
        """(H, W) float32: the chance of being in the mask, which is where this tops the threshold."""
        return _frozen(np.divide(self.probability_levels, 255, dtype=np.float32))

    @cached_property
    def alpha(self) -> np.ndarray:
        """(H, W) uint8: a soft matte of the mask."""
        alpha = np.zeros(self.shape, np.uint8)
        for matte in self.mattes:
            alpha[matte.box.slices] = matte.alpha
        return _frozen(alpha)

    def point_at(self, x: float, y: float) -> Position | None:
        """What is seen at a pixel, in metres. A hand's wrist or fingertip takes its depth from that hand."""
        for hand in self.hands if self.depth and (x % 1 or y % 1) else ():
            if hand.survey and (x, y) in (hand.wrist, *hand.fingertips):
                return hand.survey.at(x, y)
        return self.depth.point_at(x, y) if self.depth else None

    @cached_property
    def mattes(self) -> tuple[Matte, ...]:
        """Their boxes do not meet, so hands that touch have no seam."""
        groups: list[list[Layer]] = []
        for group in ([layer] for layer in self.layers):
            while other := next(
                (each for each in groups if _box_of(each).grown(1, self.shape).overlap(_box_of(group))), None
            ):
                groups, group = [each for each in groups if each is not other], group + other
            groups.append(group)
        return tuple(thread_map(self._matte, groups)) if self.hands else ()

    def _matte(self, layers: list[Layer]) -> Matte:
        box = _box_of(layers)
        mask = np.zeros((box.height, box.width), np.uint8)
        for hand in self.hands:
            if hand.box.overlap(box):
                mask[hand.box.moved(-box.x, -box.y).slices] |= hand.pixels
        rgb = None if any(layer.rgb is None for layer in layers) else np.zeros((*mask.shape, 3), np.uint8)
        for layer in layers:
            if rgb is not None and layer.rgb is not None:
                rgb[layer.box.moved(-box.x, -box.y).slices] = layer.rgb
        step = max(layer.box.width / layer.tile.probability.shape[1] for layer in layers)
        return Matte.of(box, mask * np.uint8(255), rgb, step)

    @property
    def _cut(self) -> int:
        return int(self.settings.threshold * 255)

    def _hands_in(self, layers: list[Layer]) -> Iterator[Hand]:
        """A sighted layer's one hand, in any number of pieces; else a hand for each. Specks are erased."""
        box, sighting = _box_of(layers), layers[0].tile.sighting
        levels = layers[0].levels if len(layers) == 1 else _levels(layers, box)
        mask = levels > self._cut
        if not self.settings.forearm:
            mask &= _parts_above(self._cut, layers, box) != _FOREARM
        pieces = Pieces(mask)
        least = _LEAST_OF_LARGEST * pieces.areas.max(initial=0) * (len(layers) == 1)
        least = max(least, _LEAST_AREA, 0 if sighting else _LEAST_OF_FRAME * self.shape[0] * self.shape[1])
        kept = pieces.areas >= least * (not layers[0].tile.is_exact)
        for layer in layers * (not kept.all()):
            pieces.erase(~kept, layer.levels, layer.box.x - box.x, layer.box.y - box.y)
        numbers = np.arange(len(kept))
        for chosen in [kept] if sighting and kept.any() else (numbers == number for number in numbers[kept]):
            own, (x, y), area = pieces.measure(chosen)
            pixels = _frozen(pieces.pixels(chosen, own))
            score = (
                sighting.score if sighting else cv2.mean(levels[own.slices], pixels.view(np.uint8))[0] / 255
            )
            place = own.moved(box.x, box.y), (x + box.x, y + box.y)
            seen = self._unmirrored(sighting)
            size = seen.size if seen else area**0.5
            survey = Surveyor(self.depth, place[0], pixels, layers, size) if self.depth else None
            side = seen and side_of(seen.lean)
            yield Hand(*place, area, None, side, score, seen, Silhouette(pixels, self.shape), survey)

    def _unmirrored(self, sighting: Sighting | None) -> Sighting | None:
        return sighting._replace(lean=-sighting.lean) if sighting and self.settings.mirrored else sighting


def _give_way(layers: Sequence[Layer]) -> None:
    """Where layers overlap, all but the surest become 0."""
    for pair in combinations(layers, 2):
        if shared := pair[0].box.overlap(pair[1].box):
            first, second = (each.levels[shared.moved(-each.box.x, -each.box.y).slices] for each in pair)
            first *= first > second
            second *= first == 0


def _box_of(layers: Sequence[Layer]) -> Box:
    return reduce(Box.union, (layer.box for layer in layers))


def _levels(layers: Sequence[Layer], box: Box) -> np.ndarray:
    canvas = np.zeros((box.height, box.width), np.uint8)
    for layer in layers:
        canvas[layer.box.moved(-box.x, -box.y).slices] |= layer.levels
    return canvas


def _parts_above(cut: int, layers: Sequence[Layer], box: Box) -> np.ndarray:
    parts = np.zeros((box.height, box.width), np.uint8)
    for layer in layers:
        layer.name_parts(cut, parts, box.x, box.y)
    return parts


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
