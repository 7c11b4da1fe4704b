"""RealSense recordings: `.bag` and `.db3`.

Depth and colour are played separately and paired by time, for the SDK's pairing drops and repeats frames.
"""

from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from handforest.data.frames import Frame
from handforest.errors import SourceError
from handforest.sources.base import Numbered
from handforest.sources.realsense_sdk import Converter, is_colour, load_sdk, sdk_errors

_POLL_MS = 50
_STALL_MS = 10_000
_RUN_UP = 0.3  # seconds before a wanted frame to seek to, for the file's clock is not the camera's
_SHORT_SKIP = 30  # frames that are quicker to read through than to seek over

Stamp = tuple[float, int]  # a frame's time in milliseconds and its number, which together name it


class RealSenseFile(Numbered):
    kind = "depth"

    def __init__(self, path: Path) -> None:
        super().__init__(path.name)
        self.files = [path]
        self._failure = f"{path}: not a readable RealSense recording"
        rs = load_sdk()
        with sdk_errors(self._failure):
            device = rs.context().load_device(str(path))
            streams = [stream for sensor in device.query_sensors() for stream in sensor.get_stream_profiles()]
            depth = next((stream for stream in streams if stream.stream_type() == rs.stream.depth), None)
            if depth is None:
                raise SourceError(f"{path}: the recording has no depth stream")
            colour = next(filter(is_colour, streams), None)
            self._convert = Converter(device, depth, colour)
            self._depths = _Track(path, rs.stream.depth)
            self._colours = _Track(path, rs.stream.color) if colour else None
            self.has_both = bool(self._colours and len(self._colours.times))
        self.fps = float(depth.fps()) or self.fps
        self.length = len(self._depths.times)
        if not self.length:
            raise SourceError(f"{path}: the recording has no depth frames")
        steps = np.diff(self._depths.times, prepend=self._depths.times[0]) / 1000
        steps[(steps < 0) | (steps > 3600)] = 1 / self.fps  # the camera changed clocks
        self._times = np.cumsum(steps)

    def time_of(self, index: int) -> float:
        last = len(self._times) - 1
        return float(self._times[min(index, last)]) + max(index - last, 0) / self.fps

    def _frame(self, index: int) -> Frame:
        with sdk_errors(f"{self._failure} at frame {index}"):
            depth, rgb = self._convert.depth(self._depths.get(index)), None
            if self._colours and len(self._colours.times):
                nearest = int(np.abs(self._colours.times - self._depths.times[index]).argmin())
                rgb = self._convert.colour(self._colours.get(nearest), depth)
        return Frame(index, self.time_of(index), rgb, depth)

    def _release(self) -> None:
        for track in filter(None, (self._depths, self._colours)):
            track.close()


class _Player:
    """Plays one stream once, from a time in the file, as fast as it is read."""

    def __init__(self, path: Path, stream: Any, start: float = 0) -> None:
        rs = load_sdk()
        self._pipeline, config = rs.pipeline(), rs.config()
        config.enable_device_from_file(str(path), repeat_playback=False)
        config.enable_stream(stream)
        self._playback = config.resolve(self._pipeline).get_device().as_playback()
        self._playback.set_real_time(False)  # before starting, or frames are lost
        if start > 0:  # also before starting, when it neither blocks nor leaves stale frames
            self._playback.seek(min(timedelta(seconds=start), self._playback.get_duration()))
        self._pipeline.start(config)

    def next(self) -> Any:
        """The next frame, or None at the end."""
        for _ in range(_STALL_MS // _POLL_MS):
            ended = self._playback.current_status() == load_sdk().playback_status.stopped
            arrived, frames = self._pipeline.try_wait_for_frames(_POLL_MS)
            if arrived:
                return frames[0]
            if ended:
                return None
        raise RuntimeError("playback has stalled")

    def close(self) -> None:
        with suppress(RuntimeError):  # it stops by itself at the end
            self._pipeline.stop()
        # Stopping leaves work queued on the SDK's thread, which crashes if the device is dropped first.
        with suppress(RuntimeError):
            self._playback.pause()  # returns when that queue is empty


class _Track:
    """One stream's frames, by index."""

    def __init__(self, path: Path, stream: Any) -> None:
        self._path, self._stream = path, stream
        status = path.stat()
        stamps = _scan(path.absolute(), stream, status.st_mtime_ns, status.st_size)
        self.times = np.array([time for time, _ in stamps])  # milliseconds
        self._indices = {stamp: index for index, stamp in enumerate(stamps)}
        self._player: _Player | None = None
        self._index, self._frame = -1, None

    def get(self, index: int) -> Any:
        if self._player is None or not self._index <= index <= self._index + _SHORT_SKIP:
            self._restart((self.times[index] - self.times[0]) / 1000 - _RUN_UP)
        if not self._advance(index):  # the two clocks disagree by more than the run-up
            self._restart(0)
            if not self._advance(index):
                raise RuntimeError("the frame is missing")
        return self._frame

    def close(self) -> None:
        if self._player:
            self._player.close()
        self._player, self._index, self._frame = None, -1, None

    def _restart(self, start: float) -> None:
        self.close()
        self._player = _Player(self._path, self._stream, start)

    def _advance(self, index: int) -> bool:
        while self._player and self._index < index and (frame := self._player.next()) is not None:
            self._index, self._frame = self._indices.get(_stamp(frame), self._index), frame
        return self._index == index


def _stamp(frame: Any) -> Stamp:
    return frame.get_timestamp(), frame.get_frame_number()


@lru_cache(maxsize=16)
def _scan(path: Path, stream: Any, *version: int) -> tuple[Stamp, ...]:
    """Every frame of a stream, which the SDK can neither count nor seek by. `version` keys the cache."""
    player, stamps = _Player(path, stream), {}
    try:
        while (frame := player.next()) is not None:
            stamps[_stamp(frame)] = True
    finally:
        player.close()
    return tuple(stamps)
