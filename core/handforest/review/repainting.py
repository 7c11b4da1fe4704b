"""A frame's result, with the user's corrections in it."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from handforest.data.boxes import Box
from handforest.data.labels import Part, Side, is_hand
from handforest.features.spread import spread
from handforest.labelling.marks import parts_in, side_of_marks
from handforest.results.hand import GIVEN, Hand, Sighting
from handforest.results.segmentation import Segmentation
from handforest.results.tile import Layer, Tile
from handforest.support.later import Later

_REACH = 0.5  # sizes from a hand within which a stroke is of that hand
_TAKEOVER = 0.5  # the share of a hand that a stroke must cover to change its side
_MAX_HANDS = 250


def without(result: Segmentation, gone: Sequence[Hand], rgb: np.ndarray | None) -> Segmentation:
    if all(hand.sighting for hand in gone):
        palms = [hand.place[0] for hand in gone]
        layers = [
            each for each in result.layers if not (each.tile.sighting and each.tile.sighting.palm in palms)
        ]
        return Segmentation(result.shape, layers, result.settings, result.timings, result.depth)
    marks = np.full(result.shape, Part.UNKNOWN, np.uint8)
    for hand in gone:
        marks[hand.box.slices][hand.pixels] = Part.BACKGROUND
    return repainted(result, marks, rgb)


def repainted(result: Segmentation, marks: np.ndarray, rgb: np.ndarray | None) -> Segmentation:
    """Each pixel that `marks` knows gets that label. A stroke goes to the hand beside it, or is a new one."""
    labels, hands = parts_in(marks), result.hands[:_MAX_HANDS]
    known, painted = labels != int(Part.UNKNOWN), is_hand(labels)
    owners = np.zeros(result.shape, np.uint8)
    for number, hand in enumerate(hands, 1):
        owners[hand.box.slices][hand.pixels] = number
    spread(owners, result.possible_parts > 0)
    levels = np.zeros(result.shape, np.uint8)
    for layer in result.layers:
        levels[layer.box.slices] |= layer.levels

    sides: dict[int, Side] = {}
    n_hands = len(hands)
    for side, strokes in side_of_marks(marks, painted):
        n_pieces, pieces = cv2.connectedComponents(strokes.view(np.uint8))
        for piece in (pieces == number for number in range(1, n_pieces)):
            own = _owner(piece, side, owners, hands, sides)
            if not own:
                own = n_hands = min(n_hands + 1, 255)
            if side:
                owners[piece], sides[own] = own, side
            else:  # a stroke over two hands leaves each its own pixels
                nearest = owners * piece
                spread(nearest, piece)
                owners[piece] = np.where(nearest[piece], nearest[piece], own)
    owners[known & ~painted] = 0
    levels[painted] = 255
    parts = np.where(known, labels, result.possible_parts)

    layers = []
    for number in range(1, n_hands + 1):
        own = (owners == number).view(np.uint8)
        if (box := Box(*cv2.boundingRect(own))).area:
            box = box.grown(4, result.shape)  # room for the matte
            sighting = _sighting(
                hands[number - 1] if number <= len(hands) else None, own, parts, sides.get(number)
            )
            own_levels, pixels = (
                (levels * own)[box.slices].copy(),
                None if rgb is None else rgb[box.slices].copy(),
            )
            tile = Tile(box, own_levels, Later.of(parts[box.slices].copy()), sighting, is_exact=True)
            layers.append(Layer(tile, own_levels, pixels))
    settings = result.settings.model_copy(
        update={"mirrored": False}
    )  # the sightings are the person's own now
    return Segmentation(result.shape, layers, settings, result.timings, result.depth)


def _owner(
    piece: np.ndarray, side: Side | None, owners: np.ndarray, hands: Sequence[Hand], sides: dict[int, Side]
) -> int:
    """The number of the nearest hand that a stroke may be of, or 0."""
    distances, best = cv2.distanceTransform((~piece).view(np.uint8), cv2.DIST_L2, 3), (1.0, 0)
    for number in range(1, int(owners.max()) + 1):
        own = owners == number
        if not (area := np.count_nonzero(own)):
            continue
        hand = hands[number - 1] if number <= len(hands) else None
        covered = np.count_nonzero(own & piece) / (hand.area if hand else area)
        if not side or covered > _TAKEOVER or sides.get(number, hand and hand.side) in (side, None):
            size = hand.place[1] if hand else max(math.sqrt(area), 0.08 * max(owners.shape))
            best = min(best, (float(distances[own].min()) / (_REACH * size) - covered, number))
    return best[1]


def _sighting(hand: Hand | None, own: np.ndarray, parts: np.ndarray, side: Side | None) -> Sighting:
    if hand:
        sighting = hand.sighting or Sighting(hand.score, *hand.place, 0.0, Later.of(None))
    else:
        moments = cv2.moments(to_wrist if (to_wrist := own * (parts != int(Part.FOREARM))).any() else own)
        palm = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
        sighting = Sighting(1.0, palm, math.sqrt(moments["m00"]), 0.0, Later.of(None))
    return sighting._replace(lean=GIVEN if side == "right" else -GIVEN) if side else sighting
