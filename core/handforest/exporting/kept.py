"""What an export keeps beside its results, to be reviewed and to redo only what a correction changes."""

import json
import zipfile
from collections.abc import Container
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from handforest.exporting.job import ExportJob, Row
from handforest.review.tracks import TRACKS, Tracks
from handforest.support.files import atomic

KEPT = ".kept"  # the tracks, and for each format a ZIP of each piece's rows
_ABOUT = "about"


def labels_kept(folder: Path, name: str) -> list | None:
    """The `ExportJob.labels` of a format's rows."""
    try:
        with zipfile.ZipFile(folder / KEPT / f"{name}.zip") as archive:
            return json.loads(archive.read(_ABOUT))
    except (OSError, ValueError, KeyError, zipfile.BadZipFile):
        return None


class KeptRows(ExitStack):
    def __init__(self, job: ExportJob) -> None:
        super().__init__()
        paths = [job.work.parent / KEPT / f"{name}.zip" for name in job.formats if job.reused]
        self._archives = [self.enter_context(zipfile.ZipFile(path)) for path in paths]

    def read(self, piece: int) -> list[Row]:
        """With the notes of all the job's formats."""
        kept = zip(*(json.loads(archive.read(str(piece))) for archive in self._archives), strict=True)
        return [
            Row(**rows[0] | {"notes": dict(note for row in rows for note in row["notes"].items())})
            for rows in kept
        ]


def keep(job: ExportJob, tracks: Tracks, bulky: Container[str]) -> None:
    """The notes of `bulky` formats are left out. The same results give the same bytes."""
    tracks.write(job.work / KEPT / TRACKS)
    with ExitStack() as stack:
        partials = (stack.enter_context(atomic(job.work / KEPT / f"{name}.zip")) for name in job.formats)
        archives = [stack.enter_context(zipfile.ZipFile(partial, "w")) for partial in partials]
        for archive in archives:
            _add(archive, _ABOUT, job.labels)
        for piece in job.pieces:
            rows = job.rows_of(piece)
            for name, archive in zip(job.formats, archives, strict=True):
                own = (
                    replace(row, notes={name: None if name in bulky else row.notes.get(name)}) for row in rows
                )
                _add(archive, str(piece), list(map(vars, own)))


def _add(archive: zipfile.ZipFile, name: str, value: object) -> None:
    archive.writestr(zipfile.ZipInfo(name), json.dumps(value), zipfile.ZIP_DEFLATED, 1)
