"""The container of a model file: a ZIP of `model.json` and raw little-endian arrays. It holds no pickle."""

import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from handforest.errors import HandforestError, ModelError
from handforest.support.files import atomic
from handforest.support.schema import Schema

FORMAT = "handforest"
VERSION = 2
MAX_BYTES = 2**30  # of all arrays, unpacked
_MAX_HEADER_BYTES = 2**20
_HEADER = "model.json"
_COMPRESSION = 1  # four times as fast as the default level, for a file that is a sixth larger


class _Array(Schema):
    dtype: Literal["|u1", "|i1", "<u2", "<i2", "<i4", "<f2", "<f4"]
    shape: tuple[NonNegativeInt, ...] = Field(min_length=1, max_length=4)

    @property
    def n_bytes(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize


class _Header(Schema):
    format: str
    version: int
    model: Any
    arrays: dict[str, _Array]


def write_archive(path: Path, description: Any, arrays: Mapping[str, np.ndarray]) -> None:
    """The same contents always give the same bytes."""
    if sum(array.nbytes for array in arrays.values()) > MAX_BYTES:
        raise ModelError(f"{path}: the model is past the limit of {MAX_BYTES >> 20} MiB")
    shapes = {name: {"dtype": array.dtype.str, "shape": array.shape} for name, array in arrays.items()}
    header = {"format": FORMAT, "version": VERSION, "model": description, "arrays": shapes}
    with atomic(path) as unfinished, zipfile.ZipFile(unfinished, "w") as archive:
        write = partial(archive.writestr, compress_type=zipfile.ZIP_DEFLATED, compresslevel=_COMPRESSION)
        write(zipfile.ZipInfo(_HEADER), json.dumps(header, indent=1))
        for name, array in arrays.items():
            write(zipfile.ZipInfo(name), array.tobytes())


def read_description(path: Path) -> Any:
    with _opened(path) as archive:
        return _read_header(archive).model


def read_archive(path: Path) -> tuple[Any, dict[str, np.ndarray]]:
    with _opened(path) as archive:
        header = _read_header(archive)
        if sum(array.n_bytes for array in header.arrays.values()) > MAX_BYTES:
            raise ModelError(f"the model is past the limit of {MAX_BYTES >> 20} MiB")
        return header.model, {
            name: np.frombuffer(_read(archive, name, array.n_bytes), array.dtype).reshape(array.shape).copy()
            for name, array in header.arrays.items()
        }


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield archive
        except HandforestError as error:
            raise ModelError(f"{path}: {error}") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError):
            raise ModelError(f"{path}: not a handforest model, or a damaged one") from None


def _read(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    info = archive.getinfo(name)
    if info.file_size > limit or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(info) as member:
        return member.read(info.file_size + 1)  # reading to the end checks the CRC


def _read_header(archive: zipfile.ZipFile) -> _Header:
    header = json.loads(_read(archive, _HEADER, _MAX_HEADER_BYTES))
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ModelError("not a handforest model")
    if header.get("version") not in range(1, VERSION + 1):
        raise ModelError(
            f"its format is version {header.get('version')!r}, and this release reads up to {VERSION}: "
            "upgrade handforest"
        )
    return _Header.check(header)
