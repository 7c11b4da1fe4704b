"""Complete a frame's labels from a few strokes and the model's own answer."""

import cv2
import numpy as np

from handforest.data.labels import Part, is_hand

_SPREAD = 2.0  # a correction spreads this many times as far as it lies inside the area that was wrong
_MOST_SPREAD = 0.12  # of the frame's long side
_LIKENESS = np.array([20, 4, 4])  # how far L, a and b may be from the stroke's, in 8-bit levels


def complete_labels(rgb: np.ndarray, labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Fill in the unknown labels with `predicted` parts, except near a stroke that says they are wrong.

    A stroke along an edge corrects only what it covers. One in the middle of a missed glove also corrects
    the pixels of like colour around it.
    """
    known, found = labels != int(Part.UNKNOWN), predicted > 0
    completed = np.where(known, labels, predicted)
    colours = cv2.cvtColor(cv2.blur(rgb, (3, 3)), cv2.COLOR_RGB2Lab).astype(np.int16)
    for side in (found, ~found):
        corrected = known & side & (is_hand(labels) != found)
        if known.all() or not corrected.any():
            continue
        distance, nearest = cv2.distanceTransformWithLabels(
            (~corrected).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
        )
        nearest -= 1  # OpenCV numbers the corrected pixels from 1, in reading order
        depth = cv2.distanceTransform(side.view(np.uint8), cv2.DIST_L2, 5)[corrected]
        reach = _SPREAD * np.minimum(depth, _MOST_SPREAD / _SPREAD * max(labels.shape))
        alike = (np.abs(colours - colours[corrected][nearest]) <= _LIKENESS).all(axis=2)
        spread = side & ~known & alike & (distance < reach[nearest])
        completed[spread] = labels[corrected][nearest[spread]]
    return completed
