"""Reading the labels that an export wrote as one video."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np

from handforest.errors import SourceError
from handforest.sources.decoding import open_container

VERSION = 1


class LabelVideo:
    """`video[index]` is the (H, W) uint8 labels of the source's frame `index`. Iterating gives them all.

    `indices` and `times` are those of its frames in the source.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with open_container(str(path.absolute())) as container:
                header = json.loads(container.metadata["comment"])
                if header["handforest_labels"] > VERSION:
                    raise SourceError(f"{path}: written by a newer handforest")
                stream = container.streams.video[0]
                entries = ((entry.pos, entry.size, entry.timestamp) for entry in stream.index_entries)
                self._table: np.ndarray = np.fromiter(entries, np.dtype((np.int64, 3)))
                self.times = header["origin"] + self._table[:, 2] * float(stream.time_base or 0)
                self.indices = np.setdiff1d(np.arange(*header["frames"]), header["lost"])
        except OSError as error:
            raise SourceError(f"{path}: {error.strerror}") from None
        except (av.FFmpegError, ValueError, LookupError, TypeError):
            raise SourceError(f"{path}: not a label video from handforest") from None
        if len(self.indices) != len(self._table):
            raise SourceError(f"{path}: the file was cut or edited after it was exported")

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, index: int) -> np.ndarray:
        png = self.png(index)
        labels = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE) if png else None
        if labels is None:
            raise SourceError(f"{self.path}: frame {index} is damaged")
        return labels

    def png(self, index: int) -> bytes:
        """A frame as it is stored; nothing if the file ends within it."""
        position = self.indices.searchsorted(index)
        if position == len(self) or self.indices[position] != index:
            raise IndexError(f"{self.path} has no frame {index}; see its `indices`")
        offset, size, _ = self._table[position]
        png = np.fromfile(self.path, np.uint8, size, offset=offset)
        return png.tobytes() if len(png) == size else b""

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[index] for index in self.indices)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """No file stays open; this only lets the reader stand in a `with`, like a source."""


def read_label_video(path: str | Path) -> LabelVideo:
    """Open a `labels.mov` that `export` wrote."""
    return LabelVideo(Path(path))
