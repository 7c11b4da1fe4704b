"""Carry the locator's maps to the next frames by optical flow, at a tenth of the cost of running it again."""

import threading
from typing import NamedTuple

import cv2
import numpy as np

from handforest.data.boxes import Box

_LEAST_SIDE = 32  # of a thumbnail; OpenCV's flow refuses smaller ones
_MOST_ERROR = 11.0  # mean grey levels by which a carried hand may differ from the frame
_MOST_MOVE = 2.0  # cells; a hand that moved farther may have left its view
_RELATIVE = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP

_local = threading.local()


class View(NamedTuple):
    """One look by the locator at a frame, or at a part of it."""

    box: Box  # in the frame
    maps: np.ndarray  # as in `Cells`
    hands: list[Box]  # of cells


class Sighting(NamedTuple):
    """The last frame that the locator saw."""

    shape: tuple[int, ...]
    thumbnail: np.ndarray
    views: list[View]


def thumbnail(preview: np.ndarray) -> np.ndarray:
    """The grey picture, half the size of a frame's `preview`, on which flow is found."""
    height, width = (max(side // 2, _LEAST_SIDE) for side in preview.shape[:2])
    return cv2.resize(cv2.cvtColor(preview, cv2.COLOR_RGB2GRAY), (width, height))


def carry(sighting: Sighting, now: np.ndarray) -> list[View] | None:
    """The sighting's views, moved onto the frame whose thumbnail is `now`. `None` if a hand was lost."""
    views = [view for view in sighting.views if view.hands]
    if not views:
        return []
    flow = _flow().calc(now, sighting.thumbnail, None)  # type: ignore[call-overload]
    error = cv2.absdiff(now, cv2.remap(sighting.thumbnail, flow, None, _RELATIVE, None, cv2.BORDER_REPLICATE))
    field = cv2.merge([flow, error.astype(np.float32)])
    carried = [_carry_view(view, field, sighting.shape) for view in views]
    return None if None in carried else [view for view in carried if view]


def _carry_view(view: View, field: np.ndarray, shape: tuple[int, ...]) -> View | None:
    """`field` holds where each pixel of the thumbnail came from, and how well it matches there."""
    grid = view.maps.shape[1:]
    part = view.box.mapped(shape, Box(0, 0, field.shape[1], field.shape[0]))
    field = cv2.resize(field[part.slices], grid[::-1])
    field = field * np.array([grid[1] / part.width, grid[0] / part.height, 1], np.float32)  # in cells
    flow = np.ascontiguousarray(field[..., :2])
    flags = cv2.INTER_CUBIC | cv2.WARP_RELATIVE_MAP  # a linear one would blur the maps
    maps = np.array([cv2.remap(plane, flow, None, flags, None, cv2.BORDER_REPLICATE) for plane in view.maps])
    hands = []
    for box in view.hands:
        weights = view.maps[0, *box.slices].ravel()
        dx, dy, error = (weights @ field[box.slices].reshape(-1, 3) / weights.sum()).tolist()
        if not (error < _MOST_ERROR and max(abs(dx), abs(dy)) < _MOST_MOVE):
            return None
        hands.append(box.union(box.moved(-round(dx), -round(dy))).grown(0, grid))
    return View(view.box, maps.clip(0, 1), hands)


def _flow() -> cv2.DISOpticalFlow:
    """The object keeps buffers, so each thread has its own."""
    if not hasattr(_local, "flow"):
        _local.flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        _local.flow.setFinestScale(1)
    return _local.flow
