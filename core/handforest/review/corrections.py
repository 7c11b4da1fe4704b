"""All that the user corrected in one source. The window and every export find it by the source's content."""

import hashlib
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from handforest.data.frames import Frame
from handforest.data.labels import Part
from handforest.errors import HandforestError, SourceError
from handforest.labelling.folders import Labelled, chosen_folders, find_folder
from handforest.labelling.store import LabelStore
from handforest.pipeline.segmenter import Segmenter
from handforest.results.hand import Hand
from handforest.results.segmentation import Segmentation
from handforest.review.carrying import Piece, carry
from handforest.review.edits import Edit, EditBook
from handforest.review.repainting import repainted, without
from handforest.review.tracks import ROW, rows_of
from handforest.sources.depth_files import is_depth
from handforest.support.files import atomic
from handforest.support.fingerprints import digest_of
from handforest.support.png import decode_png, encode_png
from handforest.support.progress import Progress


@dataclass(frozen=True, eq=False)
class Painted:
    index: int
    png: bytes  # its marks
    pieces: Sequence[Piece]  # what is carried to other frames
    digest: str

    @property
    def span(self) -> tuple[int, int]:
        frames = [self.index, *(frame for piece in self.pieces for frame in piece.span)]
        return min(frames), max(frames)


@dataclass(frozen=True, eq=False)
class Corrections:
    painted: Sequence[Painted] = ()
    edits: Sequence[Edit] = ()
    _spans: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_spans", np.array([each.span for each in self.painted]).reshape(-1, 2))

    def apply(self, frame: Frame, result: Segmentation, own: bool = True) -> tuple[Segmentation, list[Hand]]:
        """The corrected result, and the deleted hands. `own` takes in what was painted on this frame."""
        deletes = [
            each
            for each in self.edits
            if each.kind == "delete" and each.span[0] <= frame.index <= each.span[1]
        ]
        result, gone, unmet = _deleted(frame, result, deletes)
        if (marks := self._marks(frame, own)) is None:
            return result, gone
        # Paint over a deleted hand stays, but a hand that is only paint can be deleted.
        result, more, _ = _deleted(frame, repainted(result, marks, frame.rgb), unmet)
        return result, gone + more

    def _marks(self, frame: Frame, own: bool) -> np.ndarray | None:
        index = frame.index
        near = np.flatnonzero((self._spans[:, 0] <= index) & (index <= self._spans[:, 1])).tolist()
        if not near:
            return None
        marks = np.full(frame.shape, Part.UNKNOWN, np.uint8)
        for painted in sorted((self.painted[n] for n in near), key=lambda each: -abs(each.index - index)):
            if painted.index != index:
                for piece in painted.pieces:
                    if piece.span[0] <= index <= piece.span[1]:
                        piece.paint(frame, marks)
            elif own:
                stored = decode_png(painted.png)
                np.copyto(marks, stored, where=stored != int(Part.UNKNOWN))
        return marks if marks.min() != Part.UNKNOWN else None


def _deleted(
    frame: Frame, result: Segmentation, deletes: list[Edit]
) -> tuple[Segmentation, list[Hand], list[Edit]]:
    """What is left, the hands that went, and the edits that found none."""
    rows = np.array(rows_of(frame.index, result.hands, result.shape) if deletes else [], ROW)
    found = {edit: edit.find(rows).tolist() for edit in deletes}
    gone = [result.hands[n] for n in sorted(set().union(*found.values()))]
    return without(result, gone, frame.rgb) if gone else result, gone, [e for e in deletes if not found[e]]


def stored_corrections(labelled: Labelled, segmenter: Segmenter, progress: Progress) -> Corrections:
    """With the labels that were painted on any of the source's pictures: those that the model labels win."""
    painted: dict[int, Painted] = {}
    for kind in sorted(labelled.first.holds, key=lambda kind: kind == labelled.kind):
        own = replace(labelled, kind=kind)
        folder = find_folder(own, chosen_folders())[1]
        if is_depth(folder) == (kind == "depth"):
            painted |= {
                each.index: each
                for each in painted_frames(own, LabelStore(folder, kind), segmenter, progress)
            }
    return Corrections([painted[index] for index in sorted(painted)], EditBook.of(labelled).edits)


def painted_frames(
    labelled: Labelled, store: LabelStore, segmenter: Segmenter, progress: Progress
) -> Iterator[Painted]:
    """Those of the store's frames that are in this source, each with what it carries."""
    source, decides = labelled.source, (segmenter.model.digest, segmenter.settings.model_dump())
    for name, index in labelled.places(store):
        progress("Reading corrections", 0, 0)
        try:
            stored, marks = store.read_marks(name)
        except (HandforestError, OSError):
            if name in store.names():
                raise
            continue  # the user has just deleted it
        png = encode_png(marks)
        digest = digest_of([name, hashlib.sha256(png).hexdigest()])
        cache = labelled.home / "carried" / f"{name}-{digest_of([digest, decides])[:16]}.npz"
        if (pieces := _read_pieces(cache)) is None:
            try:
                frame = source.frame_at(index)
            except SourceError:
                continue
            if not labelled.is_same(store, name, stored, frame):
                continue
            pieces = []
            if source.sequence:
                predicted = segmenter.replay(source).label(index, frame)[1].parts
                pieces = carry(source, frame, marks, predicted, progress)
                _write_pieces(cache, name, pieces)
        yield Painted(index, png, pieces, digest)


def _read_pieces(path: Path) -> list[Piece] | None:
    try:
        with np.load(path) as stored:
            return [
                Piece(stored[f"marks {n}"], stored[f"rgb {n}"], first, stored[f"moves {n}"])
                for n, first in enumerate(stored["firsts"].tolist())
            ]
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None


def _write_pieces(path: Path, name: str, pieces: list[Piece]) -> None:
    """It only saves time, so it may fail. What was kept for the frame's earlier labels goes."""
    arrays = {
        f"{key} {n}": getattr(each, key) for n, each in enumerate(pieces) for key in ("marks", "rgb", "moves")
    }
    with suppress(OSError):
        with atomic(path) as partial, partial.open("wb") as file:
            np.savez(file, firsts=np.array([piece.first for piece in pieces], np.int64), **arrays)
        for old in path.parent.iterdir():
            if old != path and old.stem.rpartition("-")[0] == name:
                old.unlink()
