"""No camera can be attached here, so OpenCV's capture is replaced by one that records what it is asked."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import handforest
from handforest.errors import SourceError
from handforest.sources import camera, devices, realsense


class Capture:
    def __init__(self):
        self.properties, self.plugged, self.free, self.released = {}, True, True, False
        self.n_late, self.refuses = 0, ()

    def isOpened(self):
        return self.free

    def set(self, key, value):
        self.properties[key] = value
        return key not in self.refuses

    def get(self, key):
        return self.properties.get(key, -1)

    def grab(self):
        return self.plugged

    def retrieve(self):
        self.n_late -= 1
        return self.n_late < 0, np.full((4, 4, 3), (1, 2, 3), np.uint8)

    def release(self):
        self.released = True


def plug(monkeypatch, *names, usb=(None, None)):
    listed = [SimpleNamespace(name=name, index=2 + n, vid=usb[0], pid=usb[1]) for n, name in enumerate(names)]
    monkeypatch.setattr(camera, "enumerate_cameras", lambda _: listed)


@pytest.fixture
def capture(monkeypatch):
    capture = Capture()
    plug(monkeypatch, "Desk Cam")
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


def test_a_late_frame_is_waited_for_and_a_stall_is_an_error(capture, monkeypatch):
    source, capture.n_late = handforest.open(2), 2
    assert source.read().index == 0 and capture.n_late == -1
    capture.n_late = float("inf")
    monkeypatch.setattr(camera, "_PATIENCE", 0.01)
    with pytest.raises(SourceError, match="sends no frames"):
        source.read()


def test_a_refused_exposure_lock_is_off_and_leaves_white_balance_alone(capture):
    capture.refuses, refusals = [cv2.CAP_PROP_AUTO_EXPOSURE], []
    with handforest.open(2) as source:
        source.lock_exposure(True, lambda: refusals.append(source.exposure_locked))
        source.read(), source.read()
    assert refusals == [False] and cv2.CAP_PROP_AUTO_WB not in capture.properties


def test_opening_waits_while_macos_asks_for_permission(capture, monkeypatch):
    capture.free = False
    monkeypatch.setattr(camera, "_N_TRIES", 3)
    monkeypatch.setattr(camera.time, "sleep", lambda seconds: setattr(capture, "free", seconds > 0))
    assert handforest.open(2).read().index == 0


SENSOR = "Intel(R) RealSense(TM) Depth Ca"  # Linux cuts the name short


def test_a_realsense_is_listed_once_and_opens_as_itself(monkeypatch):
    monkeypatch.setattr(realsense, "list_realsense", lambda: [realsense.RealSenseDevice("D435", "7")])
    plug(monkeypatch, SENSOR, SENSOR, SENSOR)
    assert devices.list_devices() == [("D435 (7)", "realsense:7")] and devices.first_device() == "realsense:7"
    plug(monkeypatch, SENSOR, "Desk Cam")
    assert [device.spec for device in devices.list_devices()] == [3, "realsense:7"]
    assert devices.first_device() == 3


def test_without_the_sdk_a_realsense_gives_its_colour(monkeypatch):
    monkeypatch.setattr(realsense, "list_realsense", list)
    plug(monkeypatch, "Intel(R) RealSense(TM) 435 Depth", "Intel(R) RealSense(TM) 435 RGB")
    assert [device.spec for device in devices.list_devices()] == [3]


@pytest.mark.parametrize(("product", "cause"), [(0x0B48, "SR305 .* dropped"), (0x0B64, "L515"), (1, "cable")])
def test_a_realsense_that_the_sdk_does_not_list_is_named(monkeypatch, product, cause):
    monkeypatch.setattr(realsense, "_devices", list)
    plug(monkeypatch, SENSOR, SENSOR, usb=(0x8086, product))
    with pytest.raises(SourceError, match=f"{cause}.* 2, 3$"):
        handforest.open(devices.first_device())
