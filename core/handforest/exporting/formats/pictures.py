"""Formats with one PNG for each frame."""

from dataclasses import dataclass, field

import numpy as np

from handforest.data.frames import Frame
from handforest.exporting.formats.base import Draw, Format, frame_name
from handforest.exporting.job import ExportJob, Row
from handforest.results.segmentation import Segmentation
from handforest.support.files import link
from handforest.support.png import encode_png


@dataclass(frozen=True, kw_only=True)
class Pictures(Format):
    draw: Draw
    palette: np.ndarray | None = field(default=None, compare=False)

    def write(self, job: ExportJob, frame: Frame, result: Segmentation) -> None:
        folder = job.work / self.output
        folder.mkdir(exist_ok=True)
        png = encode_png(self.draw(frame, result, job.style), self.palette)
        (folder / f"{frame_name(frame)}.png").write_bytes(png)

    def reuse(self, job: ExportJob, row: Row) -> None:
        (job.work / self.output).mkdir(exist_ok=True)
        link(*(folder / self.output / f"{row.name}.png" for folder in (job.work.parent, job.work)))
