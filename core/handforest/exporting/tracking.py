"""Ids and sides for a whole source. Each worker saw only a part, so they come when pieces are joined."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from handforest.data.boxes import Box
from handforest.exporting.job import ExportJob, Row
from handforest.pipeline.tracking import Tracker
from handforest.results.hand import Hand, Sighting, side_of
from handforest.review.edits import edited
from handforest.review.tracks import ROW, SIDES, Tracks, rows_of
from handforest.support.later import Later

_NO_LANDMARKS: Later[np.ndarray | None] = Later.of(None)


class Glimpse(NamedTuple):
    """What the tracker needs of a hand. A deleted one is tracked too, so that other ids stay as they were."""

    is_kept: bool
    score: float
    x: float
    y: float
    size: float
    lean: float


def glimpses(kept: Iterable[Hand], gone: Iterable[Hand]) -> list[Glimpse]:
    hands = sorted(
        [*((hand, True) for hand in kept), *((hand, False) for hand in gone)], key=lambda h: -h[0].area
    )
    return [
        Glimpse(
            is_kept, hand.score, *hand.place[0], hand.place[1], hand.sighting.lean if hand.sighting else 0
        )
        for hand, is_kept in hands
    ]


def track(job: ExportJob, rows: Iterable[Row]) -> Tracks:
    """Without the user's edits."""
    tracker, fresh = Tracker(), count(1)

    def tracked() -> Iterator[tuple]:
        for row in rows:
            hands = tuple(_hand(Glimpse(*each)) for each in row.hands)
            if job.sequence:
                hands = tracker.assign(hands, row.time)
            else:  # unrelated stills share no ids
                hands = tuple(replace(hand, id=next(fresh)) for hand in hands)
            yield from rows_of(row.index, hands, (row.height, row.width))

    return Tracks(np.fromiter(tracked(), ROW), job.frames, job.fps * job.frames.step, job.sequence)


def named(job: ExportJob, tracks: Tracks, rows: Iterable[Row]) -> Iterator[Row]:
    """Each row with the id and side of each hand that is kept."""
    final, start = edited(tracks, job.corrections.edits)[0].rows, 0
    for row in rows:
        names, start = final[start : start + len(row.hands)][["id", "side"]].tolist(), start + len(row.hands)
        kept = [(Glimpse(*each), name) for each, name in zip(row.hands, names, strict=True) if each[0]]
        names = [{"id": id_, "side": SIDES[side]} for _, (id_, side) in kept]
        yield replace(row, hands=[each for each, _ in kept], names=names)


def sighting_of(glimpse: Glimpse, landmarks: Later[np.ndarray | None] = _NO_LANDMARKS) -> Sighting:
    return Sighting(glimpse.score, (glimpse.x, glimpse.y), glimpse.size, glimpse.lean, landmarks)


def _hand(glimpse: Glimpse) -> Hand:
    return Hand(Box(0, 0, 0, 0), (0, 0), 0, None, side_of(glimpse.lean), glimpse.score, sighting_of(glimpse))
