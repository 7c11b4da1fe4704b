"""How a locator of format 1 is used. It gives only the probability of hand and of each part."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from handforest.data.boxes import Box, merged
from handforest.methods.hands.locator import Locator, input_size
from handforest.methods.hands.maps import CELL
from handforest.methods.hands.options import Zoom
from handforest.methods.hands.zoomed import ZoomedHand
from handforest.model.method import Region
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


class View(NamedTuple):
    """One look by the locator at a frame, or at a part of it."""

    box: Box  # in the frame
    maps: np.ndarray  # as in `Cells`
    hands: list[Box]  # of cells


@dataclass(frozen=True, eq=False)
class PlainFinder:
    locator: Locator
    zoom: Zoom

    def regions(self, rgb: np.ndarray) -> list[Region]:
        return [
            ZoomedHand.over(rgb, view.box, cells, levels[0], levels[1:], self.zoom)
            for view in self.views(rgb)
            for levels in [(view.maps * 255 + 0.5).astype(np.uint8)]
            for cells in view.hands
        ]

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
        return self.locator.look(rgb, input_size((rgb.shape[1], rgb.shape[0]), area)).maps


def hand_boxes(chance: np.ndarray, peak: float, within: Box | None = None) -> list[Box]:
    """Boxes of cells around the hands in the locator's map, with a cell to spare on each side."""
    within = within or Box(0, 0, *chance.shape[::-1])
    searched = chance[within.slices]
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((searched > min(peak, _FAINT)).view(np.uint8))
    peaked = sorted(set(pieces[searched > peak].tolist()))
    return merged(
        Box(*box).moved(within.x, within.y).grown(1, chance.shape) for box in stats[peaked, :4].tolist()
    )
