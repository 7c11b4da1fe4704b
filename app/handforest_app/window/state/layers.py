"""The views that look inside the forest, on top of the ordinary ones."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np

from handforest import views
from handforest.data.frames import Frame

if TYPE_CHECKING:
    from handforest.pipeline.segmenter import Segmenter
    from handforest.results.segmentation import Segmentation

UNCERTAINTY = "Uncertainty"
REGION_COLOUR = (240, 228, 66)
DIFFERENCES = {"Only pinned": (213, 94, 0), "Only now": (86, 180, 233), "Another part": (240, 228, 66)}


@dataclass(frozen=True)
class Layers:
    instead: str | None = None  # a channel's name, or `UNCERTAINTY`, to show in place of the overlay
    regions: bool = False
    alone: bool = False  # label each frame without the earlier ones, as `handforest.inspection` explains it


def draw(
    frame: Frame,
    segmenter: "Segmenter",
    result: "Segmentation",
    style: views.Style,
    layers: Layers,
    mirror: bool,
) -> np.ndarray:
    rgb = _inside(frame, segmenter, result, style, layers.instead) if layers.instead else None
    if rgb is None:
        rgb = views.render(frame, result, style, mirror)
    if layers.regions:
        for box in result.regions:
            cv2.rectangle(rgb, [round(side) for side in box], REGION_COLOUR, 1 + max(rgb.shape) // 800)
    return rgb


def difference(frame: Frame, pinned: "Segmentation", now: "Segmentation", style: views.Style) -> np.ndarray:
    """The picture, dimmed outside the hands, with the `DIFFERENCES` in full colour."""
    canvas = cv2.convertScaleAbs(views.picture(frame, style), alpha=0.5)
    both = pinned.mask & now.mask
    areas = pinned.mask & ~both, now.mask & ~both, both & (pinned.parts != now.parts)
    cv2.copyTo(views.picture(frame, style), both.view(np.uint8), canvas)
    for area, colour in zip(areas, DIFFERENCES.values(), strict=True):
        canvas[area] = colour
    return canvas


def _inside(
    frame: Frame, segmenter: "Segmenter", result: "Segmentation", style: views.Style, name: str
) -> np.ndarray | None:
    """None if the model has no such channel, as may happen when two are compared."""
    from handforest import inspection  # it needs Numba, which the first picture does not wait for

    if name == UNCERTAINTY:
        levels = cv2.convertScaleAbs(inspection.uncertainty(result), alpha=255)
        return views.tinted(views.picture(frame, style), levels, views.PROBABILITY_COLOURS, 0.75)
    channel = inspection.channel_images(segmenter, frame).get(name)
    return None if channel is None else cv2.cvtColor(channel, cv2.COLOR_GRAY2RGB)
