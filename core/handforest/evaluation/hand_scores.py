"""The measures of whole hands, as docs/training.md defines them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from handforest.data.labels import FINGERTIPS, LabelledHand, Part

_LEAST_OVERLAP = 0.5  # intersection over union
_TIP_TOLERANCE = 0.1  # of the longer side of the box round a hand's landmarks
_GAP_MARGIN = 2  # pixels from the hand, within which background is no gap


class HandCounts(NamedTuple):
    """Of one frame, or summed over a set."""

    found: int = 0
    true: int = 0
    matched: int = 0
    sided: int = 0  # matched hands whose side is labelled
    right_side: int = 0
    wrong_side: int = 0
    tips: int = 0  # labelled fingertips of matched hands
    near_tips: int = 0

    @classmethod
    def total(cls, counts: Sequence["HandCounts"]) -> "HandCounts":
        return cls(*map(sum, zip(*counts, strict=True)))

    @property
    def f(self) -> float | None:
        return _percentage(2 * self.matched, self.found + self.true) if self.true else None

    @property
    def side_accuracy(self) -> float | None:
        return _percentage(self.right_side, self.sided)

    @property
    def side_error(self) -> float | None:
        return _percentage(self.wrong_side, self.sided)

    @property
    def tip_accuracy(self) -> float | None:
        return _percentage(self.near_tips, self.tips)


def count_hands(
    found: Sequence[LabelledHand], parts: np.ndarray, truths: Sequence[LabelledHand], labels: np.ndarray
) -> HandCounts:
    """`found` are a model's hands, with their forearms, and `parts` its parts."""
    known, counted = labels != int(Part.UNKNOWN), []
    for hand in found:
        to_wrist = hand.mask & (parts != int(Part.FOREARM))
        if any(2 * _area(mask & known) >= max(_area(mask), 1) for mask in (hand.mask, to_wrist)):
            counted.append(hand._replace(mask=to_wrist & known))
    overlaps = [
        (
            _area(hand.mask & truth.mask) / max(_area(hand.mask | truth.mask & known), 1),
            i,
            j,
        )
        for i, hand in enumerate(counted)
        for j, truth in enumerate(truths)
    ]
    matches: dict[int, int] = {}
    for overlap, i, j in sorted(overlaps, reverse=True):
        if overlap >= _LEAST_OVERLAP and i not in matches and j not in matches.values():
            matches[i] = j
    pairs = [_compare(counted[i], truths[j]) for i, j in matches.items()]
    return HandCounts.total([HandCounts(len(counted), len(truths)), *pairs])


def _compare(hand: LabelledHand, truth: LabelledHand) -> HandCounts:
    sides = truth.side is not None, truth.side is not None and hand.side == truth.side
    is_wrong = None not in (hand.side, truth.side) and hand.side != truth.side
    tips, near = [], 0
    if truth.landmarks is not None:
        tips = [tip for tip in FINGERTIPS if np.isfinite(truth.landmarks[tip]).all()]
        if tips and hand.landmarks is not None:
            size = (np.nanmax(truth.landmarks, axis=0) - np.nanmin(truth.landmarks, axis=0)).max()
            near = sum(
                math.dist(hand.landmarks[tip], truth.landmarks[tip]) <= _TIP_TOLERANCE * size for tip in tips
            )
    return HandCounts(0, 0, 1, *sides, is_wrong, len(tips), int(near))


def gap_fill(predicted: np.ndarray, truths: Sequence[LabelledHand], labels: np.ndarray) -> float | None:
    """The share that a mask marks of the background between fingers."""
    hulls = np.zeros_like(labels)
    for truth in truths:
        if truth.mask.any():
            cv2.fillConvexPoly(hulls, cv2.convexHull(cv2.findNonZero(truth.mask.view(np.uint8))), 1)
    distance = cv2.distanceTransform((labels == 0).view(np.uint8), cv2.DIST_L2, 5)
    gaps = hulls.view(bool) & (distance >= _GAP_MARGIN)
    return _percentage(_area(predicted & gaps), _area(gaps))


def _percentage(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def _area(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask))
