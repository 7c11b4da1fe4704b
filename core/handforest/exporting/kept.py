"""What a finished export keeps beside its results, to be reviewed, and to redo only what a correction changes."""

import json
import zipfile
from collections.abc import Container
from contextlib import ExitStack
from pathlib import Path

from handforest.exporting.job import ExportJob, Row
from handforest.review.tracks import TRACKS, Tracks
from handforest.support.files import atomic

KEPT = ".kept"
_ROWS = "rows.zip"  # each piece's, and what they are of
_ABOUT = "about"


def read_about(folder: Path) -> tuple[str, list[str], list[str]]:
    """The digest of the origin, those of the corrections that change pixels, and the formats that have notes."""
    try:
        with zipfile.ZipFile(folder / KEPT / _ROWS) as archive:
            origin, corrections, formats = json.loads(archive.read(_ABOUT))
        return origin, corrections, formats
    except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile):
        return "", [], []


class KeptRows(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._path = folder / KEPT / _ROWS
        self._archive: zipfile.ZipFile | None = None

    def read(self, piece: int) -> list[Row]:
        self._archive = self._archive or self.enter_context(zipfile.ZipFile(self._path))
        return [Row(**row) for row in json.loads(self._archive.read(str(piece)))]


def keep(job: ExportJob, tracks: Tracks, bulky: Container[str]) -> None:
    """The notes of `bulky` formats are left out. Those of an earlier export of the same labels stay."""
    origin, corrections, earlier = read_about(job.work.parent)
    earlier = [name for name in earlier if (origin, corrections) == job.labels and name not in job.formats]
    tracks.write(job.work / KEPT / TRACKS)
    with (
        atomic(job.work / KEPT / _ROWS) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        KeptRows(job.work.parent) as old,
    ):
        archive.writestr(_ABOUT, json.dumps([*job.labels, [*job.formats, *earlier]]))
        for piece in job.pieces:
            rows = job.rows_of(piece)
            for row, before in zip(rows, old.read(piece) if earlier else rows, strict=True):
                row.notes.update({name: before.notes.get(name) for name in earlier})
                row.notes.update({name: None for name in row.notes if name in bulky})
            archive.writestr(str(piece), json.dumps([vars(row) for row in rows]))
