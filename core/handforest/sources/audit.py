"""Noticing that part of a video file is missing. FFmpeg skips over such losses in silence."""

import av
import numpy as np
from av.container import InputContainer

from handforest.sources.decoding import frame_rate

MAX_GAP_BYTES = 512  # between packets; the headers there take a few dozen
TS_PACKET_BYTES = (188, 192, 204)


class Audit:
    """Compares the packets that are in a file of `size` bytes with what the file declares."""

    def __init__(self, container: InputContainer, stream: av.VideoStream, size: int) -> None:
        self._container, self._stream, self._size = container, stream, size
        self._format = container.format.name
        self._n_frames = self._last_dts = self._next_byte = 0
        self._end_time = 0.0
        self._broken = False  # somewhere the packets do not follow on

    def see(self, packet: av.Packet) -> None:
        if packet.stream is self._stream:
            self._n_frames += 1
            self._last_dts = packet.dts or 0
            self._broken |= packet.is_corrupt
        if self._format in ("matroska,webm", "flv") and packet.pts is not None and packet.pos is not None:
            end_time = float((packet.pts + (packet.duration or 0)) * packet.time_base)
            self._end_time = max(self._end_time, end_time)
            self._broken |= 0 < self._next_byte < packet.pos - MAX_GAP_BYTES
            self._next_byte = max(self._next_byte, packet.pos) + packet.size

    def verdict(self, stamps: np.ndarray) -> str | None:
        """What is wrong with the file, once every packet was seen. `stamps` are its frames' times."""
        if self._is_cut_short():
            return "the file is cut short"
        # A break alone may be two files joined, and a pause alone a variable frame rate.
        steps = np.diff(np.unique(stamps))
        has_pause = len(steps) and steps.max() > 1.5 * np.median(steps)
        return "part of the file is damaged" if self._broken and has_pause else None

    def _is_cut_short(self) -> bool:
        if "mp4" in self._format:
            ends = (e.pos + e.size for track in self._container.streams for e in track.index_entries)
            n_declared = sum(entry.size > 0 for entry in self._stream.index_entries)
            return self._n_frames < n_declared or max(ends, default=0) > self._size
        if self._format == "avi":  # its count includes the empty frames that fill pauses
            step = self._last_dts / max(self._n_frames - 1, 1)
            return self._last_dts + 2 * max(step, 1) < self._stream.frames
        if self._format == "mpegts":
            return all(self._size % size for size in TS_PACKET_BYTES)
        declared = (self._container.duration or 0) / av.time_base
        return 0 < self._end_time < declared - max(0.1, 2 / frame_rate(self._stream))
