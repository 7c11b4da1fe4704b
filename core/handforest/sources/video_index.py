"""Where each frame of a video file is, and whether any are missing, found without decoding."""

from array import array
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from handforest.sources.decoding import frame_rate, open_container, video_stream

SCAN_BYTES = 64 << 20  # a larger MP4 is indexed from its header where that is exact, to save reading it all
CUT_SHORT = "the file is cut short"
DAMAGED = "part of the file is damaged"


@dataclass(frozen=True, eq=False)
class VideoIndex:
    times: np.ndarray  # (n_frames,) float64 seconds from the first frame, rising
    origin: float  # the first frame's time on the file's own clock
    stamped: bool  # frames carry usable timestamps; otherwise they can only be counted from the start
    keyframes: np.ndarray  # (n_keyframes,) the index of each, rising
    seek_stamps: np.ndarray  # (n_keyframes,) what to seek to for each, in the stream's time base
    damage: str | None

    def find(self, time: float) -> int:
        """The index of the frame nearest to `time` on the file's clock."""
        time -= self.origin
        after = min(int(self.times.searchsorted(time)), len(self.times) - 1)
        return after - 1 if after and time - self.times[after - 1] < self.times[after] - time else after


def index_video(path: Path) -> VideoIndex:
    status = path.stat()
    return _index(path.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=16)
def _index(path: Path, size: int, modified: int) -> VideoIndex:
    with open_container(str(path)) as container:
        stream = video_stream(container, path)
        quick = size > SCAN_BYTES and "mp4" in container.format.name
        return (_from_header(stream, size) if quick else None) or _from_packets(container, stream, size)


def _from_header(stream: av.VideoStream, size: int) -> VideoIndex | None:
    """An MP4's table holds decoding times. They give the showing times if steady, or never reordered."""
    fields = [("dts", "i8"), ("end", "i8"), ("key", "?"), ("hidden", "?")]
    rows = ((e.timestamp, e.pos + e.size, e.is_keyframe, e.is_discard) for e in stream.index_entries)
    table = np.fromiter(rows, fields)
    steps = np.diff(table["dts"])
    if len(table) != stream.frames or not len(steps) or table["hidden"].any() or table["end"].max() > size:
        return None
    if steps.min() <= 0 or (stream.codec_context.has_b_frames and steps.min() != steps.max()):
        return None
    stamps = table["dts"] - table["dts"][0] + (stream.start_time or 0)
    keyframes = np.flatnonzero(table["key"])
    return _stamped(stream, stamps, keyframes, stamps[keyframes], None)


def _from_packets(container: InputContainer, stream: av.VideoStream, size: int) -> VideoIndex:
    audit = _Audit(container, stream)
    stamps, key_stamps, seek_stamps = array("q"), array("q"), array("q")
    by_dts = container.format.name in ("mpegts", "mpeg", "avi")
    n_frames, stamped = 0, True
    with suppress(av.FFmpegError):  # then the audit finds the file shorter than it claims to be
        for packet in container.demux():
            if not packet.size:
                continue
            audit.see(packet)
            if packet.stream is not stream or not (key_stamps or packet.is_keyframe):
                continue
            pts = packet.pts or 0
            stamped = stamped and packet.pts is not None
            if packet.is_keyframe:
                key_stamps.append(pts)
                seek_stamps.append(packet.dts if by_dts and packet.dts is not None else pts)
            if not packet.is_discard:
                n_frames += 1
                if pts >= key_stamps[0]:  # earlier ones refer to a keyframe that was cut off
                    stamps.append(pts)

    ordered = np.sort(stamps)
    damage = audit.verdict(size, ordered)
    # AVI stores no showing times, and files joined end to end start their clock again.
    guessed = container.format.name == "avi" and stream.codec_context.has_b_frames
    if n_frames and stamped and not guessed and np.diff(ordered).all() and (np.diff(key_stamps) > 0).all():
        return _stamped(stream, ordered, ordered.searchsorted(key_stamps), np.array(seek_stamps), damage)
    origin = float((stream.start_time or 0) * (stream.time_base or 0))
    nothing = np.empty(0, np.int64)
    return VideoIndex(np.arange(n_frames) / frame_rate(stream), origin, False, nothing, nothing, damage)


def _stamped(
    stream: av.VideoStream,
    stamps: np.ndarray,
    keyframes: np.ndarray,
    seek_stamps: np.ndarray,
    damage: str | None,
) -> VideoIndex:
    assert stream.time_base is not None
    times = (stamps - stamps[0]) * stream.time_base.numerator / stream.time_base.denominator
    return VideoIndex(times, float(int(stamps[0]) * stream.time_base), True, keyframes, seek_stamps, damage)


class _Audit:
    """Compares the packets that are in a file with what it declares. FFmpeg skips over losses in silence."""

    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self._container, self._stream = container, stream
        self._format = container.format.name
        self._n_packets = self._last_dts = self._next_byte = 0
        self._end_time = 0.0
        self._broken = False  # somewhere the packets do not follow on

    def see(self, packet: av.Packet) -> None:
        if packet.stream is self._stream:
            self._n_packets += 1
            self._last_dts = packet.dts or 0
            self._broken |= packet.is_corrupt
        if self._format in ("matroska,webm", "flv") and packet.pts is not None and packet.pos is not None:
            self._end_time = max(
                self._end_time, (packet.pts + (packet.duration or 0)) * float(packet.time_base)
            )
            self._broken |= 0 < self._next_byte < packet.pos - 512
            self._next_byte = max(self._next_byte, packet.pos) + packet.size

    def verdict(self, size: int, stamps: np.ndarray) -> str | None:
        """What is wrong with a file of `size` bytes whose frames have these sorted timestamps."""
        if self._is_cut_short(size):
            return CUT_SHORT
        # A break alone may be two files joined, and a pause alone a variable frame rate.
        steps = np.diff(np.unique(stamps))
        return DAMAGED if self._broken and len(steps) and steps.max() > 1.5 * np.median(steps) else None

    def _is_cut_short(self, size: int) -> bool:
        if "mp4" in self._format:
            entries = self._stream.index_entries
            return self._n_packets < sum(entry.size > 0 for entry in entries)
        if self._format == "avi":
            return self._last_dts + 2 < self._stream.frames
        if self._format == "mpegts":
            return all(size % packet_size for packet_size in (188, 192, 204))
        declared = (self._container.duration or 0) / av.time_base
        return 0 < self._end_time < declared - max(0.1, 2 / frame_rate(self._stream))
