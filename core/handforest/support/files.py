"""Writes that cannot half-finish, and the folders where things are kept."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

StrPath = str | os.PathLike[str]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside `path`, which takes its place only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def link(file: Path, to: Path) -> None:
    """Give a file a second name or, on a disk such as a memory card that has no links, copy it."""
    to.unlink(missing_ok=True)
    try:
        to.hardlink_to(file)
    except OSError:
        shutil.copy2(file, to)


def expand_home(path: StrPath) -> Path:
    """`~/clip.mp4` is in the home folder, but `~clip.mp4` is a name, on which pathlib would raise."""
    path = Path(path)
    return path.expanduser() if path.parts[:1] == ("~",) else path


def user_folder() -> Path:
    """Where the user's models, labels and settings are kept."""
    return Path(os.environ.get("HANDFOREST_HOME") or platformdirs.user_data_path("handforest", False))


def data_folder() -> Path:
    """Where recipes, tests and benchmarks look for datasets."""
    return Path(os.environ.get("HANDFOREST_DATA") or Path(__file__).parents[4] / "shared" / "data")
