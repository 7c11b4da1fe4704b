"""What each label means, and the palette PNGs that store labels."""

from enum import IntEnum
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from handforest.support.files import atomic
from handforest.support.png import encode_png


class Part(IntEnum):
    BACKGROUND = 0
    THUMB = 1
    FINGER = 2
    PALM = 3
    FOREARM = 4
    HAND = 5  # hand or forearm, part unknown
    UNKNOWN = 255  # counts nowhere in training or scoring


PARTS = (Part.THUMB, Part.FINGER, Part.PALM, Part.FOREARM)

Side = Literal["left", "right"]
# Landmarks are in MediaPipe's order: the wrist, then each digit from its base to its tip, thumb first.
N_LANDMARKS = 21
DIGITS = ("thumb", "index", "middle", "ring", "little")
WRIST, MIDDLE_KNUCKLE, FINGERTIPS = 0, 9, (4, 8, 12, 16, 20)


class LabelledHand(NamedTuple):
    """One hand of a labelled frame."""

    mask: np.ndarray  # (H, W) bool, up to the wrist
    side: Side | None = None  # as pictured
    landmarks: np.ndarray | None = None  # (21, 2) float32 pixels; NaN where one is not labelled


# (256, 3) uint8 RGB for each label, from Okabe and Ito's colour-blind-safe set.
PALETTE = np.zeros((256, 3), np.uint8)
PALETTE[Part.THUMB] = (230, 159, 0)
PALETTE[Part.FINGER] = (86, 180, 233)
PALETTE[Part.PALM] = (0, 158, 115)
PALETTE[Part.FOREARM] = (204, 121, 167)
PALETTE[Part.HAND] = (240, 228, 66)
PALETTE[Part.UNKNOWN] = (128, 128, 128)


def is_hand(labels: np.ndarray, forearm: bool = True) -> np.ndarray:
    """The bool mask of `labels`."""
    mask = (labels > 0) & (labels <= int(Part.HAND))
    return mask if forearm else mask & (labels != int(Part.FOREARM))


def one_against_all(labels: np.ndarray, part: Part) -> np.ndarray:
    """Keep `part`, and make the other parts background. Hand of unknown part could be either."""
    table = np.full(256, Part.UNKNOWN, np.uint8)
    table[: Part.HAND] = Part.BACKGROUND
    table[part] = part
    return table[labels]


def write_labels(path: Path, labels: np.ndarray) -> None:
    """Save (H, W) uint8 labels as a palette PNG."""
    with atomic(path) as partial:
        partial.write_bytes(encode_png(labels, PALETTE))
