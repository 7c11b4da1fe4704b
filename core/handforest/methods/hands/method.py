"""The default model's method: a network locates each hand, and the forest zooms in on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from pydantic import Field

from handforest.data.boxes import Box, merged
from handforest.data.settings import Settings
from handforest.errors import ModelError
from handforest.features.resample import scale_size
from handforest.methods.hands.follow import Sighting, View, carry, thumbnail
from handforest.methods.hands.head import Head, describe, n_inputs
from handforest.methods.hands.network import CELL, Network, input_size
from handforest.methods.hands.zoomed import CHANNELS, ZoomedHand
from handforest.model.method import Method, Region
from handforest.support.schema import Schema
from handforest.threads import thread_map

_FAINT = 0.1  # cells above this probability hint at a hand, and its box spans them
_FAINTEST = 0.03  # the same in the finer search, whose every hint must be confirmed
_SURE = 0.4  # a hint with a cell above this is a hand
_CONFIRMED = 0.8  # any other must reach this in a closer look
_DISTANT = 0.012  # share of the frame under which a hand's box is far away
_CONTEXT = 2  # cells around a hand's box that a closer look takes in
_TINY = 30  # cells in a box whose hand the first look barely saw: it gets half the context, and no say
_LEAST_GAIN = 1.4  # the magnification that is worth a closer look
_LEAST_KEPT = 0.4  # a closer look that finds less of the hand than this has lost its bearings
_MOST_FILLED = 0.4  # a faint hint that then fills more of the view is a sleeve or a wall, not a small hand
_CLOSER_WEIGHT = 0.65  # against the first look, which saw more of the scene


class Zoom(Schema):
    """How large things are when the locator and the forest see them."""

    frame_area: int = Field(320 * 192, ge=32**2, le=1024**2)  # pixels of the frame that the locator sees
    closer_area: int = Field(160**2, ge=0, le=512**2)  # and of a small hand that it looks at again
    search_area: int = Field(640 * 352, ge=0, le=1024**2)  # and of a frame with no hand nearby
    region_area: int = Field(96**2, ge=32**2, le=512**2)  # of a region's working size, within these limits:
    least: float = Field(6, ge=2, le=16)  # working pixels to one of the locator's cells
    most: float = Field(12, ge=2, le=32)


@dataclass(frozen=True, eq=False)
class Located(Method):
    name = "hands"
    kind = "colour"
    channels = CHANNELS
    period = 3

    zoom: Zoom
    network: Network
    head: Head | None = None
    memory: np.ndarray | None = None  # (N, D + 1) float16: `describe`d cells that teaching must not forget

    def regions(self, image: np.ndarray, settings: Settings) -> list[Region]:
        return self._regions(image, self.views(image))

    def follow(
        self, image: np.ndarray, preview: np.ndarray, settings: Settings, sighting: Sighting | None
    ) -> tuple[list[Region], Sighting]:
        now = thumbnail(preview)
        if sighting and sighting.shape == image.shape and (views := carry(sighting, now)) is not None:
            return self._regions(image, views), sighting
        sighting = Sighting(image.shape, now, self.views(image))
        return self._regions(image, sighting.views), sighting

    def views(self, rgb: np.ndarray) -> list[View]:
        """The whole frame, then each closer look. With no hand nearby, a finer search for distant ones."""
        views = self._search(rgb, self.zoom.frame_area, [])
        found = [cells.mapped(view.maps.shape[1:], view.box) for view in views for cells in view.hands]
        if self.zoom.search_area and all(box.area < _DISTANT * views[0].box.area for box in found):
            views += self._search(rgb, self.zoom.search_area, found, _FAINTEST, sure=1)
        return views

    def _search(
        self, rgb: np.ndarray, area: int, found: list[Box], faint: float = _FAINT, sure: float = _SURE
    ) -> list[View]:
        """A hint of a hand not yet `found` counts if it is above `sure`, or if a closer look confirms it."""
        whole = View(Box(0, 0, rgb.shape[1], rgb.shape[0]), self.look(rgb, area), [])
        for box in found:
            whole.maps[0, *box.mapped(rgb.shape, Box(0, 0, *whole.maps.shape[:0:-1])).slices] = 0
        hints = {box: whole.maps[0, *box.slices].max() > sure for box in hand_boxes(whole.maps[0], faint)}
        small = [box for box in hints if self._is_small(box.grown(_CONTEXT, whole.maps.shape[1:]))]
        looks = thread_map(lambda box: self._look_closer(rgb, whole, box, hints[box]), small)
        closer = {box: view for box, view in zip(small, looks, strict=True) if view}
        whole.hands.extend(box for box, is_sure in hints.items() if is_sure and box not in closer)
        return [whole, *closer.values()]

    def _is_small(self, cells: Box) -> bool:
        return cells.area * (CELL * _LEAST_GAIN) ** 2 <= self.zoom.closer_area

    def _look_closer(self, rgb: np.ndarray, whole: View, cells: Box, is_sure: bool) -> View | None:
        """Run the locator again on a hand so small that its fingers fall between the cells."""
        grid = whole.maps.shape[1:]
        is_tiny = cells.area <= _TINY
        around = cells.grown(_CONTEXT // 2 if is_tiny else _CONTEXT, grid)
        box = around.mapped(grid, whole.box)
        maps = self.look(rgb[box.slices], self.zoom.closer_area)
        closer_grid = Box(0, 0, *maps.shape[:0:-1])
        own = cells.moved(-around.x, -around.y).mapped(around.size[::-1], closer_grid)
        if is_sure and not is_tiny:
            first = np.array([cv2.resize(plane, closer_grid.size) for plane in whole.maps[:, *around.slices]])
            if maps[0, *own.slices].sum() < _LEAST_KEPT * first[0, *own.slices].sum():
                return None
            maps = _CLOSER_WEIGHT * maps + (1 - _CLOSER_WEIGHT) * first
        elif not is_sure and maps[0].mean() > _MOST_FILLED:
            return None
        return View(box, maps, hand_boxes(maps[0], _SURE if is_sure else _CONFIRMED, own))

    def look(self, rgb: np.ndarray, area: float) -> np.ndarray:
        """The locator's (5, h, w) maps of an image, with any correction that was taught."""
        cells = self.network.run(rgb, input_size((rgb.shape[1], rgb.shape[0]), area))
        if self.head:
            cells.maps[0] = self.head.chance(describe(cells))
        return cells.maps

    def _regions(self, rgb: np.ndarray, views: list[View]) -> list[Region]:
        return [self._region(rgb, view, cells) for view in views for cells in view.hands]

    def _region(self, rgb: np.ndarray, view: View, cells: Box) -> Region:
        box = cells.mapped(view.maps.shape[1:], view.box)
        zoom = min(max((self.zoom.region_area / cells.area) ** 0.5, self.zoom.least), self.zoom.most)
        levels = (view.maps[:, *cells.slices] * 255 + 0.5).astype(np.uint8)
        return ZoomedHand(box, scale_size(cells.size, zoom), rgb[box.slices], levels)

    def dump(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        arrays = {"locator.onnx": np.frombuffer(self.network.onnx, np.uint8)}
        if self.memory is not None:
            arrays["memory"] = self.memory
        return self.zoom.model_dump(), arrays | (self.head.to_arrays() if self.head else {})

    @classmethod
    def load(cls, options: Any, arrays: Mapping[str, np.ndarray]) -> Self:
        if "locator.onnx" not in arrays:
            raise ModelError("the locator is missing")
        network, memory = Network(arrays["locator.onnx"].tobytes()), arrays.get("memory")
        if memory is not None and memory.shape[1:] != (n_inputs(network.n_features) + 1,):
            raise ModelError("the memory of training cells is misshapen")
        head = Head.from_arrays(arrays, network.n_features) if "head/hidden" in arrays else None
        return cls(Zoom.check(options), network, head, memory)


def hand_boxes(chance: np.ndarray, peak: float, within: Box | None = None) -> list[Box]:
    """Boxes of cells around the hands in the locator's map, with a cell to spare on each side."""
    within = within or Box(0, 0, *chance.shape[::-1])
    searched = chance[within.slices]
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((searched > min(peak, _FAINT)).view(np.uint8))
    peaked = sorted(set(pieces[searched > peak].tolist()))
    return merged(
        Box(*box).moved(within.x, within.y).grown(1, chance.shape) for box in stats[peaked, :4].tolist()
    )
