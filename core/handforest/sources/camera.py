"""Webcams, through OpenCV."""

import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras

from handforest.data.frames import Frame
from handforest.errors import SourceError
from handforest.sources.address import looks_like_address, name_of
from handforest.sources.base import DEFAULT_FPS, Source

DEFAULT_RESOLUTION = (1280, 720)
_BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
_MANUAL, _AUTOMATIC = (1, 3) if _BACKEND == cv2.CAP_V4L2 else (0, 1)  # values of CAP_PROP_AUTO_EXPOSURE
_PATIENCE = 3.0  # seconds without a frame after which the camera counts as lost
# macOS refuses the camera at once while it asks the user, so opening is tried once a second.
_N_TRIES = 20 if sys.platform == "darwin" else 1


class CameraInfo(NamedTuple):
    name: str
    number: int  # what `handforest.open` takes
    usb: tuple[int, int] = (0, 0)  # its vendor's and its product's id, if it has them

    @property
    def is_realsense(self) -> bool:
        """Each sensor of a RealSense also shows as a webcam."""
        return "realsense" in self.name.casefold()


def list_cameras() -> list[CameraInfo]:
    cameras = (
        CameraInfo(each.name, each.index, (each.vid or 0, each.pid or 0))
        for each in enumerate_cameras(_BACKEND)
    )
    return sorted(cameras, key=lambda camera: camera.number)


def find_camera(which: str) -> CameraInfo:
    """The camera with this number, name or Linux device file."""
    text = which.casefold().removeprefix("/dev/video")
    for camera in list_cameras():
        if text in (str(camera.number), camera.name.casefold()):
            return camera
    if text.isdecimal():
        raise SourceError(f"there is no camera {text}; `handforest devices` lists the cameras")
    hint = "; a stream's address starts with rtsp:// or http://" if looks_like_address(which) else ""
    raise SourceError(f"{name_of(which)}: no such file, folder or camera{hint}")


def _open_capture(camera: CameraInfo) -> cv2.VideoCapture:
    for attempt in range(_N_TRIES):
        time.sleep(min(attempt, 1))
        capture = cv2.VideoCapture(camera.number, _BACKEND)
        if capture.isOpened():
            return capture
    if camera.is_realsense:
        raise SourceError(f"{camera.name}: this sensor does not open as a webcam; open `realsense`")
    raise SourceError(f"{camera.name}: the camera is busy, or this program may not use it")


class Camera(Source):
    live = True

    def __init__(self, which: str, resolution: tuple[int, int] | None = None) -> None:
        camera = find_camera(which)
        super().__init__(camera.name)
        self._capture = capture = _open_capture(camera)
        width, height = resolution or DEFAULT_RESOLUTION
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # USB 2 cannot carry raw 720p at 30
        # The camera picks the nearest size that it has.
        self.resolution = (
            int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)),
            int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)),
        )
        self.fps = max(capture.get(cv2.CAP_PROP_FPS), 0) or DEFAULT_FPS
        self.exposure_locked = False  # stays false on a camera that has no such control
        self._wants_lock = False
        self._refused: Callable[[], object] = lambda: None
        self._index = -1
        self._started = time.monotonic()

    def lock_exposure(self, locked: bool, refused: Callable[[], object] = lambda: None) -> None:
        """Hold exposure and white balance from the next frame on, or free them. Any thread may call this.

        `refused` is called, on the thread that reads, if the camera or its driver has no such control.
        """
        self._refused, self._wants_lock = refused, locked

    def _read(self) -> Frame:
        if self._wants_lock != self.exposure_locked:
            self._set_lock(not self.exposure_locked)
        bgr = self._next_picture()
        self._index += 1
        return Frame(self._index, time.monotonic() - self._started, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))

    def _next_picture(self) -> np.ndarray:
        """Not `read()`: when DirectShow has waited a second in vain, that hands out an unfilled picture."""
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline and self._capture.grab():
            found, bgr = self._capture.retrieve()
            if found:
                return bgr
        raise SourceError(f"{self.name}: the camera sends no frames; it is busy or was unplugged")

    def _set_lock(self, locked: bool) -> None:
        if not self._capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL if locked else _AUTOMATIC) and locked:
            self._wants_lock = False
            self._refused()
            return
        self._capture.set(cv2.CAP_PROP_AUTO_WB, int(not locked))
        self.exposure_locked = locked

    def _release(self) -> None:
        if self.exposure_locked:  # the camera would keep the lock for the next program
            self._set_lock(False)
        self._capture.release()
