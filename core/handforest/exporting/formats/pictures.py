"""Formats with one PNG for each frame."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from handforest.exporting.formats.base import Draw, Format, frame_name
from handforest.exporting.job import Job
from handforest.frames import Frame
from handforest.png import encode_plane
from handforest.segmentation import Segmentation


@dataclass(frozen=True, kw_only=True)
class Pictures(Format):
    draw: Draw
    palette: np.ndarray | None = field(default=None, compare=False)

    def write(self, job: Job, frame: Frame, result: Segmentation) -> None:
        folder = job.work / self.output
        folder.mkdir(exist_ok=True)
        (folder / f"{frame_name(frame)}.png").write_bytes(self._encode(self.draw(frame, result, job.style)))

    def _encode(self, pixels: np.ndarray) -> bytes:
        if pixels.ndim == 2:
            return encode_plane(pixels, self.palette)
        order = cv2.COLOR_RGB2BGR if pixels.shape[2] == 3 else cv2.COLOR_RGBA2BGRA
        return cv2.imencode(".png", cv2.cvtColor(pixels, order))[1].tobytes()
