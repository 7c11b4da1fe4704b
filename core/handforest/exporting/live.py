"""Live results for other programs: JSON lines, raw video for ffmpeg, and a virtual camera."""

import io
import json
import os
import sys
from pathlib import Path
from typing import Any, Literal

import av
import cv2
import numpy as np

from handforest import views
from handforest.data.frames import Frame
from handforest.errors import InputError
from handforest.exporting.encoding import TIME_BASE, fit, nominal_rate, ticks, video_frame
from handforest.exporting.formats.hand_notes import hand_json
from handforest.exporting.outlet import Outlet, Pipe
from handforest.results.segmentation import Segmentation
from handforest.views import Style

Picture = Literal["matte", "cutout", "overlay"]


class JsonLines(Outlet):
    """One line of JSON for each frame, to a file descriptor."""

    def __init__(self, descriptor: int) -> None:
        self._pipe = Pipe(descriptor)
        super().__init__()

    def _is_ready(self) -> bool:
        return self._pipe.is_drained()

    def _write(self, frame: Frame, result: Segmentation) -> None:
        height, width = result.shape
        hands = [hand_json(hand) for hand in result.hands]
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

    def __init__(self, picture: Picture, style: Style) -> None:
        self.picture, self.style = picture, style
        self._size: tuple[int, int] | None = None
        super().__init__()

    def _draw(self, frame: Frame, result: Segmentation, alpha: bool) -> np.ndarray:
        if self.picture == "matte":
            pixels = result.alpha
        elif self.picture == "overlay":
            pixels = views.render(frame, result, self.style)
        elif alpha:
            pixels = views.cutout(frame, result, self.style)
        else:
            pixels = views.render(frame, result, self.style.model_copy(update={"view": "cutout"}))
        self._size = self._size or (pixels.shape[1], pixels.shape[0])
        return fit(pixels, self._size)


class VideoPipe(_PictureOutlet):
    """Raw video that ffmpeg reads, to a file descriptor or a named pipe."""

    def __init__(self, target: int | Path, picture: Picture, style: Style, fps: float) -> None:
        if isinstance(target, Path) and sys.platform != "win32" and not target.is_fifo():
            raise InputError(f"{target}: not a named pipe; make one with mkfifo")
        self._target = target
        self._pipe = Pipe(target) if isinstance(target, int) else None
        self._nut = _Nut(fps)
        super().__init__(picture, style)

    def _is_ready(self) -> bool:
        return self._pipe is None or self._pipe.is_drained()

    def _write(self, frame: Frame, result: Segmentation) -> None:
        if self._pipe is None:  # opening waits for a reader, by when this frame is old
            self._pipe = Pipe(os.open(str(self._target), os.O_WRONLY | getattr(os, "O_BINARY", 0)))
        else:
            self._pipe.write(self._nut.pack(self._draw(frame, result, alpha=True), frame.time))

    def _finish(self) -> None:
        if self._pipe and isinstance(self._target, Path):
            os.close(self._pipe.descriptor)


class _Nut:
    """Packs raw pictures in FFmpeg's NUT format, which tells the reader their size, layout and times."""

    def __init__(self, fps: float) -> None:
        self._packed = io.BytesIO()
        options = {"flush_packets": "1", "write_index": "0"}
        self._container = av.open(self._packed, "w", "nut", container_options=options)
        self._stream = self._container.add_stream("rawvideo", nominal_rate(fps), time_base=TIME_BASE)
        self._pts = -1

    def pack(self, pixels: np.ndarray, time: float) -> bytes:
        image = video_frame(pixels)
        if self._pts < 0:
            self._stream.width, self._stream.height = image.width, image.height
            self._stream.pix_fmt = image.format.name
        self._pts = max(ticks(time), self._pts + 1)
        image.pts, image.time_base = self._pts, TIME_BASE
        self._packed.seek(0)
        self._packed.truncate()
        self._container.mux(self._stream.encode(image))
        return self._packed.getvalue()


class VirtualCamera(_PictureOutlet):
    """A camera that other programs can choose. It has no alpha, so a cut-out gets the style's background."""

    def __init__(self, picture: Picture, style: Style, fps: float) -> None:
        try:
            import pyvirtualcam
        except ImportError:
            raise InputError(
                "a virtual camera needs pyvirtualcam: install the extra with pip install '.[virtualcam]'"
            ) from None
        self._library, self._fps = pyvirtualcam, fps
        self._camera: Any = None
        super().__init__(picture, style)

    def _write(self, frame: Frame, result: Segmentation) -> None:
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
