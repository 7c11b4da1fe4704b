"""Whose each pixel of a labelled frame is."""

from collections.abc import Sequence

import cv2
import numpy as np

from handforest.data.labels import LabelledHand, is_hand
from handforest.features.spread import spread

_LEAST_SHARE = 0.25  # of the largest piece's area; a smaller piece is a stray finger, not a hand
MAX_HANDS = 200


def owners_of(parts: np.ndarray, hands: Sequence[LabelledHand]) -> np.ndarray:
    """(H, W) uint8: 1 plus the index of each pixel's hand, or 0. A forearm goes with its hand."""
    owners = np.zeros_like(parts)
    for number, hand in enumerate(hands[:MAX_HANDS], 1):
        owners[hand.mask] = number
    spread(owners, is_hand(parts))
    return owners


def guess_hands(parts: np.ndarray) -> tuple[LabelledHand, ...]:
    """For a frame whose hands are not labelled apart: each large piece of its mask, up to the wrist."""
    mask = is_hand(parts, forearm=False)
    pieces = cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), np.ones((7, 7), np.uint8)))[1] * mask
    areas = np.bincount(pieces.ravel())[1:]
    large = np.flatnonzero(areas > _LEAST_SHARE * areas.max(initial=0))
    return tuple(LabelledHand(pieces == index + 1) for index in large[:MAX_HANDS])
