"""The measures, as docs/training.md defines them. All run from 0 to 100."""

import cv2
import numpy as np

from handforest.data.labels import PARTS, Part

TOLERANCE = 2  # pixels by which an outline may miss
_Y, _X = np.ogrid[-TOLERANCE : TOLERANCE + 1, -TOLERANCE : TOLERANCE + 1]
_DISC = (np.hypot(_Y, _X) <= TOLERANCE).astype(np.uint8)
_SQUARE = np.ones((3, 3), np.uint8)


def f_score(predicted: np.ndarray, truth: np.ndarray, known: np.ndarray | bool = True) -> float:
    """The harmonic mean of precision and recall over the known pixels of two bool masks."""
    predicted, truth = predicted & known, truth & known
    total = np.count_nonzero(predicted) + np.count_nonzero(truth)
    return 200 * np.count_nonzero(predicted & truth) / total if total else 100.0


def boundary_f_score(predicted: np.ndarray, truth: np.ndarray, known: np.ndarray) -> float:
    """The F-score of the outlines. The frame's border and the edge of an unknown area are no outline."""
    inside = cv2.erode(known.view(np.uint8), _SQUARE)
    found, wanted = (_outline(mask) & inside for mask in (predicted, truth))
    if not found.any() or not wanted.any():
        return 100.0 * (found.any() == wanted.any())
    precision = np.count_nonzero(found & cv2.dilate(wanted, _DISC)) / np.count_nonzero(found)
    recall = np.count_nonzero(wanted & cv2.dilate(found, _DISC)) / np.count_nonzero(wanted)
    return 200 * precision * recall / (precision + recall) if precision else 0.0


def _outline(mask: np.ndarray) -> np.ndarray:
    pixels = mask.astype(np.uint8)
    return pixels - cv2.erode(pixels, _SQUARE)


def confusion(parts: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(6, 6) pixel counts, with a row for each true label and a column for each predicted one."""
    known = labels != int(Part.UNKNOWN)
    return np.bincount(labels[known] * 6 + parts[known], minlength=36).reshape(6, 6)


def part_accuracy(counts: np.ndarray) -> float | None:
    """The mean share of each part's pixels that got its label, over the parts in a `confusion`."""
    shares = [counts[part, part] / counts[part].sum() for part in PARTS if counts[part].any()]
    return 100 * float(np.mean(shares)) if shares else None


def part_f_scores(counts: np.ndarray) -> list[float | None]:
    """Each part's F-score in a `confusion`, over the pixels of known part. `None` for an absent part."""
    named = counts[: Part.HAND]
    return [
        float(200 * named[part, part] / (named[part].sum() + named[:, part].sum()))
        if named[part].any()
        else None
        for part in PARTS
    ]


def precision_recall(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The curve over all thresholds, from (2, 256) counts of background and hand pixels at each level."""
    false, true = np.cumsum(levels[:, :0:-1], axis=1)
    marked = false + true > 0
    return 100 * true[marked] / (false + true)[marked], 100 * true[marked] / max(1, levels[1].sum())
