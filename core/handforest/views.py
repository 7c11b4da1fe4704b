"""Pictures of a result, for the window and the exporter alike."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from handforest.data.boxes import Box
from handforest.data.frames import Depth, Frame, as_frame
from handforest.data.labels import PALETTE, Part
from handforest.drawing.backgrounds import background_at, plain
from handforest.drawing.hands import draw_hands
from handforest.errors import InputError
from handforest.support.schema import Schema

if TYPE_CHECKING:
    from handforest.results.segmentation import Segmentation

View = Literal["mask", "parts", "probability", "cutout", "hands"]
VIEWS: tuple[View, ...] = ("mask", "parts", "probability", "cutout", "hands")
Level = Annotated[int, Field(ge=0, le=255)]


def _colour_map(code: int) -> np.ndarray:
    """One of OpenCV's colour maps as (256, 1, 3) uint8 RGB."""
    return cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], code)[..., ::-1].copy()


PROBABILITY_COLOURS = _colour_map(cv2.COLORMAP_INFERNO)
PROBABILITY_COLOURS[0] = 0
# From far to near. It is muted, so that the parts' colours stand out on it.
_DEPTH_STOPS = {
    48: (22, 16, 52),
    120: (52, 48, 112),
    175: (60, 112, 150),
    215: (190, 200, 175),
    255: (255, 245, 215),
}
DEPTH_COLOURS = np.stack(
    [
        np.interp(range(256), list(_DEPTH_STOPS), channel)
        for channel in zip(*_DEPTH_STOPS.values(), strict=True)
    ],
    1,
).astype(np.uint8)[:, None]
_LAMP = np.array([[1, 1, 0], [1, 0, -1], [0, -1, -1]], np.float32) / 6  # what faces up and left is lit
DEPTH_COLOURS[0] = 0
_PART_COLOURS = PALETTE[:, None].copy()
_MASK_COLOURS = np.broadcast_to(PALETTE[Part.FINGER], (256, 1, 3)).copy()
_FARTHEST_LEVEL = 48  # brighter than 0, which marks no reading or one out of range


class Style(Schema):
    """How a result is drawn."""

    view: View = "parts"
    opacity: float = Field(default=0.55, ge=0, le=1)
    on_depth: bool = False  # draw on the depth even when the frame has aligned colour
    near: float = Field(default=0.1, ge=0)  # the depths that the colour map spans, in metres
    far: float = Field(default=2.0, gt=0)
    backdrop: tuple[Level, Level, Level] = (0, 0, 0)  # RGB behind a cut-out...
    background: str = ""  # ...or the path of an image or a video


def render(frame: Frame, result: "Segmentation | None", style: Style, mirror: bool = False) -> np.ndarray:
    """Draw `result` on `frame`, as a new contiguous (H, W, 3) uint8 RGB array. None draws the frame alone.

    With `mirror`, words are written backwards, for a picture that will be flipped.
    """
    if result is None:
        return picture(frame, style).copy()
    frame = _frame_of(result, frame)
    below = picture(frame, style)
    if style.view == "probability":
        canvas = cv2.convertScaleAbs(below, alpha=1 - style.opacity)
        box = _bounds(result.probability_levels)
        if canvas[box].size:
            canvas[box] = tinted(
                below[box], result.probability_levels[box], PROBABILITY_COLOURS, style.opacity
            )
        return canvas

    if style.view == "cutout":
        from handforest.drawing.compositing import lay_over  # it needs Numba, which a first picture does not

        path = Path(style.background)
        behind = (
            background_at(path, below.shape, frame.time)
            if style.background
            else plain(below.shape, style.backdrop)
        )
        return lay_over(result.mattes, below, behind.copy(), below is frame.rgb)

    canvas = below.copy()
    if style.view == "hands":
        draw_hands(canvas, result.hands, style.opacity, mirror)
        return canvas
    for hand in result.hands:
        box, pixels = hand.box.slices, hand.pixels.view(np.uint8)
        indices, colours = (
            (result.parts[box], _PART_COLOURS) if style.view == "parts" else (pixels, _MASK_COLOURS)
        )
        cv2.copyTo(tinted(below[box], indices, colours, style.opacity), pixels, canvas[box])
    return canvas


def _frame_of(result: "Segmentation", frame: Frame) -> Frame:
    frame = as_frame(frame)
    if frame.shape != result.shape:
        (height, width), (own_height, own_width) = frame.shape, result.shape
        raise InputError(
            f"the frame is {width}x{height}, but the result is of one of {own_width}x{own_height}"
        )
    return frame


def _bounds(plane: np.ndarray) -> tuple[slice, slice]:
    """The rows and columns that hold all that is not 0."""
    return Box(*cv2.boundingRect(plane)).slices


def tinted(rgb: np.ndarray, indices: np.ndarray, colours: np.ndarray, opacity: float) -> np.ndarray:
    """`rgb` under the colours that `indices` pick, as a new array."""
    tint = cv2.applyColorMap(indices, colours)
    return cv2.addWeighted(tint, opacity, rgb, 1 - opacity, 0, dst=tint)


def picture(frame: Frame, style: Style) -> np.ndarray:
    """The frame's own colour, or its colour-mapped depth. Do not write to it."""
    if frame.depth is not None and (style.on_depth or frame.rgb is None):
        return colour_depth(frame.depth, style.near, style.far)
    assert frame.rgb is not None
    return frame.rgb


def colour_depth(depth: Depth, near: float, far: float) -> np.ndarray:
    """Near is bright and far is dim, with slopes shaded. Holes, and all outside the range, are black."""
    metres = depth.array.astype(np.float32) * np.float32(depth.metres_per_unit)
    slope = (255 - _FARTHEST_LEVEL) / max(far - near, 1e-6)
    levels = cv2.convertScaleAbs(metres, alpha=-slope, beta=255 + near * slope)
    levels *= (metres > 0) & (metres >= near) & (metres <= far)
    relief = cv2.filter2D(metres, -1, _LAMP * (depth.fx / max(near + far, 0.5)))
    light = cv2.convertScaleAbs(relief.clip(-1, 0.5), alpha=110, beta=200)
    return cv2.multiply(cv2.applyColorMap(levels, DEPTH_COLOURS), cv2.merge([light] * 3), scale=1 / 255)


def black_and_white(result: "Segmentation") -> np.ndarray:
    """The mask as (H, W) uint8: 255 on hands and 0 elsewhere."""
    return result.mask.view(np.uint8) * np.uint8(255)


def cutout(frame: Frame, result: "Segmentation", style: Style) -> np.ndarray:
    """The hands as (H, W, 4) uint8 RGBA. All else is clear black, so the scene cannot be recovered."""
    from handforest.drawing.compositing import lay_over

    frame = _frame_of(result, frame)
    below = picture(frame, style)
    return lay_over(result.mattes, below, np.zeros((*result.shape, 4), np.uint8), below is frame.rgb)
