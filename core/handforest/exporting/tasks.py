"""What a worker runs, on a thread, in a process or on a cluster. Running a task twice does no harm."""

import math
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, nullcontext, suppress
from itertools import product
from pathlib import Path
from typing import Any

from handforest.errors import Cancelled, ModelError, SourceError
from handforest.exporting.formats import FORMATS
from handforest.exporting.formats.base import frame_name
from handforest.exporting.job import ExportJob, Row, SourceChanged
from handforest.exporting.kept import KeptRows, keep
from handforest.exporting.tracking import glimpses, named, track
from handforest.model.store import shipped_folder
from handforest.pipeline.segmenter import Segmenter
from handforest.support.files import atomic
from handforest.support.fingerprints import digest_of, stamp
from handforest.threads import set_threads


class Ticket:
    """A task's link to the job, through the folder that they share anyway.

    The file's size is the number of frames done. Removing the file stops the task.
    """

    INTERVAL = 0.05  # seconds between stamps

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamped = -math.inf
        path.parent.mkdir(exist_ok=True)
        path.touch()

    def stamp(self, n_done: int) -> None:
        if time.monotonic() - self._stamped >= self.INTERVAL:
            self._stamped = time.monotonic()
            try:
                os.truncate(self.path, n_done)
            except FileNotFoundError:
                raise Cancelled(f"stopped, or a worker cannot see {self.path.parent}") from None

    def n_done(self) -> int:
        return self.path.stat().st_size

    def withdraw(self) -> None:
        with suppress(PermissionError):  # on Windows, during a stamp; `Run.close` tries again
            self.path.unlink(missing_ok=True)


class SegmenterHandle:
    """A segmenter that can be sent to another process, which loads the same model for itself."""

    def __init__(self, segmenter: Segmenter) -> None:
        model = segmenter.model
        if model.path is None:
            raise ModelError("save the model before exporting with it, so that the result can be made again")
        self._segmenter: Segmenter | None = segmenter
        self._model = model.name if model.path.parent == shipped_folder().resolve() else str(model.path)
        self._digest, self._settings = model.digest, segmenter.settings.model_dump()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_segmenter": None}

    def get(self) -> Segmenter:
        if self._segmenter:
            return self._segmenter
        set_threads(1)  # the other cores have workers of their own
        segmenter = Segmenter(self._model, **self._settings)
        if segmenter.model.digest != self._digest:
            raise ModelError(f"a worker's model '{self._model}' differs from the one that the job began with")
        return segmenter


def write_pieces(job: ExportJob, ticket: Ticket, pieces: Sequence[int], handle: SegmenterHandle) -> None:
    """Label and write those of `pieces` that are not yet done."""
    ticket.stamp(0)
    n_done = 0
    with job.open() as source, KeptRows(job) as kept:
        replay = handle.get().replay(source)
        stamps = [stamp(file) for file in source.files]
        if digest_of(stamps) != job.state:
            raise SourceChanged
        for piece in pieces:
            if job.is_done(piece):  # by a worker that was lost after it
                n_done += len(job.frames_of(piece))
                continue
            if piece in job.reused:
                rows = kept.read(piece)
                for row, name in product(rows, job.formats):
                    if not row.loss:
                        FORMATS[name].suited_to(job.sequence).reuse(job, row)
                job.write_rows(piece, rows)
                ticket.stamp(n_done := n_done + len(rows))
                continue
            rows = []
            with ExitStack() as stack:
                writers = {
                    name: stack.enter_context(FORMATS[name].suited_to(job.sequence).writer(job, piece))
                    for name in job.formats
                }
                for index in job.frames_of(piece):
                    try:
                        frame, result = replay.label(index)
                    except SourceError as error:
                        rows.append(Row(index, loss=str(error)))
                    else:
                        result, gone = job.corrections.apply(frame, result)
                        notes = {name: write(frame, result) for name, write in writers.items()}
                        file = source.files[index].name if job.has_image_files else source.name
                        about = frame.time, frame_name(frame), file, *result.shape[::-1]
                        rows.append(Row(index, *about, notes, hands=glimpses(result.hands, gone)))
                    n_done += 1
                    ticket.stamp(n_done)
            # A piece that is kept for a later run must be of the source as it was planned.
            read = job.frames_of(piece) if job.has_image_files else range(len(stamps))
            if any(stamp(source.files[number]) != stamps[number] for number in read):
                raise SourceChanged
            job.write_rows(piece, rows)


def join_pieces(job: ExportJob, ticket: Ticket) -> tuple[int, str | None, dict[str, Any]]:
    """Finish every output in the work folder.

    Return how many frames were lost, why the first was, and each format's figures.
    """
    losses: dict[int, str] = {}

    def rows() -> Iterator[Row]:
        for row in job.rows():
            ticket.stamp(0)
            if row.loss:
                losses[row.index] = row.loss
            else:
                yield row

    tracks, figures = track(job, rows()), {}
    first_loss = next(iter(losses.values()), None)
    if len(losses) == len(job.frames):
        raise SourceError(first_loss)
    for name in job.formats:
        kind = FORMATS[name].suited_to(job.sequence)
        output = job.work / kind.output
        with nullcontext(output) if output.is_dir() else atomic(output) as path:
            figures[name] = kind.join(
                job, ((row, row.notes[name]) for row in named(job, tracks, rows())), path
            )
    keep(job, tracks, [name for name, kind in FORMATS.items() if kind.is_bulky])
    return len(losses), first_loss, figures
