"""Finding an export again, and the source and settings that it was made from."""

import os
from contextlib import suppress
from pathlib import Path

from handforest.errors import InputError
from handforest.exporting.kept import KEPT
from handforest.exporting.record import RECORD, Origin, read_record
from handforest.review.tracks import TRACKS, Tracks
from handforest.support.files import atomic

_POINTER = "export.txt"  # in a source's home: the folder of its last export


def point_to(home: Path, folder: Path) -> None:
    """It is only a convenience, so a home that cannot be written is no fault."""
    with suppress(OSError), atomic(home / _POINTER) as partial:
        partial.write_bytes(os.fsencode(folder))


def last_export(home: Path) -> Path | None:
    with suppress(OSError):
        return Path(os.fsdecode((home / _POINTER).read_bytes()))
    return None


def origin_of(folder: Path) -> Origin | None:
    """If `folder` holds one source's results."""
    record = read_record(folder / RECORD)
    return record.origin if record else None


def tracks_of(folder: Path) -> Tracks | None:
    """An export of an earlier release has none."""
    with suppress(InputError):
        return Tracks.read(folder / KEPT / TRACKS)
    return None
