"""A live RealSense camera."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from handforest.data.frames import Frame
from handforest.errors import InputError, SourceError
from handforest.sources.base import Source
from handforest.sources.camera import list_cameras
from handforest.sources.realsense_sdk import Converter, is_colour, load_sdk, sdk_errors

_PATIENCE = 2.0  # seconds without a frame after which the camera counts as lost
_FIRST_PATIENCE = 5.0  # a camera takes longer over its first frame
_MODES = ((640, 480, 30), (0, 0, 0))  # width, height and rate, best first; 0 leaves it to the camera
_RETIRED = {(0x8086, 0x0AA5): "SR300", (0x8086, 0x0B48): "SR305", (0x8086, 0x0B64): "L515"}  # by USB ids


class RealSenseDevice(NamedTuple):
    name: str
    serial: str

    @property
    def spec(self) -> str:
        """What `handforest.open` takes."""
        return f"realsense:{self.serial}"


@cache
def context() -> Any:
    """The SDK's view of the machine's devices. It follows them as they are plugged in and out."""
    with sdk_errors("RealSense"):
        return load_sdk().context()


def list_realsense() -> list[RealSenseDevice]:
    """The cameras that are plugged in; none if the SDK does not load."""
    with suppress(SourceError):
        return _devices()
    return []


def _devices() -> list[RealSenseDevice]:
    fields = load_sdk().camera_info.name, load_sdk().camera_info.serial_number
    with sdk_errors("RealSense"):
        devices = [device for device in context().query_devices() if all(map(device.supports, fields))]
        return [RealSenseDevice(*map(device.get_info, fields)) for device in devices]


class RealSenseCamera(Source):
    """Depth, with colour aligned to it if the camera has any.

    While the camera is unplugged, `read` raises `SourceError`. Once it is back, `read` carries on.
    """

    kind = "depth"
    live = True

    def __init__(self, serial: str | None = None) -> None:
        self.device = _find(serial)
        super().__init__(f"{self.device.name} {self.device.serial}")
        self.recording: Path | None = None  # the file being recorded
        self._pipeline: Any = None
        self._lock, self._turnstile = threading.Lock(), threading.Lock()
        self._index, self._patience = -1, _FIRST_PATIENCE
        self._number = -1  # the camera's own, of the last depth frame
        self._started = time.monotonic()
        self._start()

    def start_recording(self, path: str | Path) -> None:
        """Record depth and colour to a `.db3` file until `stop_recording`, closing or unplugging."""
        path = Path(path)
        if path.suffix != ".db3":
            raise InputError(f"{path}: the name of a RealSense recording must end in .db3")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SourceError(f"{path.parent}: {error.strerror}") from None
        with self._exclusive():
            if self._closed:
                raise SourceError(f"{self.name}: the camera is closed")
            self._stop()
            self._start(path)

    def stop_recording(self) -> None:
        with self._exclusive():
            if self.recording:
                self._stop()

    def _read(self) -> Frame | None:
        with self._exclusive():
            if self._pipeline is None:
                self._start()
            try:
                frames = self._wait()
            except SourceError:
                self._stop()
                raise
            self._patience = _PATIENCE
            self._index += 1
            depth, colour = self._convert.depth(frames.get_depth_frame()), frames.get_color_frame()
            rgb = self._convert.colour(colour, depth) if colour else None
            return Frame(self._index, time.monotonic() - self._started, rgb, depth)

    def _wait(self) -> Any:
        """The next frameset with new depth. The SDK repeats the last depth when colour arrives alone."""
        deadline = time.monotonic() + self._patience
        with sdk_errors(self.name):
            while (left := deadline - time.monotonic()) > 0:
                arrived, frames = self._pipeline.try_wait_for_frames(int(1000 * left) + 1)
                if arrived and (number := frames.get_depth_frame().get_frame_number()) != self._number:
                    self._number = number
                    return frames
        raise SourceError(f"{self.name}: no frame for {self._patience:g} s; is it unplugged?")

    def _release(self) -> None:
        with self._exclusive():
            self._stop()

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        """Hold the pipeline. The turnstile stops a busy reader from starving other threads."""
        with self._turnstile:
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def _start(self, recording: Path | None = None) -> None:
        rs = load_sdk()
        _find(self.device.serial)
        with sdk_errors(self.name):
            pipeline = rs.pipeline(context())
            # Starting a pipeline that cannot resolve would hold the GIL for 15 seconds.
            config = next((config for config in self._configs() if config.can_resolve(pipeline)), None)
            if config is None:
                raise SourceError(f"{self.name}: it offers no depth stream")
            profile = config.resolve(pipeline)
            depth = profile.get_stream(rs.stream.depth)
            colour = next(filter(is_colour, profile.get_streams()), None)
            self._convert = Converter(profile.get_device(), depth, colour)
            self.has_both = colour is not None
            if recording:  # under a name of its own, so that an older file lasts until this one is whole
                self._unfinished = recording.with_suffix(f".unfinished-{time.time_ns():x}.db3")
                config.enable_record_to_file(str(self._unfinished))
            pipeline.start(config)
        self.fps, self._patience, self._number = float(depth.fps()), _FIRST_PATIENCE, -1
        self._pipeline, self.recording = pipeline, recording

    def _configs(self) -> Iterator[Any]:
        rs = load_sdk()
        streams = [(rs.stream.depth, rs.format.z16), (rs.stream.color, rs.format.rgb8)]
        for wanted in (streams, streams[:1]):
            for width, height, fps in _MODES:
                config = rs.config()
                config.enable_device(self.device.serial)
                for stream, pixels in wanted:
                    config.enable_stream(stream, -1, width, height, pixels, fps)
                yield config

    def _stop(self) -> None:
        if self._pipeline is not None:
            with suppress(RuntimeError):  # an unplugged camera has stopped already
                self._pipeline.stop()
            self._pipeline = None  # dropping it is what closes a recording
        recording, self.recording = self.recording, None
        if recording:
            try:
                self._unfinished.replace(recording)
            except OSError as error:
                raise SourceError(
                    f"{recording}: {error.strerror}; it is kept as {self._unfinished}"
                ) from None


def _find(serial: str | None) -> RealSenseDevice:
    devices = _devices()
    for device in devices:
        if serial in (None, device.serial):
            return device
    if not devices:
        raise SourceError(_why_none())
    raise SourceError(
        f"no RealSense has the serial number {serial}; found {', '.join(d.serial for d in devices)}"
    )


def _why_none() -> str:
    """The system may see a camera that the SDK does not."""
    sensors = [each for each in list_cameras() if each.is_realsense]
    if not sensors:
        return "no RealSense camera is plugged in"
    numbers = ", ".join(str(sensor.number) for sensor in sensors)
    if model := _RETIRED.get(sensors[0].usb):
        cause = f"a RealSense {model} is plugged in, but the RealSense SDK dropped that model in release 2.55"
    else:
        cause = "a RealSense is plugged in, but the SDK cannot use it; check its cable and your access to it"
    return f"{cause}. For colour alone, try it as a webcam: {numbers}"
