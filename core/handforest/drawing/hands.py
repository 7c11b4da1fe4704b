"""The view Hands: each hand in its side's colour, with its id and its points."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from handforest.data.boxes import Box
from handforest.data.labels import Side
from handforest.results.hand import Hand

# From Okabe and Ito's colour-blind-safe set.
SIDE_COLOURS: dict[Side | None, tuple[int, int, int]] = {
    "left": (86, 180, 233),
    "right": (230, 159, 0),
    None: (190, 190, 190),
}
_INK, _WHITE = (20, 20, 20), (255, 255, 255)
_DIGITS = np.array([[0, *range(first, first + 4)] for first in range(1, 21, 4)])  # landmarks, from the wrist
_SHIFT = 4  # bits of a coordinate that are its fraction


def draw_hands(canvas: np.ndarray, hands: Sequence[Hand], opacity: float, mirror: bool = False) -> None:
    """With `mirror`, the words are written backwards, for a picture that will be flipped."""
    unit = max(canvas.shape[:2]) / 720
    for hand in hands:
        below, pixels, colour = canvas[hand.box.slices], hand.pixels.view(np.uint8), SIDE_COLOURS[hand.side]
        mix = np.column_stack([(1 - opacity) * np.eye(3), opacity * np.array(colour)])
        cv2.copyTo(cv2.transform(below, mix), pixels, below)
        outlines = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=hand.box[:2])[0]
        cv2.polylines(canvas, outlines, True, colour, max(1, round(unit)), cv2.LINE_AA)
    for hand in hands:
        _draw_points(canvas, hand, unit)
    for hand in hands:
        _draw_tag(canvas, hand, unit, mirror)


def _draw_points(canvas: np.ndarray, hand: Hand, unit: float) -> None:
    if hand.landmarks is None or not hand.sighting:
        return
    radius = min(4 * unit, max(0.06 * hand.sighting.size, 1.5))
    bones = (hand.landmarks[_DIGITS] * 2**_SHIFT).astype(np.int32)
    cv2.polylines(canvas, list(bones), False, _WHITE, max(1, round(radius / 3)), cv2.LINE_AA, _SHIFT)
    for x, y in filter(None, (hand.wrist, *hand.fingertips)):
        centre = round(x * 2**_SHIFT), round(y * 2**_SHIFT)
        for size, colour in ((radius + 1, _INK), (radius, _WHITE)):
            cv2.circle(canvas, centre, round(size * 2**_SHIFT), colour, cv2.FILLED, cv2.LINE_AA, _SHIFT)


def _draw_tag(canvas: np.ndarray, hand: Hand, unit: float, mirror: bool) -> None:
    """Just above the hand, where that is in the picture."""
    words = " ".join(str(word) for word in ((hand.side or "hand").title(), hand.id) if word is not None)
    words += f", {math.hypot(*hand.position):.2f} m" if hand.position else ""
    font, margin = (cv2.FONT_HERSHEY_SIMPLEX, max(0.5 * unit, 0.38)), max(3, round(4 * unit))
    (width, height), _ = cv2.getTextSize(words, *font, max(1, round(unit)))
    tag = np.full((height + 2 * margin + 1, width + 2 * margin, 3), SIDE_COLOURS[hand.side], np.uint8)
    cv2.putText(tag, words, (margin, margin + height - 1), *font, _INK, max(1, round(unit)), cv2.LINE_AA)
    (x, y), size = (
        (hand.sighting.palm, hand.sighting.size) if hand.sighting else (hand.centre, hand.box.height)
    )
    left = min(round(x - tag.shape[1] / 2), canvas.shape[1] - tag.shape[1])
    highest = max(y - size, hand.box.y) if hand.landmarks is None else hand.landmarks[:, 1].min() - 2 * margin
    top = round(highest) - len(tag) - margin
    place = canvas[Box(max(left, 0), min(max(top, 0), len(canvas) - 1), tag.shape[1], len(tag)).slices]
    place[:] = tag[: place.shape[0], : place.shape[1]][:, :: -1 if mirror else 1]
