"""What the locator should give for a crop, and how much each answer counts."""

from typing import NamedTuple

import cv2
import numpy as np

from handforest.data.labels import MIDDLE_KNUCKLE, WRIST, Part, is_hand
from handforest.methods.hands.maps import CELL, FINE_CELL, UNIT, cell_places, centre_map
from handforest.methods.hands.training.pictures.picture import Picture, measure

_LEAST_SEEN = 0.2  # of a hand's area; with less in the crop, it is neither asked for nor forbidden
_LEAST_SIZE = 5.0  # pixels, likewise
_KNUCKLES, _THUMB = (5, 17), 3


class Targets(NamedTuple):
    """All float32, and for each cell unless it says otherwise."""

    outline: np.ndarray  # (2, 2h, 2w): the shares that are hand, and that are known
    parts: np.ndarray  # (5, h, w): the share of each part, then of hand that is no forearm
    centre: np.ndarray  # (2, h, w): the target, and its weight
    values: np.ndarray  # (10, h, w): offset, size, side, up; then across the knuckles, and to the thumb
    weights: np.ndarray  # (4, h, w): of the offset, the size, the side and the three directions


def targets_of(crop: Picture) -> Targets:
    n = len(crop.parts) // CELL
    skin, to_wrist = is_hand(crop.parts), is_hand(crop.parts, forearm=False)
    known = crop.parts != int(Part.UNKNOWN)
    outline = np.array([shares(mask, FINE_CELL) for mask in (skin, known)])
    parts = np.array([shares(crop.parts == part) for part in range(1, 6)])
    centre, values, weights = (np.zeros((count, n, n), np.float32) for count in (2, 10, 4))
    counts = shares(known & ~(to_wrist & (crop.owners == 0))) ** 2
    emphasis, owned = np.ones((n, n), np.float32), np.zeros((n, n), np.float32)
    places = cell_places((n, n))

    for index, hand in enumerate(crop.hands):
        own = crop.owners == index + 1
        if not (limb := shares(own & skin)).any():
            continue
        middle, size = measure(own & to_wrist)
        is_seen = size >= _LEAST_SIZE and size**2 >= _LEAST_SEEN * hand.size**2
        if not is_seen:
            middle, size = hand.centre, hand.size
        offset = middle[:, None, None] - places
        distance, palm = np.hypot(*offset), shares(own & to_wrist)
        if is_seen:
            peak = centre_map((n, n), middle, size)
            np.maximum(centre[0], peak, out=centre[0])
            emphasis = np.where(peak > 0.3, min(1.5, 8 / peak.sum()), emphasis)
            counts = np.where(peak > 0.5, 1, counts)
            palm = np.maximum(palm, (peak > 0.7) * 0.6)
            limb = np.maximum(limb, palm)
        else:
            counts = counts * (palm == 0)

        points = hand.landmarks
        up = points[MIDDLE_KNUCKLE] - points[WRIST]
        across, thumb = points[_KNUCKLES[1]] - points[_KNUCKLES[0]], points[_THUMB] - middle
        directions = np.concatenate([up / max(np.hypot(*up), 0.3 * size), across / size, thumb / size])
        mine = limb > owned
        owned[mine] = limb[mine]
        values[:2, mine] = offset[:, mine] / UNIT
        values[2:, mine] = np.nan_to_num([np.log(size / UNIT), hand.side > 0, *directions])[:, None]
        spread = palm[mine] / (palm.sum() + 1) * is_seen  # each hand counts alike, whatever its size
        legible = min(1, size / 20)
        weights[0, mine] = ((limb + palm) / ((limb + palm).sum() + 1) * UNIT / (size + 0.5 * distance + 4))[
            mine
        ]
        weights[1:, mine] = np.outer(
            [1, legible * (hand.side != 0), legible * np.isfinite(directions).all()], spread
        )
    centre[1] = counts * emphasis
    return Targets(outline, parts, centre, values, weights)


def shares(mask: np.ndarray, cell: int = CELL) -> np.ndarray:
    """How much of each cell a bool mask covers."""
    levels = cv2.resize(
        mask.view(np.uint8) * np.uint8(255), None, fx=1 / cell, fy=1 / cell, interpolation=cv2.INTER_AREA
    )
    return levels * np.float32(1 / 255)
