"""No camera can be attached here, so OpenCV's capture is replaced by one that records what it is asked."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import handforest
from handforest.errors import SourceError
from handforest.sources import camera


class Capture:
    def __init__(self):
        self.properties, self.plugged, self.free, self.released = {}, True, True, False

    def isOpened(self):
        return self.free

    def set(self, key, value):
        self.properties[key] = value
        return True

    def get(self, key):
        return self.properties.get(key, -1)

    def read(self):
        return self.plugged, np.full((4, 4, 3), (1, 2, 3), np.uint8)

    def release(self):
        self.released = True


@pytest.fixture
def capture(monkeypatch):
    capture = Capture()
    monkeypatch.setattr(camera, "enumerate_cameras", lambda _: [SimpleNamespace(name="Desk Cam", index=2)])
    monkeypatch.setattr(cv2, "VideoCapture", lambda number, backend: {2: capture}[number])
    return capture


@pytest.mark.parametrize("spec", [2, "2", "desk cam"])
def test_a_camera_opens_by_number_or_name(capture, spec):
    with handforest.open(spec, resolution=(640, 480)) as source:
        assert (source.name, source.resolution, source.fps) == ("Desk Cam", (640, 480), 30)
        assert source.read().rgb[0, 0].tolist() == [3, 2, 1]
    assert capture.released


def test_the_exposure_lock_is_undone_on_closing(capture):
    with handforest.open(2) as source:
        source.lock_exposure(True)
        source.read()
        assert source.exposure_locked and capture.properties[cv2.CAP_PROP_AUTO_WB] == 0
    assert capture.properties[cv2.CAP_PROP_AUTO_WB] == 1


def test_a_missing_unplugged_or_busy_camera_is_named(capture):
    with pytest.raises(SourceError, match="no camera 0"):
        handforest.open(0)
    with pytest.raises(SourceError, match="desk: no such file, folder or camera"):
        handforest.open("desk")
    capture.plugged = False
    with pytest.raises(SourceError, match=r"Desk Cam: .*unplugged"):
        handforest.open(2).read()
    capture.free = False
    with pytest.raises(SourceError, match=r"Desk Cam: .*busy"):
        handforest.open(2)
