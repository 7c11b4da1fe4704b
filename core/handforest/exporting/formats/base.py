"""What an output format does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from handforest.data.frames import Frame
from handforest.exporting.job import Classes, ExportJob, Row
from handforest.results.segmentation import Segmentation
from handforest.views import Style

# Takes each frame of a piece. What it returns must fit in JSON, and comes back in `Format.join`.
Writer = Callable[[Frame, Segmentation], Any]
Draw = Callable[[Frame, Segmentation, Style], np.ndarray]  # grey, RGB or RGBA uint8
Notes = Iterator[tuple[Row, Any]]


@dataclass(frozen=True)
class Format:
    output: str  # the name of its file or folder
    description: str
    style_keys: tuple[str, ...] = ()  # the fields of `Style` that change it
    other_stems: ClassVar[tuple[str, ...]] = ()  # of the files in its folder that belong to no frame
    has_ids: ClassVar[bool] = False  # whether it shows ids or sides
    has_classes: ClassVar[bool] = False
    is_bulky: ClassVar[bool] = False  # whether its notes are the output itself, and so not worth keeping

    def shows_ids(self, style: Style, classes: Classes) -> bool:
        return self.has_ids

    def suited_to(self, sequence: bool) -> "Format":
        """The format to write for a video, or for unrelated stills."""
        return self

    @contextmanager
    def writer(self, job: ExportJob, piece: int) -> Iterator[Writer]:
        yield lambda frame, result: self.write(job, frame, result)

    def write(self, job: ExportJob, frame: Frame, result: Segmentation) -> Any:
        raise NotImplementedError

    def reuse(self, job: ExportJob, row: Row) -> None:
        """In place of `write`, for a frame that is as in the results that are already there."""

    def join(self, job: ExportJob, notes: Notes, path: Path) -> list[dict[str, Any]] | None:
        """Finish the output at `path`, given each frame's row and what the writer returned for it.

        Return any figures for the record.
        """


def class_names(classes: Classes) -> list[str]:
    return ["left hand", "right hand", "hand"] if classes == "sides" else ["hand"]


def class_of(side: str | None, classes: Classes) -> int:
    """Its place among `class_names`."""
    return ["left", "right", None].index(side) if classes == "sides" else 0


def frame_name(frame: Frame) -> str:
    return frame.name or numbered_name(frame.index)


def numbered_name(index: int) -> str:
    return f"{index:06}"
