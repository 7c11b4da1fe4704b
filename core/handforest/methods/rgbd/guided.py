"""A hand that colour found, with the depth guide's opinion of the same pixels."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from handforest.data.labels import Part
from handforest.features.resample import resize_labels
from handforest.methods.depth.guide import FOREARM, HAND, Look
from handforest.methods.depth.sampling import Readings, spread
from handforest.methods.hands.zoomed import ZoomedHand
from handforest.methods.rgbd.scraps import LARGEST, add_scraps
from handforest.results.tile import Layer
from handforest.support.later import Later

_DOUBT = 160  # of 255, taken off the sum of the two opinions: one alone is not enough
_SURE = 200
_BEHIND = 350  # millimetres behind a hand, where not even its forearm can be
_AT_HOLE = 40  # a hole is more often a shadow than a hand, but colour that is sure wins
_TO_CELLS = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP


@dataclass(eq=False, kw_only=True)
class GuidedHand(ZoomedHand):
    readings: Readings = field(repr=False)
    millimetres: float  # to the hand
    look: Look | None  # unless the guide sees no hand there

    def revise(self, layer: Layer) -> Layer:
        layer = self._fused(layer, self.look) if self.look else layer
        depths = self.readings.millimetres[self.box.slices].copy()
        np.multiply(layer.levels, depths < self.millimetres + _BEHIND, out=layer.levels)
        pixels_per_area = self.readings.fx * self.readings.fy / self.millimetres**2
        add_scraps(layer.levels, depths, round(LARGEST * pixels_per_area) + 1)
        return layer

    def _fused(self, layer: Layer, look: Look) -> Layer:
        """Each has an equal say on a pixel in the guide's square. Beyond that, all is forearm."""
        box, (_, grid, maps, *_) = self.box, look
        inverse, limb = cv2.invertAffineTransform(grid.matrix), cv2.add(maps[..., HAND], maps[..., FOREARM])
        opinion, _ = planes = np.zeros((2, box.height, box.width), np.uint8)
        spread(self.readings.millimetres, tuple(box), box[:2], inverse, grid.millimetres, limb, limb, *planes)
        opinion[self.readings.millimetres[box.slices] == 0] = _AT_HOLE
        side = len(limb) - 2
        corners = np.array([(1, 1, 1), (side, 1, 1), (side, side, 1), (1, side, 1)]) @ grid.matrix.T - box[:2]
        inside = cv2.fillConvexPoly(np.zeros_like(opinion), corners.astype(np.int32), 1)
        cv2.copyTo(cv2.addWeighted(layer.levels, 1, opinion, 1, -_DOUBT), inside, layer.levels)

        parts, to_cells = layer.tile.parts(), inverse @ np.vstack([self.matrix, (0, 0, 1)])
        arm_cells = (maps[..., FOREARM] > _SURE).view(np.uint8)
        is_arm = cv2.warpAffine(arm_cells, to_cells, self.size, flags=_TO_CELLS, borderValue=1)
        parts = np.where(resize_labels(is_arm, parts.shape[::-1]), np.uint8(Part.FOREARM), parts)
        return layer._replace(tile=replace(layer.tile, parts=Later.of(parts)))
