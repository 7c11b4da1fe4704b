"""Digests that tell whether files are the same ones, and whether they have changed."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

BLOCK_BYTES = 1 << 16
MAX_BLOCKS = 1024  # so a file of up to 64 MiB is read whole

Stamp = tuple[str, int, int]  # a file's name, size and date


def stamp(path: Path) -> Stamp:
    status = path.stat()
    return path.name, status.st_size, status.st_mtime_ns


def digest_of(things: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for thing in things:
        digest.update(ascii(thing).encode() + b"\n")
    return digest.hexdigest()


def contents(path: Path, max_blocks: int = MAX_BLOCKS) -> str:
    """A digest of a file's size and bytes. Of a longer one, `max_blocks` are read, from end to end."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        digest = hashlib.sha256(b"%d/" % size)
        n_blocks = min(-(-size // BLOCK_BYTES), max_blocks)
        for block in range(n_blocks):
            file.seek(max(size - BLOCK_BYTES, 0) * block // max(n_blocks - 1, 1))
            digest.update(file.read(BLOCK_BYTES))
    return digest.hexdigest()


def fingerprint(files: Iterable[Path]) -> str:
    """Changes with any file's name, size, date or contents."""
    return digest_of((stamp(path), contents(path)) for path in files)
