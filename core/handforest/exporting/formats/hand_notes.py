"""What the formats that list a frame's hands have in common."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from handforest.data.boxes import Box
from handforest.data.hand import Hand, Tracker, find_hands, label_hands
from handforest.data.segmentation import Segmentation
from handforest.exporting.formats.base import Notes
from handforest.exporting.job import Job, Row


def hand_masks(result: Segmentation) -> Iterator[tuple[Hand, np.ndarray]]:
    """Each hand, with its own bool mask within its box."""
    for hand in result.hands:
        mask = result.mask[hand.box.slices]
        if np.count_nonzero(mask) > hand.area:  # another reaches into the box
            own = [piece.box.size for piece in find_hands(mask)].index(hand.box.size)
            mask = label_hands(mask) == own + 1
        yield hand, mask


def describe(hand: Hand) -> dict[str, Any]:
    """A hand as JSON."""
    return {
        "id": hand.id,
        "box": [int(value) for value in hand.box],
        "centre": [round(float(value), 2) for value in hand.centre],
        "area": int(hand.area),
    }


def with_ids(job: Job, notes: Notes) -> Iterator[tuple[Row, list[dict[str, Any]]]]:
    """Give ids over the whole source, since each worker saw only a part. Unrelated stills share no ids."""
    tracker, fresh = Tracker(), count(1)
    for row, hands in notes:
        if job.sequence:
            found = tuple(Hand(Box(*hand["box"]), tuple(hand["centre"]), hand["area"]) for hand in hands)
            ids = [hand.id for hand in tracker.assign(found)]
        else:
            ids = [next(fresh) for _ in hands]
        yield row, [hand | {"id": id_} for hand, id_ in zip(hands, ids, strict=True)]
