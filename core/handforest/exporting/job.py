"""One source's export, as the workers see it.

A job's frames are cut into pieces of a fixed length. Each piece is written by itself and ends with a file of
rows, so a job resumes from its pieces and gives the same result however they were shared out.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from handforest import sources
from handforest.errors import InputError
from handforest.review.corrections import Corrections
from handforest.support.files import atomic
from handforest.views import Style

Classes = Literal["hand", "sides"]  # of COCO and YOLO


class SourceChanged(InputError):
    def __str__(self) -> str:
        return "it changed during the export; export it again when nothing is writing to it"


@dataclass(frozen=True)
class Row:
    """What is kept of one frame until the pieces are joined."""

    index: int
    time: float = 0.0
    name: str = ""  # the stem of the frame's own output files
    file: str = ""  # the name of the file that it came from
    width: int = 0
    height: int = 0
    notes: dict[str, Any] = field(default_factory=dict)  # by format
    loss: str | None = None  # why the frame could not be read; then only `index` is set
    hands: list[Any] = field(default_factory=list)  # a `Glimpse` of each
    names: list[dict[str, Any]] = field(
        default_factory=list
    )  # the id and side of each, once they are tracked

    def named(self, notes: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """A note for each hand, with its id and side."""
        return [note | name for note, name in zip(notes, self.names, strict=True)]


@dataclass(frozen=True)
class ExportJob:
    spec: str | Path
    options: dict[str, Any]  # for `sources.open`
    frames: range
    formats: tuple[str, ...]
    style: Style
    work: Path  # holds everything until the job is finished
    state: str  # a digest of the names, sizes and dates of the source's files
    has_image_files: bool  # whether each frame is a file of its own
    sequence: bool
    fps: float  # of the exported frames
    piece_length: int  # frames
    size: tuple[int, int]  # (width, height) of the first frame, and so of each video
    mirrored: bool  # as in `Settings`
    classes: Classes
    corrections: Corrections
    labels: tuple[str, list[str]]  # digests of all that decides the pixels: the origin, and some corrections
    reused: frozenset[int] = frozenset()  # pieces that are taken from the results that are already there

    def open(self) -> sources.Source:
        return sources.open(self.spec, threads=1, **self.options)

    @property
    def pieces(self) -> range:
        return range(-(-len(self.frames) // self.piece_length))

    def frames_of(self, piece: int) -> range:
        return self.frames[piece * self.piece_length : (piece + 1) * self.piece_length]

    def piece_path(self, piece: int, suffix: str = "rows") -> Path:
        return self.work / "pieces" / f"{piece:06}.{suffix}"

    def is_done(self, piece: int) -> bool:
        return self.piece_path(piece).exists()

    def write_rows(self, piece: int, rows: list[Row]) -> None:
        with atomic(self.piece_path(piece)) as partial:
            partial.write_text(json.dumps([vars(row) for row in rows]), "ascii")

    def rows(self) -> Iterator[Row]:
        for piece in self.pieces:
            yield from self.rows_of(piece)

    def rows_of(self, piece: int) -> list[Row]:
        return [Row(**row) for row in json.loads(self.piece_path(piece).read_bytes())]

    def is_reused(self, row: Row) -> bool:
        return self.frames.index(row.index) // self.piece_length in self.reused
