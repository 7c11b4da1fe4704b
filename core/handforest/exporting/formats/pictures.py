"""Formats with one PNG for each frame."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from handforest.exporting.formats.base import Format, Notes, frame_name
from handforest.exporting.job import Job
from handforest.frames import Frame
from handforest.segmentation import Segmentation
from handforest.views import Style

Draw = Callable[[Frame, Segmentation, Style], np.ndarray]


def encode_png(pixels: np.ndarray) -> bytes:
    """Grey, RGB or RGBA uint8 as a PNG."""
    if pixels.ndim == 2:  # long runs of one value: a filter would only slow it and make it larger
        return cv2.imencode(".png", pixels, [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE])[
            1
        ].tobytes()
    order = cv2.COLOR_RGB2BGR if pixels.shape[2] == 3 else cv2.COLOR_RGBA2BGRA
    return cv2.imencode(".png", cv2.cvtColor(pixels, order))[1].tobytes()


def write_png(path: Path, pixels: np.ndarray) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(encode_png(pixels))


@dataclass(frozen=True)
class Pictures(Format):
    draw: Draw = field(kw_only=True)
    save: Callable[[Path, np.ndarray], None] = field(default=write_png, kw_only=True)

    def write(self, job: Job, frame: Frame, result: Segmentation) -> None:
        self.save(job.work / self.output / f"{frame_name(frame)}.png", self.draw(frame, result, job.style))

    def join(self, job: Job, notes: Notes, path: Path) -> None:
        for leftover in path.glob(".*.partial"):  # from a worker that was killed
            leftover.unlink()
