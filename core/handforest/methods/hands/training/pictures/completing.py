"""From a dataset's frame to a `Picture`: whose each forearm is, and what the set left unlabelled."""

from collections.abc import Callable

import cv2
import numpy as np

from handforest.data.labels import LabelledHand, Part, Side, is_hand
from handforest.datasets.owners import MAX_HANDS, guess_hands
from handforest.features.resample import resize_labels, scale_size
from handforest.features.spread import spread
from handforest.methods.hands.training.pictures.picture import NO_LANDMARKS, Mark, Picture, measure
from handforest.results.segmentation import Segmentation

Labeller = Callable[[np.ndarray], Segmentation]
SIGNS: dict[Side | None, int] = {"left": -1, "right": 1, None: 0}

_LONG_SIDE = 640  # larger frames are shrunk: no network sees more detail than this
_LEAST_SIZE = 6  # pixels, as in `Mark`
_ARM = 3.2  # the most that a forearm reaches from its hand's centre, in sizes of the hand


def completed(
    rgb: np.ndarray, parts: np.ndarray, hands: tuple[LabelledHand, ...] | None, label: Labeller
) -> Picture:
    """Given labels stay. Without `hands`, each large piece of the mask, up to its wrist, is one."""
    zoom = min(1, _LONG_SIDE / max(parts.shape))
    size = scale_size((parts.shape[1], parts.shape[0]), zoom)
    rgb, parts = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), resize_labels(parts, size)
    unnamed, unknown = parts == int(Part.HAND), parts == int(Part.UNKNOWN)
    guess = label(rgb) if unknown.any() or (hands is None and unnamed.any()) else None
    if hands is None:
        if guess:
            parts[unnamed & (guess.possible_parts == int(Part.FOREARM))] = Part.FOREARM
        hands = guess_hands(parts)
    elif hands:
        whole = resize_labels(np.any([hand.mask for hand in hands], axis=0).view(np.uint8), size).view(bool)
        parts[unnamed & ~whole] = Part.FOREARM
        parts[whole & ~is_hand(parts, forearm=False)] = Part.HAND

    picture = Picture(rgb, parts, np.zeros_like(parts), [])
    for hand in hands[:MAX_HANDS]:
        mask = resize_labels(hand.mask.view(np.uint8), size).view(bool)
        centre, span = measure(mask)
        if span >= _LEAST_SIZE:
            landmarks = NO_LANDMARKS if hand.landmarks is None else hand.landmarks * zoom
            picture.hands.append(Mark(centre, span, SIGNS[hand.side], landmarks))
            picture.owners[mask] = len(picture.hands)
    spread(picture.owners, is_hand(parts))
    if guess and picture.hands:
        _fill_arms(picture, guess)
    return picture


def _fill_arms(picture: Picture, guess: Segmentation) -> None:
    """Label the unknown pixels that the model takes for a hand's forearm, and the rim round them."""
    unknown, owners = picture.parts == int(Part.UNKNOWN), picture.owners.copy()
    spread(owners, unknown & guess.mask)
    rows, columns = np.nonzero((owners > 0) & unknown)
    centres, sizes = (
        np.array(values)[owners[rows, columns] - 1]
        for values in zip(*(h[:2] for h in picture.hands), strict=True)
    )
    near = np.hypot(columns - centres[:, 0], rows - centres[:, 1]) < _ARM * sizes
    near &= guess.parts[rows, columns] == int(Part.FOREARM)
    arm = rows[near], columns[near]
    picture.parts[arm], picture.owners[arm] = Part.FOREARM, owners[arm]
    rim = cv2.dilate(picture.skin().view(np.uint8), np.ones((13, 13), np.uint8)).view(bool)
    picture.parts[rim & unknown & (guess.probability < 0.15)] = Part.BACKGROUND
