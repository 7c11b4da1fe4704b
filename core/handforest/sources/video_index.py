"""Where each frame of a video file is, and whether any are missing, found without decoding."""

from array import array
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from handforest.errors import SourceError
from handforest.sources.audit import Audit
from handforest.sources.decoding import frame_rate, open_container, video_stream

# A larger MP4 is indexed from its header where that is exact, to save reading it all.
SCAN_BYTES = 64 << 20
_NO_STAMP = -(2**62)


@dataclass(frozen=True, eq=False)
class VideoIndex:
    times: np.ndarray  # (n_frames,) float64 seconds from the first frame, rising
    origin: float  # the first frame's time on the file's own clock
    keyframes: np.ndarray  # (n_keyframes,) the index of each; none if frames must be counted from the start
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
    audit = Audit(container, stream, size)
    rows = array("q")
    with suppress(av.FFmpegError):  # then the audit finds the file shorter than it claims to be
        for packet in container.demux():
            if packet.size:
                audit.see(packet)
                if packet.stream is stream and (rows or packet.is_keyframe):
                    stamps = (_NO_STAMP if stamp is None else stamp for stamp in (packet.pts, packet.dts))
                    rows.extend((*stamps, packet.is_keyframe, not packet.is_discard))
    table = np.frombuffer(rows, np.int64).reshape(-1, 4)
    pts, dts, is_key, is_shown = table[:, 0], table[:, 1], table[:, 2] > 0, table[:, 3] > 0
    if not is_shown.any():
        raise SourceError(f"{container.name}: it has no frames that can be read")

    # A frame shown before the first keyframe refers to one that was cut off.
    shown = np.sort(pts[is_shown & (pts >= pts[0])])
    damage = audit.verdict(shown)
    guessed = container.format.name == "avi" and stream.codec_context.has_b_frames  # AVI has no showing times
    if not guessed and _NO_STAMP not in pts and _rises(shown) and _rises(pts[is_key]):
        by_dts = container.format.name in ("mpegts", "mpeg", "avi") and _NO_STAMP not in dts
        seek_stamps = (dts if by_dts else pts)[is_key]
        return _stamped(stream, shown, shown.searchsorted(pts[is_key]), seek_stamps, damage)

    nothing = np.empty(0, np.int64)
    if guessed and _rises(dts):
        return _stamped(stream, dts, nothing, nothing, damage)
    # A bare stream has no clock, and files joined end to end start theirs again.
    origin = float((stream.start_time or 0) * (stream.time_base or 0))
    return VideoIndex(np.arange(is_shown.sum()) / frame_rate(stream), origin, nothing, nothing, damage)


def _rises(stamps: np.ndarray) -> bool:
    return len(stamps) > 0 and bool((np.diff(stamps) > 0).all())


def _stamped(
    stream: av.VideoStream,
    stamps: np.ndarray,
    keyframes: np.ndarray,
    seek_stamps: np.ndarray,
    damage: str | None,
) -> VideoIndex:
    assert stream.time_base is not None
    times = (stamps - stamps[0]) * stream.time_base.numerator / stream.time_base.denominator
    return VideoIndex(times, float(int(stamps[0]) * stream.time_base), keyframes, seek_stamps, damage)
