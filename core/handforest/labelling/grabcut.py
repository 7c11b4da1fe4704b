"""Whole hands from rough strokes, by GrabCut."""

import cv2
import numpy as np

from handforest.errors import InputError
from handforest.labels import Part, is_hand

WORKING_SIDE = 640  # GrabCut runs on a copy whose long side is at most this
ITERATIONS = 3
REACH = 0.02  # of the long side: how far hand is first guessed around a stroke, and background labelled


def grab_cut(picture: np.ndarray, labels: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    """Propose labels for each hand that has a stroke on it, and for a band of background around it.

    `picture` is (H, W, 3) uint8. All else stays unknown, so a hand without a stroke never becomes background.
    """
    strokes = is_hand(labels)
    if not strokes.any():
        raise InputError("paint a stroke on each hand first, and one on anything that it should leave out")
    reach = REACH * max(labels.shape)
    predicted = is_hand(prediction)
    guess = np.where(predicted | _near(strokes, reach), cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    guess[strokes] = cv2.GC_FGD
    guess[labels == int(Part.BACKGROUND)] = cv2.GC_BGD
    foreground = (_cut(picture, guess) | strokes) & (guess != cv2.GC_BGD)

    _, pieces = cv2.connectedComponents(foreground.view(np.uint8))
    hands = np.isin(pieces, np.unique(pieces[strokes]))
    proposal = np.full_like(labels, Part.UNKNOWN)
    proposal[_near(hands, reach) & ~foreground] = Part.BACKGROUND
    proposal[hands] = np.where(predicted, prediction, int(Part.HAND))[hands]
    return proposal


def _near(mask: np.ndarray, distance: float) -> np.ndarray:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3) <= distance


def _cut(picture: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Run GrabCut from `guess`, in OpenCV's four classes, and return the (H, W) bool foreground."""
    height, width = guess.shape
    scale = min(1.0, WORKING_SIDE / max(height, width))
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    classes = cv2.resize(guess, size, interpolation=cv2.INTER_NEAREST_EXACT)
    if np.ptp(classes & 1) == 0:  # the low bit is set in both foreground classes
        raise InputError("GrabCut needs to see both hand and background: paint a wider stroke on each")
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    colours = np.zeros((1, 65)), np.zeros((1, 65))  # room for OpenCV's two Gaussian mixtures
    cv2.grabCut(small, classes, (0, 0, *size), *colours, ITERATIONS, cv2.GC_INIT_WITH_MASK)
    return cv2.resize((classes & 1) * np.uint8(255), (width, height)) > 127
