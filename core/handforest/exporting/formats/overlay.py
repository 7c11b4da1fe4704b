"""The overlay. The view Hands shows ids, so it is drawn only when all pieces are there to be tracked."""

import base64
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from handforest.drawing.hands import draw_hands
from handforest.exporting.formats.base import Notes, Writer
from handforest.exporting.formats.hand_notes import hand_note, tracked
from handforest.exporting.formats.movies import Movie
from handforest.exporting.job import ExportJob
from handforest.results.hand import Hand, Silhouette
from handforest.views import picture


@dataclass(frozen=True, kw_only=True)
class Overlay(Movie):
    """In any other view, a movie like the rest."""

    @contextmanager
    def writer(self, job: ExportJob, piece: int) -> Iterator[Writer]:
        if job.style.view == "hands":
            yield lambda frame, result: [hand_note(hand) | {"pixels": _packed(hand)} for hand in result.hands]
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
                for row, hands in tracked(job, notes):
                    canvas = picture(source.frame_at(row.index), job.style).copy()
                    draw_hands(
                        canvas,
                        [_unpacked(hand, note, canvas.shape) for hand, note in hands],
                        job.style.opacity,
                    )
                    add(canvas)
            notes = ((row, None) for row in job.rows() if not row.loss)
        super().join(job, notes, path)


def _packed(hand: Hand) -> str:
    return base64.b64encode(zlib.compress(np.packbits(hand.pixels).tobytes(), 1)).decode()


def _unpacked(hand: Hand, note: dict[str, Any], shape: tuple[int, ...]) -> Hand:
    bits = np.unpackbits(
        np.frombuffer(zlib.decompress(base64.b64decode(note["pixels"])), np.uint8), count=hand.box.area
    )
    return replace(
        hand, silhouette=Silhouette(bits.reshape(hand.box.size[::-1]).view(bool), (shape[0], shape[1]))
    )
