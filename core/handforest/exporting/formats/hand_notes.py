"""What the formats that list a frame's hands have in common."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from handforest.data.boxes import Box
from handforest.exporting.formats.base import Notes
from handforest.exporting.job import ExportJob, Row
from handforest.pipeline.tracking import Tracker
from handforest.results.hand import Hand, Point, Sighting, Silhouette
from handforest.support.later import Later

_NO_PIXELS = np.zeros((0, 0), bool)


def hand_json(hand: Hand) -> dict[str, Any]:
    """A hand as other programs read it."""
    return {
        "id": hand.id,
        "box": [int(value) for value in hand.box],
        "centre": _rounded(hand.centre),
        "area": int(hand.area),
        "side": hand.side,
        "score": round(hand.score, 3),
        "wrist": _rounded(hand.wrist),
        "fingertips": [_rounded(tip) for tip in hand.fingertips],
        "landmarks": None if hand.landmarks is None else hand.landmarks.astype(float).round(2).tolist(),
    }


def hand_note(hand: Hand) -> dict[str, Any]:
    """All but its pixels, as JSON, to be kept until the pieces are joined."""
    landmarks = None if hand.landmarks is None else hand.landmarks.tolist()
    sighting = [*hand.sighting[:-1], landmarks] if hand.sighting else None
    return {"hand": [hand.box, hand.centre, hand.area, None, hand.side, hand.score], "sighting": sighting}


def tracked(job: ExportJob, notes: Notes) -> Iterator[tuple[Row, list[tuple[Hand, dict[str, Any]]]]]:
    """Each hand and its note, tracked over the whole source, since each worker saw only a part of it."""
    tracker, fresh = Tracker(), count(1)
    for row, own in notes:
        hands = tuple(_noted(note, (row.height, row.width)) for note in own)
        if job.sequence:
            hands = tracker.assign(hands, row.time)
        else:  # unrelated stills share no ids
            hands = tuple(replace(hand, id=next(fresh)) for hand in hands)
        yield row, list(zip(hands, own, strict=True))


def _noted(note: dict[str, Any], shape: tuple[int, int]) -> Hand:
    box, centre, area, id_, side, score = note["hand"]
    sighting = None
    if note["sighting"]:
        _, palm, size, lean, points = note["sighting"]
        sighting = Sighting(score, tuple(palm), size, lean, Later.of(points and np.array(points, np.float32)))
    return Hand(Box(*box), tuple(centre), area, id_, side, score, sighting, Silhouette(_NO_PIXELS, shape))


def _rounded(point: Point | None) -> list[float] | None:
    return None if point is None else [round(float(value), 2) for value in point]
