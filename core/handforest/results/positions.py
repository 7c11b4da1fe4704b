"""Where a hand is, in metres.

One pixel's depth will not do: a fingertip lies on the outline, which often reads as a hole or the table.
"""

from functools import cached_property
from typing import Any

import numpy as np

from handforest.data.boxes import Box
from handforest.data.frames import Depth, Position
from handforest.data.labels import Part
from handforest.results.tile import Layer

_REACH = 0.4  # of a hand's size: how far from a point its depth may be read
_NEAREST = 13  # readings whose median is taken
_LONGEST = 0.2  # metres in depth from the palm to any point of the hand


class Surveyor:
    """For the hand that has these `pixels` in `box`."""

    def __init__(self, depth: Depth, box: Box, pixels: np.ndarray, layers: list[Layer], size: float) -> None:
        self._depth, self._box, self._pixels, self._layers, self._size = depth, box, pixels, layers, size

    @cached_property
    def palm(self) -> Position | None:
        """The middle of its surface, or of the whole hand's if no palm is seen."""
        parts = np.zeros(self._depth.array.shape, np.uint8)
        for layer in self._layers:
            layer.name_parts(0, parts)
        parts = parts[self._box.slices]
        for chosen in (parts == int(Part.PALM), parts != int(Part.FOREARM)):
            rows, columns, metres = self._readings(self._pixels & chosen, self._box, 2)
            if len(metres):
                return self._depth.position(
                    float(columns.mean()), float(rows.mean()), float(np.median(metres))
                )
        return None

    def at(self, x: float, y: float) -> Position | None:
        """A point of the hand, by the readings on the hand that are nearest to it."""
        around = Box(round(x), round(y), 1, 1).grown(round(_REACH * self._size) + 2, self._depth.array.shape)
        if not (self.palm and (box := around.overlap(self._box))):
            return None
        rows, columns, metres = self._readings(
            self._pixels[box.moved(-self._box.x, -self._box.y).slices], box, 1
        )
        on_hand = np.flatnonzero(np.abs(metres - self.palm[2]) < _LONGEST)
        if not len(on_hand):
            return None
        distances = np.hypot(columns[on_hand] - x, rows[on_hand] - y)
        nearest = on_hand[distances.argpartition(min(_NEAREST, len(on_hand)) - 1)[:_NEAREST]]
        return self._depth.position(x, y, float(np.median(metres[nearest])))

    def _readings(self, mask: np.ndarray, box: Box, step: int) -> Any:
        """The rows, columns and metres of every `step`-th pixel of a mask over `box` that has a reading."""
        units = self._depth.array[box.slices][::step, ::step]
        rows, columns = np.nonzero(mask[::step, ::step] & (units > 0) & (units < np.inf))
        return step * rows + box.y, step * columns + box.x, units[rows, columns] * self._depth.metres_per_unit
