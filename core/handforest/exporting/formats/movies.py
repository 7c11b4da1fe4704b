"""Formats with one video for each source. Pieces are encoded apart, and joined without encoding again."""

import heapq
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import av
import numpy as np

from handforest.errors import InputError
from handforest.exporting.encoding import TIME_BASE, Codec, Encoder, create_video, ticks
from handforest.exporting.formats.audio import add_audio
from handforest.exporting.formats.base import Draw, Format, Notes, Writer
from handforest.exporting.formats.pictures import Pictures
from handforest.exporting.job import ExportJob, Row
from handforest.sources.decoding import open_container
from handforest.sources.video import Video
from handforest.support.files import atomic


@dataclass(frozen=True, kw_only=True)
class Movie(Format):
    draw: Draw
    codec: Codec
    with_audio: bool = False

    def suited_to(self, sequence: bool) -> Format:
        if sequence:
            return self
        return Pictures(Path(self.output).stem, self.description, self.style_keys, draw=self.draw)

    @contextmanager
    def writer(self, job: ExportJob, piece: int) -> Iterator[Writer]:
        with self.encoding(job, piece) as add:
            yield lambda frame, result: add(self.draw(frame, result, job.style))

    @contextmanager
    def encoding(
        self, job: ExportJob, piece: int, threads: int = 1
    ) -> Iterator[Callable[[np.ndarray], None]]:
        """What adds a picture to the piece's file."""
        with ExitStack() as stack:
            encoder, numbers = None, count()

            def add(pixels: np.ndarray) -> None:
                nonlocal encoder
                if encoder is None:  # a piece whose frames are all lost gets no file
                    partial = stack.enter_context(atomic(self._piece_path(job, piece)))
                    container = stack.enter_context(create_video(partial, self.codec.container, final=False))
                    encoder = Encoder(container, self.codec, job.size, job.fps, threads=threads)
                encoder.add(pixels, next(numbers) / job.fps)

            yield add
            if encoder:
                encoder.finish()

    def join(self, job: ExportJob, notes: Notes, path: Path) -> None:
        first = next(row for row in job.rows() if not row.loss)
        with ExitStack() as stack:
            output = stack.enter_context(create_video(path, self.codec.container))
            paths = [file for piece in job.pieces if (file := self._piece_path(job, piece)).exists()]
            old = [job.work.parent / self.output] * bool(job.reused)
            template = stack.enter_context(open_container(str([*paths, *old][0]))).streams.video[0]
            stream = output.add_stream_from_template(template, opaque=True)
            stream.codec_context.codec_tag = self.codec.tag
            packets = _packets_for(job, notes, packets_of(paths), packets_of(old))
            tracks: list[Iterator[av.Packet]] = [
                (stamp(packet, stream, row.time - first.time, job.fps) for packet, row in packets)
            ]
            source = stack.enter_context(job.open())
            if self.with_audio and isinstance(source, Video):
                sound = stack.enter_context(open_container(str(source.files[0])))
                origin, end = source.index.origin, source.time_of(job.frames.stop)
                tracks.append(add_audio(sound, output, origin + first.time, origin + end))
            for packet in heapq.merge(*tracks, key=lambda packet: (packet.dts or 0) * packet.time_base):
                output.mux(packet)

    def _piece_path(self, job: ExportJob, piece: int) -> Path:
        return job.piece_path(piece, Path(self.output).stem)


def stamp(packet: av.Packet, stream: av.stream.Stream, time: float, fps: float) -> av.Packet:
    """Make `packet` the frame of `stream` that is shown at `time` seconds."""
    packet.stream, packet.time_base = stream, TIME_BASE
    packet.pts = packet.dts = ticks(time)
    packet.duration = ticks(1 / fps)
    return packet


def _packets_for(
    job: ExportJob, notes: Notes, new: Iterator[av.Packet], old: Iterator[av.Packet]
) -> Iterator[tuple[av.Packet, Row]]:
    """Each piece begins with a keyframe, so those of the earlier video can stand among new ones."""
    for row, _ in notes:
        earlier = next(old, None)
        packet = earlier if job.is_reused(row) else next(new, None)
        if packet is None:
            raise InputError(f"{job.work.parent}: a video has fewer frames than were written to it")
        yield packet, row


def packets_of(paths: list[Path]) -> Iterator[av.Packet]:
    for path in paths:
        with open_container(str(path)) as piece:
            yield from (packet for packet in piece.demux(video=0) if packet.size)
