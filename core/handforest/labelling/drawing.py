"""A picture of labels over a frame."""

import cv2
import numpy as np

from handforest.data.labels import PALETTE, PARTS, Part
from handforest.drawing.hands import SIDE_COLOURS
from handforest.labelling.marks import mark_of

LABEL_OPACITY = 0.7
PREDICTION_OPACITY = 0.25
LABEL_COLOURS = PALETTE.copy()
LABEL_COLOURS[Part.BACKGROUND] = (60, 40, 150)  # black would not show on a dark scene
for _side in ("left", "right"):
    LABEL_COLOURS[mark_of(Part.HAND, _side)] = SIDE_COLOURS[_side]
    LABEL_COLOURS[[mark_of(part, _side) for part in PARTS]] = PALETTE[list(PARTS)]


def draw_labels(picture: np.ndarray, labels: np.ndarray, prediction: np.ndarray | None = None) -> np.ndarray:
    """Tint `picture` strongly where it is labelled, and faintly where a hand is only predicted."""
    canvas = picture.copy()
    if prediction is not None:
        _tint(canvas, picture, prediction, prediction > 0, PREDICTION_OPACITY)
    _tint(canvas, picture, labels, labels != int(Part.UNKNOWN), LABEL_OPACITY)
    return canvas


def _tint(
    canvas: np.ndarray, picture: np.ndarray, parts: np.ndarray, where: np.ndarray, opacity: float
) -> None:
    if where.any():
        colours = cv2.applyColorMap(parts, LABEL_COLOURS[:, None])
        cv2.copyTo(cv2.addWeighted(colours, opacity, picture, 1 - opacity, 0), where.view(np.uint8), canvas)
