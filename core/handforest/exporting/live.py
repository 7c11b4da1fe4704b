"""Live results for other programs. Each outlet has a thread, and drops what a slow reader missed."""

import json
import os
import stat
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import av
import cv2
import numpy as np

from handforest import views
from handforest.errors import HandforestError, InputError
from handforest.exporting.encoding import TIME_BASE, fit, nominal_rate, ticks, video_frame
from handforest.exporting.formats.tables import describe
from handforest.frames import Frame
from handforest.views import Style

if TYPE_CHECKING:
    from handforest.segmentation import Segmentation

Picture = Literal["matte", "cutout", "overlay"]
STALE_SECONDS = 0.1  # a result that waited longer is dropped, unless it is the newest
CLOSE_SECONDS = 2.0


class ReaderGone(HandforestError):
    """The program at the other end has closed it."""


class Outlet(ABC):
    def __init__(self) -> None:
        self._waiting: deque[tuple[float, Frame, Segmentation]] = deque()
        self._changed = threading.Condition()
        self._closing = False
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="outlet", daemon=True)
        self._thread.start()

    def send(self, frame: Frame, result: "Segmentation") -> None:
        """Never waits. Raises whatever stopped the outlet, such as `ReaderGone`."""
        if self._error:
            raise self._error
        with self._changed:
            self._waiting.append((time.monotonic(), frame, result))
            self._drop_stale()
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(CLOSE_SECONDS)  # a reader that has stopped reading must not hold up the end
        if self._error and not isinstance(self._error, ReaderGone):
            raise self._error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abstractmethod
    def _write(self, frame: Frame, result: "Segmentation") -> None: ...

    def _is_ready(self) -> bool:
        """Whether the reader has taken all that was written."""
        return True

    def _finish(self) -> None:  # noqa: B027
        """Let go of the other end."""

    def _run(self) -> None:
        try:
            try:
                while item := self._next():
                    self._write(*item)
            finally:
                self._finish()
        except BrokenPipeError:
            self._error = ReaderGone("the reader has closed the pipe")
        except Exception as error:  # raised again on the sender's thread
            self._error = error

    def _next(self) -> "tuple[Frame, Segmentation] | None":
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closing)
            while not (self._closing or self._is_ready()):
                self._changed.wait(0.002)
            self._drop_stale()
            return self._waiting.popleft()[1:] if self._waiting else None

    def _drop_stale(self) -> None:
        while len(self._waiting) > 1 and time.monotonic() - self._waiting[0][0] > STALE_SECONDS:
            self._waiting.popleft()


class Pipe:
    """An unbuffered file descriptor that can tell whether its reader has caught up."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._is_fifo = stat.S_ISFIFO(os.fstat(descriptor).st_mode)

    def write(self, data: bytes) -> int:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(self.descriptor, rest) :]
        return len(data)

    def is_drained(self) -> bool:
        """The system would buffer minutes of small writes, so nothing more is written until this is true."""
        if sys.platform == "win32" or not self._is_fifo:
            return True
        import fcntl
        import select
        import termios

        poll = select.poll()
        poll.register(self.descriptor, select.POLLERR)
        if poll.poll(0):  # no reader is left, as the next write will find
            return True
        return not any(fcntl.ioctl(self.descriptor, termios.FIONREAD, bytes(4)))


class JsonLines(Outlet):
    """One line of JSON for each frame, to a file descriptor."""

    def __init__(self, descriptor: int) -> None:
        self._pipe = Pipe(descriptor)
        super().__init__()

    def _is_ready(self) -> bool:
        return self._pipe.is_drained()

    def _write(self, frame: Frame, result: "Segmentation") -> None:
        height, width = result.shape
        hands = [describe(hand) for hand in result.hands]
        line = {
            "frame": frame.index,
            "time": round(frame.time, 6),
            "width": width,
            "height": height,
            "hands": hands,
        }
        self._pipe.write(json.dumps(line).encode() + b"\n")


class _PictureOutlet(Outlet):
    """Sends pictures, all of the first one's size. `style` may be replaced at any time."""

    def __init__(self, picture: Picture, style: Style, fps: float) -> None:
        self.picture, self.style, self._fps = picture, style, fps
        self._size: tuple[int, int] | None = None
        super().__init__()

    def _draw(self, frame: Frame, result: "Segmentation", alpha: bool) -> np.ndarray:
        if self.picture == "matte":
            pixels = views.matte(result)
        elif self.picture == "overlay":
            pixels = views.render(frame, result, self.style)
        elif alpha:
            pixels = views.cutout(frame, result, self.style)
        else:
            pixels = views.render(frame, result, self.style.model_copy(update={"view": "cutout"}))
        self._size = self._size or (pixels.shape[1], pixels.shape[0])
        return fit(pixels, self._size)


class VideoPipe(_PictureOutlet):
    """Raw video in NUT, which tells ffmpeg its size and times, to a file descriptor or a named pipe."""

    def __init__(self, target: int | Path, picture: Picture, style: Style, fps: float) -> None:
        if isinstance(target, Path) and sys.platform != "win32" and not target.is_fifo():
            raise InputError(f"{target}: not a named pipe; make one with mkfifo")
        self._target = target
        self._pipe: Pipe | None = None
        self._stream: Any = None
        self._pts = -1
        super().__init__(picture, style, fps)

    def _is_ready(self) -> bool:
        return self._pipe is None or self._pipe.is_drained()

    def _write(self, frame: Frame, result: "Segmentation") -> None:
        if self._pipe is None and isinstance(self._target, Path):
            self._pipe = Pipe(os.open(self._target, os.O_WRONLY | getattr(os, "O_BINARY", 0)))
            return  # opening waited for a reader, so this frame may be old
        image = video_frame(self._draw(frame, result, alpha=True))
        if self._stream is None:
            self._pipe = self._pipe or Pipe(int(str(self._target)))
            output = av.open(
                self._pipe, "w", "nut", container_options={"flush_packets": "1", "write_index": "0"}
            )
            self._stream = output.add_stream("rawvideo", nominal_rate(self._fps), time_base=TIME_BASE)
            self._stream.width, self._stream.height, self._stream.pix_fmt = (
                image.width,
                image.height,
                image.format.name,
            )
        self._pts = max(ticks(frame.time), self._pts + 1)
        image.pts, image.time_base = self._pts, TIME_BASE
        self._stream.container.mux(self._stream.encode(image))

    def _finish(self) -> None:
        try:
            if self._stream:
                self._stream.container.close()
        finally:
            if self._pipe and isinstance(self._target, Path):
                os.close(self._pipe.descriptor)


class VirtualCamera(_PictureOutlet):
    """A camera that other programs can choose. It has no alpha, so a cut-out gets the style's backdrop."""

    def __init__(self, picture: Picture, style: Style, fps: float) -> None:
        try:
            import pyvirtualcam
        except ImportError:
            raise InputError(
                "a virtual camera needs pyvirtualcam: pip install 'handforest[virtualcam]'"
            ) from None
        self._library = pyvirtualcam
        self._camera: Any = None
        super().__init__(picture, style, fps)

    def _write(self, frame: Frame, result: "Segmentation") -> None:
        pixels = self._draw(frame, result, alpha=False)
        if self._camera is None:
            try:
                self._camera = self._library.Camera(pixels.shape[1], pixels.shape[0], self._fps)
            except RuntimeError as error:
                driver = "v4l2loopback" if sys.platform == "linux" else "OBS Studio"
                cause = " ".join(str(error).split())
                raise InputError(
                    f"there is no virtual camera to send to; it needs {driver} ({cause})"
                ) from None
        self._camera.send(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels)

    def _finish(self) -> None:
        if self._camera is not None:
            self._camera.close()
