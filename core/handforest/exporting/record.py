"""`record.json`: what an export was made from, and what it holds."""

import json
from collections.abc import Container
from pathlib import Path
from typing import Any, Literal

from handforest.data.settings import Settings
from handforest.datasets.exports import RECORD as RECORD
from handforest.errors import InputError
from handforest.support.files import atomic
from handforest.support.fingerprints import digest_of
from handforest.support.schema import Schema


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
        return self.digest == other.digest

    @property
    def digest(self) -> str:
        return digest_of(
            [json.dumps(self.model_dump(mode="json", exclude={"source", "model"}), sort_keys=True)]
        )


class Correction(Schema):
    kind: Literal["paint", "delete", "side", "split", "join"]
    frames: tuple[int, int]  # the first and last that it reaches
    digest: str
    painted: int | None = None  # the frame that it is carried from

    @property
    def changes_pixels(self) -> bool:
        return self.kind in ("paint", "delete")


class Output(Schema):
    path: str  # a name in the record's folder
    style: dict[str, Any]  # how it was drawn
    extent: int = 0  # the bytes in a file, or the files in a folder
    listing: str = ""  # a digest of which files a folder has, and which are empty; version 1 has none
    corrections: tuple[Correction, ...] = ()  # the user's, that it honours
    figures: list[dict[str, Any]] | None = None  # what it adds to a table of the whole job


class Record(Schema):
    version: Literal[1, 2, 3] = 3
    origin: Origin
    outputs: dict[str, Output]  # by format
    loss: str | None = None  # what could not be read

    def write(self, path: Path) -> None:
        with atomic(path) as partial:
            partial.write_text(json.dumps(self.model_dump(mode="json"), indent=2) + "\n", "ascii")


def read_record(path: Path) -> Record | None:
    """The record at `path`, or None if there is no such file or it is not one that this release reads."""
    try:
        record = Record.check(json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError, InputError, ValueError):
        return None
    stays_inside = all(Path(output.path).name == output.path for output in record.outputs.values())
    return record if stays_inside else None


def measured(output: Output, folder: Path, stems: Container[str]) -> Output:
    """`output` with what `folder` now holds of it. A file whose stem is none of `stems` is a stray."""
    path = folder / output.path
    if not path.is_dir():
        return output.model_copy(
            update={"extent": path.stat().st_size if path.exists() else 0, "listing": ""}
        )
    files = (file for file in path.rglob("*.*") if file.stem in stems and file.is_file())
    rows = sorted((file.relative_to(path).as_posix(), file.stat().st_size > 0) for file in files)
    return output.model_copy(update={"extent": len(rows), "listing": digest_of(rows)})
