"""`record.json`: what an export was made from, and what it holds."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from handforest.data.settings import Settings
from handforest.errors import InputError
from handforest.support.files import atomic
from handforest.support.schema import Schema

RECORD = "record.json"
SAMPLE_BYTES = 1 << 16


class Origin(Schema):
    """Everything that decides the labels."""

    handforest: str  # the release
    source: str
    fingerprint: str
    options: dict[str, Any]  # how the source was opened
    model: str
    model_sha256: str
    settings: Settings
    frames: tuple[int, int, int]  # start, stop and step

    def same_as(self, other: "Origin") -> bool:
        """Whether both give the same labels. A source or a model may have moved."""
        names = {"source", "model"}
        return self.model_dump(exclude=names) == other.model_dump(exclude=names)


class Output(Schema):
    path: str  # a name in the record's folder
    style: dict[str, Any]  # how it was drawn
    extent: int = 0  # the bytes in a file, or the files in a folder


class Record(Schema):
    version: Literal[1] = 1
    origin: Origin
    outputs: dict[str, Output]  # by format
    loss: str | None = None  # what could not be read

    def write(self, path: Path) -> None:
        with atomic(path) as partial:
            partial.write_text(json.dumps(self.model_dump(mode="json"), indent=2) + "\n", "ascii")


def read_record(path: Path) -> Record | None:
    """The record at `path`, or None if there is no such file or it is not one that this release wrote."""
    try:
        record = Record.check(json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError, InputError, ValueError):
        return None
    stays_inside = all(Path(output.path).name == output.path for output in record.outputs.values())
    return record if stays_inside else None


def fingerprint(files: Sequence[Path]) -> str:
    """Changes when the files do, without reading them whole: sizes, dates and both ends of the first."""
    digest = hashlib.sha256()
    for path in files:
        status = path.stat()
        digest.update(os.fsencode(path.name) + f"/{status.st_size}/{status.st_mtime_ns}/".encode())
    for path in files[:1]:
        with path.open("rb") as file:
            digest.update(file.read(SAMPLE_BYTES))
            file.seek(max(path.stat().st_size - SAMPLE_BYTES, 0))
            digest.update(file.read())
    return digest.hexdigest()


def extent(path: Path) -> int:
    if path.is_dir():
        return sum(len(names) for _, _, names in os.walk(path))
    return path.stat().st_size if path.exists() else 0
