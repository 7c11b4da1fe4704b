import subprocess
import sys
import time

import numpy as np
import pytest

pytest.importorskip("pyrealsense2", exc_type=ImportError)

import handforest
from handforest.errors import InputError, SourceError
from handforest.sources import realsense
from handforest.sources.newest import Newest
from software_realsense import FOCAL, SoftwareCamera


@pytest.fixture
def plug():
    cameras = []

    def plug(*args, **options):
        cameras.append(SoftwareCamera(*args, **options))
        cameras[-1].plug_in(realsense.context())
        return cameras[-1]

    yield plug
    for camera in cameras:
        camera.unplug()
    realsense.context.cache_clear()


def test_a_camera_is_chosen_by_serial_and_gives_depth_and_colour(plug):
    plug("111", unit=0.001)
    plug("222", unit=0.000125)
    assert {"realsense:111", "realsense:222"} <= {device.spec for device in realsense.list_realsense()}
    with handforest.open("realsense:222") as source:
        frames = [source.read() for _ in range(40)]  # more than the SDK lets anyone hold
    assert (source.kind, source.live, source.length) == ("depth", True, None)
    assert (frames[-1].depth.metres_per_unit, frames[-1].depth.fx) == (0.000125, FOCAL)
    assert np.all(np.diff([int(frame.depth.array[0, 0]) for frame in frames]) > 0)
    assert frames[-1].rgb[60, 80, 1:].tolist() == [100, 200]


def test_a_camera_without_colour_gives_depth(plug):
    plug(colour=False)
    with handforest.open("realsense:1234") as source:
        frame = source.read()
    assert frame.rgb is None and frame.depth.array.shape == (120, 160)


def test_an_unknown_serial_names_those_that_are_there(plug):
    plug("111")
    with pytest.raises(SourceError, match=r"serial number 999; found .*111"):
        handforest.open("realsense:999")


def test_reading_carries_on_after_unplugging_and_the_recording_is_kept(plug, tmp_path):
    camera = plug()
    with handforest.open("realsense:1234") as source:
        source.start_recording(tmp_path / "take.db3")
        last = [source.read() for _ in range(5)][-1]
        camera.unplug()
        with pytest.raises(SourceError, match="unplugged"):
            list(source)
        assert source.recording is None
        with pytest.raises(SourceError, match="no RealSense"):
            source.read()
        plug()
        assert source.read().index > last.index
    with handforest.open(tmp_path / "take.db3") as recording:
        assert recording.length >= 5


def test_recording_starts_and_stops_from_another_thread(plug, tmp_path):
    plug()
    path = tmp_path / "new folder" / "take.db3"
    with Newest(handforest.open("realsense:1234")) as newest:
        with pytest.raises(InputError, match=r"\.db3"):
            newest.source.start_recording(tmp_path / "take.mp4")
        newest.source.start_recording(path)
        seen = {int(newest.read().depth.array[0, 0]) for _ in range(12)}
        newest.source.stop_recording()
        assert newest.read() is not None
    assert list(path.parent.iterdir()) == [path]
    with handforest.open(path) as recording:
        frames = list(recording)
    assert len(seen & {int(frame.depth.array[0, 0]) for frame in frames}) >= 10
    assert frames[0].depth.metres_per_unit == 0.00025 and frames[0].rgb is not None
    while not newest.source._released:  # its thread lets go of the camera after the read that is under way
        time.sleep(0.01)


def test_with_no_camera_the_error_says_so():
    if realsense.list_realsense():
        pytest.skip("a camera is plugged in")
    with pytest.raises(SourceError, match="no RealSense camera is plugged in"):
        handforest.open("realsense")


def test_without_the_sdk_nothing_is_listed_and_the_error_names_it():
    script = (
        "import sys; sys.modules['pyrealsense2'] = None\n"
        "import handforest; from handforest.sources.realsense import list_realsense\n"
        "print(list_realsense()); handforest.open('realsense')"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "[]\n"
    assert "SourceError: RealSense needs the package pyrealsense2" in run.stderr
