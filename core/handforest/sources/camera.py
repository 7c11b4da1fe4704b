"""Webcams, through OpenCV."""

import sys
import time
from typing import NamedTuple

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from handforest.data.frames import Frame
from handforest.errors import SourceError
from handforest.sources.base import DEFAULT_FPS, Source

DEFAULT_RESOLUTION = (1280, 720)
_BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
_MANUAL, _AUTOMATIC = (1, 3) if _BACKEND == cv2.CAP_V4L2 else (0, 1)  # values of CAP_PROP_AUTO_EXPOSURE


class CameraInfo(NamedTuple):
    name: str
    number: int  # what `handforest.open` takes


def list_cameras() -> list[CameraInfo]:
    cameras = (CameraInfo(camera.name, camera.index) for camera in enumerate_cameras(_BACKEND))
    return sorted(cameras, key=lambda camera: camera.number)


def find_camera(which: str) -> CameraInfo:
    """The camera with this number, name or Linux device file."""
    text = which.casefold().removeprefix("/dev/video")
    for camera in list_cameras():
        if text in (str(camera.number), camera.name.casefold()):
            return camera
    if text.isdecimal():
        raise SourceError(f"there is no camera {text}; `handforest devices` lists the cameras")
    raise SourceError(f"{which}: no such file, folder or camera")


class Camera(Source):
    live = True

    def __init__(self, which: str, resolution: tuple[int, int] | None = None) -> None:
        camera = find_camera(which)
        super().__init__(camera.name)
        self._capture = capture = cv2.VideoCapture(camera.number, _BACKEND)
        if not capture.isOpened():
            raise SourceError(f"{self.name}: the camera is busy, or this program may not use it")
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
        self._wants_lock = self._asked_lock = False
        self._index = -1
        self._started = time.monotonic()

    def lock_exposure(self, locked: bool) -> None:
        """Hold exposure and white balance from the next frame on, or free them. Any thread may call this."""
        self._wants_lock = locked

    def _read(self) -> Frame:
        if self._wants_lock != self._asked_lock:
            self._set_lock(self._wants_lock)
        found, bgr = self._capture.read()
        if not found:
            raise SourceError(f"{self.name}: the camera sends no frames; it is busy or was unplugged")
        self._index += 1
        return Frame(self._index, time.monotonic() - self._started, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))

    def _set_lock(self, locked: bool) -> None:
        self._asked_lock = locked
        accepted = self._capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL if locked else _AUTOMATIC)
        self._capture.set(cv2.CAP_PROP_AUTO_WB, int(not locked))
        self.exposure_locked = locked and accepted

    def _release(self) -> None:
        if self._asked_lock:  # the camera would keep the lock for the next program
            self._set_lock(False)
        self._capture.release()
