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
from handforest.sources.interlacing import may_hold_fields, second_fields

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
    stamped: np.ndarray | None = None  # `times` as the file has them, if some frames share one

    @property
    def has_repeats(self) -> bool:
        return self.stamped is not None

    def find(self, time: float) -> int:
        """The index of the first frame that is nearest to `time` on the file's clock."""
        time, times = time - self.origin, self.times if self.stamped is None else self.stamped
        after = min(int(times.searchsorted(time)), len(times) - 1)
        nearest = after - 1 if after and time - times[after - 1] < times[after] - time else after
        return int(times.searchsorted(times[nearest]))


def index_video(path: Path) -> VideoIndex:
    status = path.stat()
    return _index(path.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=16)
def _index(path: Path, size: int, modified: int) -> VideoIndex:
    with open_container(str(path)) as container:
        stream = video_stream(container, path)
        quick = size > SCAN_BYTES and "mp4" in container.format.name and not may_hold_fields(stream)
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
                    rows.extend((*stamps, packet.is_keyframe, not packet.is_discard, packet.duration or 0))
    table = np.frombuffer(rows, np.int64).reshape(-1, 5)
    if may_hold_fields(stream):
        with open_container(container.name) as again:
            table = table[~second_fields(again, video_stream(again, container.name), table[:, 4])]
    pts, dts, is_key, is_shown = table[:, 0], table[:, 1], table[:, 2] > 0, table[:, 3] > 0
    if not is_shown.any():
        raise SourceError(f"{container.name}: it has no frames that can be read")

    # A frame shown before the first keyframe refers to one that was cut off.
    shown = np.sort(pts[is_shown & (pts >= pts[0])])
    damage = audit.verdict(shown)
    guessed = container.format.name == "avi" and stream.codec_context.has_b_frames  # AVI has no showing times
    # A browser may give two frames one time. Unlike in joined files, the clock then never runs backwards.
    stutters = (np.diff(dts) >= 0).all() and 2 * len(np.unique(shown)) > len(shown)
    if not guessed and _NO_STAMP not in pts and (stutters or (_rises(shown) and _rises(pts[is_key]))):
        by_dts = container.format.name in ("mpegts", "mpeg", "avi") and _NO_STAMP not in dts
        is_key[1:] &= pts[1:] != pts[:-1]  # after a seek, such a frame would be taken for the one before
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
    origin = float(int(stamps[0]) * stream.time_base)
    if _rises(stamps):
        return VideoIndex(times, origin, keyframes, seek_stamps, damage)
    return VideoIndex(_spread(times), origin, keyframes, seek_stamps, damage, times)


def _spread(times: np.ndarray) -> np.ndarray:
    """Rising times, with frames that share one spread evenly up to the next."""
    distinct, firsts = np.unique(times, return_index=True)
    end = distinct[-1] + np.median(np.diff(distinct))
    return np.interp(np.arange(len(times)), [*firsts, len(times)], [*distinct, end])
