"""Every hand of a source as one array, which stays quick over ten hours."""

import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from handforest.data.labels import Side
from handforest.errors import InputError
from handforest.results.hand import Hand
from handforest.support.files import atomic

TRACKS = "tracks.npz"
VERSION = 1
SIDES: dict[int, Side | None] = {-1: "left", 0: None, 1: "right"}
SIDE_CODES = {side: code for code, side in SIDES.items()}
# One hand in one frame: its palm and size in pixels, and whether it touches the frame's edge.
ROW = np.dtype(
    [("frame", "<i4"), ("id", "<i4"), ("side", "i1"), ("at_edge", "?")]
    + [(name, "<f4") for name in ("score", "x", "y", "size")]
)


def rows_of(index: int, hands: Iterable[Hand], shape: tuple[int, int]) -> list[tuple]:
    """A `ROW` for each hand of one frame."""
    rows = []
    for hand in hands:
        (x, y), size = hand.place
        at_edge = min(x, y, shape[1] - x, shape[0] - y) < size
        id_ = -1 if hand.id is None else hand.id
        rows.append((index, id_, SIDE_CODES[hand.side], at_edge, hand.score, x, y, size))
    return rows


@dataclass(frozen=True, eq=False)
class Tracks:
    rows: np.ndarray  # `ROW`s, in the order of their frames
    frames: range  # that were looked at
    fps: float  # of the source
    sequence: bool = True

    def at(self, index: int) -> np.ndarray:
        """The rows of the frame that was looked at nearest to `index`."""
        frames = self.frames
        nearest = frames.start + round((index - frames.start) / frames.step) * frames.step
        return self.rows[self.between(nearest, nearest)]

    def between(self, first: int, last: int) -> slice:
        """Of `rows`."""
        column = self.rows["frame"]
        return slice(bisect_left(column, first), bisect_right(column, last))

    def write(self, path: Path) -> None:
        about = VERSION, self.frames.start, self.frames.stop, self.frames.step, self.sequence
        with atomic(path) as partial, partial.open("wb") as file:
            np.savez(file, rows=self.rows, about=np.array(about, np.int64), fps=self.fps)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with np.load(path) as stored:
                rows, (version, start, stop, step, sequence) = stored["rows"], stored["about"].tolist()
                if version == VERSION and rows.dtype == ROW and rows.ndim == 1:
                    return cls(rows, range(start, stop, step), float(stored["fps"]), bool(sequence))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            pass
        raise InputError(f"{path}: not tracks that this release reads")
