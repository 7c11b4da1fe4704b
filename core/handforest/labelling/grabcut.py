"""Whole hands from rough strokes, by GrabCut."""

import cv2
import numpy as np

from handforest.data.labels import Part, is_hand
from handforest.errors import InputError

WORKING_SIDE = 480  # GrabCut runs on a copy whose long side is at most this
ITERATIONS = 3
# Distances, as shares of the frame's long side.
GUESS_REACH = 0.1  # this near a stroke, pixels of its colour start as hand
REACH = 0.15  # nothing farther from a stroke is labelled
BAND = 0.02  # this much background is labelled around a hand
LIKENESS = 4.0  # a pixel has the strokes' colour within this many standard deviations
LEAST_VARIANCE = (25.0, 2.0, 2.0)  # in L, a and b: a short stroke sees only part of a hand's shading


def grab_cut(picture: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Propose labels for each hand that has a stroke on it, and for a band of background around it.

    `picture` is (H, W, 3) uint8. All else stays unknown, so a hand without a stroke never becomes background.
    The model's prediction is not consulted, since the user paints where it is wrong.
    """
    strokes = is_hand(labels)
    if not strokes.any():
        raise InputError("Paint a stroke along each hand first, and one on anything that should be left out")
    distance = _distance_to(strokes)
    guessed = distance < GUESS_REACH
    guessed[guessed] = _alike(picture[guessed], picture[strokes])
    guess = np.where(guessed, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    guess[strokes] = cv2.GC_FGD
    guess[(labels == int(Part.BACKGROUND)) | (distance > REACH)] = cv2.GC_BGD
    foreground = (_cut(picture, guess) | strokes) & (guess != cv2.GC_BGD)

    _, pieces = cv2.connectedComponents(foreground.view(np.uint8))
    hands = np.isin(pieces, np.unique(pieces[strokes]))
    proposal = np.full_like(labels, Part.UNKNOWN)
    proposal[(_distance_to(hands) < BAND) & ~foreground & (distance < REACH - BAND)] = Part.BACKGROUND
    proposal[hands] = Part.HAND
    return proposal


def _distance_to(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3) / max(mask.shape)


def _alike(pixels: np.ndarray, examples: np.ndarray) -> np.ndarray:
    """Which of (N, 3) RGB pixels lie within `LIKENESS` of the examples' mean, by Mahalanobis distance."""
    lab, known = (cv2.cvtColor(each[None], cv2.COLOR_RGB2Lab)[0] for each in (pixels, examples))
    offsets = lab - known.mean(0)
    precision = np.linalg.inv(np.cov(known.T, bias=True) + np.diag(LEAST_VARIANCE))
    return ((offsets @ precision) * offsets).sum(1) < LIKENESS**2


def _cut(picture: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Run GrabCut from `guess`, in OpenCV's four classes, and return the (H, W) bool foreground."""
    height, width = guess.shape
    scale = min(1.0, WORKING_SIDE / max(height, width))
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    classes: np.ndarray = cv2.resize(guess, size, interpolation=cv2.INTER_NEAREST_EXACT)
    if np.ptp(classes & 1) == 0:  # the low bit is set in both foreground classes
        raise InputError("GrabCut needs to see both hand and background: paint a wider stroke on each")
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    colours = np.zeros((1, 65)), np.zeros((1, 65))  # room for OpenCV's two Gaussian mixtures
    cv2.grabCut(small, classes, (0, 0, *size), *colours, ITERATIONS, cv2.GC_INIT_WITH_MASK)
    return cv2.resize((classes & 1) * np.uint8(255), (width, height)) > 127
