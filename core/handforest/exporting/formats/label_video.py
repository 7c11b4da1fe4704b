"""All of a source's labels in one lossless file: a QuickTime movie whose frames are grey PNGs.

Each frame stands alone, so seeking is exact and costs one read, and the size may change from frame to frame.
"""

import base64
import json
from pathlib import Path

import av

from handforest.data.frames import Frame
from handforest.exporting.encoding import create_video, nominal_rate
from handforest.exporting.formats.base import Format, Notes
from handforest.exporting.formats.movies import stamp
from handforest.exporting.job import ExportJob
from handforest.results.segmentation import Segmentation
from handforest.sources.label_video import VERSION, LabelVideo
from handforest.support.png import encode_png


class LabelVideoFormat(Format):
    is_bulky = True

    def write(self, job: ExportJob, frame: Frame, result: Segmentation) -> str:
        return base64.b64encode(encode_png(result.parts)).decode()

    def join(self, job: ExportJob, notes: Notes, path: Path) -> None:
        origin = next(row.time for row in job.rows() if not row.loss)
        frames = job.frames
        header = {
            "handforest_labels": VERSION,
            "frames": [frames.start, frames.stop, frames.step],
            "lost": [row.index for row in job.rows() if row.loss],
            "origin": origin,
        }
        with create_video(path, "mov") as output:
            output.metadata["comment"] = json.dumps(header)
            stream = output.add_mux_stream(
                "png", nominal_rate(job.fps), width=job.size[0], height=job.size[1]
            )
            old = LabelVideo(job.work.parent / self.output) if job.reused else None
            for row, note in notes:
                png = old.png(row.index) if old and note is None else base64.b64decode(note)
                packet = stamp(av.Packet(png), stream, row.time - origin, job.fps)
                packet.is_keyframe = True
                output.mux(packet)
