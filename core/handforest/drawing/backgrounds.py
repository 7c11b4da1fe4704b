"""What a cut-out is laid over: a colour, an image or a video."""

import threading
from bisect import bisect_right
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageColor

from handforest import sources
from handforest.errors import InputError, SourceError
from handforest.support.files import expand_home

_FARTHEST_READ = 30  # frames that are quicker to read past than to seek past
_local = threading.local()  # threads that export different times of a video must not share its position


def parse_background(text: str) -> dict[str, object]:
    """The keys of a `Style` for a file, or for a colour as CSS writes it."""
    path = expand_home(text).absolute()
    if path.is_file():
        _Backdrop(path).source.close()
        return {"background": str(path)}
    try:
        return {"backdrop": ImageColor.getcolor(text, "RGB"), "background": ""}
    except ValueError:
        raise InputError(f"background: {text!r} is no file, and no colour such as green or #204080") from None


@lru_cache(maxsize=2)
def plain(shape: tuple[int, ...], colour: tuple[int, int, int]) -> np.ndarray:
    """Do not write to it."""
    return np.full(shape, colour, np.uint8)


def background_at(path: Path, shape: tuple[int, ...], time: float) -> np.ndarray:
    """The file's picture, cut to fill `shape`. A video goes round and round. Do not write to it."""
    try:
        version = path, path.stat().st_mtime_ns
    except OSError as error:
        raise InputError(f"the background {path}: {error.strerror}") from None
    if getattr(_local, "version", None) != version:
        _local.backdrop, _local.version = _Backdrop(path), version
    return _local.backdrop.at(shape, time)


class _Backdrop:
    def __init__(self, path: Path) -> None:
        self.source = sources.open(path, kind="colour", threads=1)
        self._index, self._picture = 0, self.source.frame_at(0).colour
        self._fitted: np.ndarray | None = None

    def at(self, shape: tuple[int, ...], time: float) -> np.ndarray:
        source, length = self.source, self.source.length or 1
        time %= source.time_of(length - 1) + 1 / source.fps
        index = max(bisect_right(range(length), time + 1e-4, key=source.time_of) - 1, 0)
        if index != self._index:
            try:
                for each in (
                    range(self._index + 1, index + 1) if 0 < index - self._index < _FARTHEST_READ else [index]
                ):
                    self._picture = source.frame_at(each).colour
            except SourceError as error:  # as itself, it would pass for a lost frame of the footage
                raise InputError(f"the background {error}") from None
            self._index, self._fitted = index, None
        if self._fitted is None or self._fitted.shape != shape:
            self._fitted = _filling(self._picture, shape)
        return self._fitted


def _filling(rgb: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The middle of `rgb`, as large as fits the shape, and not stretched."""
    zoom = max(shape[0] / rgb.shape[0], shape[1] / rgb.shape[1])
    height, width = (max(1, round(side / zoom)) for side in shape[:2])
    top, left = (rgb.shape[0] - height) // 2, (rgb.shape[1] - width) // 2
    method = cv2.INTER_AREA if zoom < 0.75 else cv2.INTER_LINEAR
    return cv2.resize(
        rgb[top : top + height, left : left + width], (shape[1], shape[0]), interpolation=method
    )
