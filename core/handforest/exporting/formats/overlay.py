"""The overlay. The view Hands shows ids, so it is drawn only when all pieces are there to be tracked."""

import base64
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from handforest.data.boxes import Box
from handforest.data.frames import Position
from handforest.drawing.hands import draw_hands
from handforest.exporting.formats.base import Notes, Writer
from handforest.exporting.formats.hand_notes import hand_json
from handforest.exporting.formats.movies import Movie
from handforest.exporting.job import Classes, ExportJob
from handforest.exporting.tracking import Glimpse, sighting_of
from handforest.results.hand import Hand, Silhouette
from handforest.support.later import Later
from handforest.views import Style, picture


@dataclass(frozen=True, kw_only=True)
class Overlay(Movie):
    """In any other view, a movie like the rest."""

    def shows_ids(self, style: Style, classes: Classes) -> bool:
        return style.view == "hands"

    @contextmanager
    def writer(self, job: ExportJob, piece: int) -> Iterator[Writer]:
        if job.style.view == "hands":
            yield lambda frame, result: [hand_json(hand) | {"pixels": _packed(hand)} for hand in result.hands]
        else:
            with super().writer(job, piece) as write:
                yield write

    def join(self, job: ExportJob, notes: Notes, path: Path) -> None:
        if job.style.view == "hands":
            with ExitStack() as stack:
                source, add = (
                    stack.enter_context(job.open()),
                    stack.enter_context(self.encoding(job, 0, threads=0)),
                )
                for row, own in notes:
                    canvas = picture(source.frame_at(row.index), job.style).copy()
                    pairs = zip(row.named(own), row.hands, strict=True)
                    draw_hands(
                        canvas,
                        [_unpacked(*pair, (row.height, row.width)) for pair in pairs],
                        job.style.opacity,
                    )
                    add(canvas)
            job, notes = replace(job, reused=frozenset()), ((row, None) for row in job.rows() if not row.loss)
        super().join(job, notes, path)


def _packed(hand: Hand) -> str:
    return base64.b64encode(zlib.compress(np.packbits(hand.pixels).tobytes(), 1)).decode()


def _unpacked(note: dict[str, Any], glimpse: Glimpse, shape: tuple[int, int]) -> Hand:
    box, packed = (
        Box(*note["box"]),
        np.frombuffer(zlib.decompress(base64.b64decode(note["pixels"])), np.uint8),
    )
    silhouette = Silhouette(np.unpackbits(packed, count=box.area).reshape(box.size[::-1]).view(bool), shape)
    sighting = sighting_of(glimpse, Later.of(note["landmarks"] and np.array(note["landmarks"], np.float32)))
    survey = _Distance(tuple(note["position"])) if note["position"] else None
    named = note["id"], note["side"], note["score"]
    return Hand(box, tuple(note["centre"]), note["area"], *named, sighting, silhouette, survey)


class _Distance(NamedTuple):
    """All of a `Survey` that is drawn."""

    palm: Position

    def at(self, x: float, y: float) -> None:
        return None
