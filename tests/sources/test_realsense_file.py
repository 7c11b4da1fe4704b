import numpy as np
import pytest

rs = pytest.importorskip("pyrealsense2", exc_type=ImportError)

import handforest  # noqa: E402
from handforest.errors import SourceError  # noqa: E402
from software_realsense import SoftwareCamera  # noqa: E402

SENT = [n for n in range(70) if n not in (20, 21, 22)]  # the frames that have depth


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("realsense") / "take.db3"
    return SoftwareCamera().record(path, 70, no_depth=(20, 21, 22), no_colour=(0, 1, 40))


def number(frame):
    return int(frame.depth.array[0, 0]) - 1000


def test_every_depth_frame_plays_once_with_its_time_and_the_nearest_colour(recording):
    with handforest.open(recording) as source:
        frames = list(source)
        assert source.read() is None
    assert source.length == len(SENT) and [number(frame) for frame in frames] == SENT
    assert [frame.time for frame in frames] == pytest.approx(np.array(SENT) / 30, abs=1e-3)
    assert frames[0].depth.metres_per_unit == 0.00025
    reds = {number(frame): frame.rgb[60, 80, 0] for frame in frames}
    assert reds.pop(0) == reds.pop(1) == 2 and reds.pop(40) in (39, 41)
    assert all(n == red for n, red in reds.items())


def test_seeking_is_exact_in_both_directions_and_after_the_end(recording):
    with handforest.open(recording) as source:
        for index in (50, 3, 66, 0, 20, 19, 19, 64, 33):
            source.seek(index)
            frame = source.read()
            assert (frame.index, number(frame)) == (index, SENT[index])
        source.seek(1000)
        assert source.read() is None
        source.seek(60)
        assert [number(frame) for frame in source] == SENT[60:]


@pytest.mark.parametrize("name", ["broken.bag", "broken.db3"])
@pytest.mark.parametrize("content", [b"", b"not a recording" * 100])
def test_a_damaged_file_is_named_in_one_line(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=f"{name}: not a readable RealSense recording") as caught:
        handforest.open(tmp_path / name)
    assert "\n" not in str(caught.value)


def test_a_recording_that_was_cut_short_is_refused(recording, tmp_path):
    (tmp_path / "cut.db3").write_bytes(recording.read_bytes()[: recording.stat().st_size * 2 // 3])
    with pytest.raises(SourceError, match=r"cut\.db3"), handforest.open(tmp_path / "cut.db3") as source:
        list(source)


def test_a_real_d435_recording_is_aligned_as_the_sdk_aligns_it(data):
    path = data / "realsense" / "d435-one-frame.bag"
    with handforest.open(path) as source:
        frames = list(source)
    assert len(frames) == source.length == 2

    pipeline, config = rs.pipeline(), rs.config()
    # The SDK's pairing now and then drops a pair, and this file has few to spare.
    config.enable_device_from_file(str(path), repeat_playback=True)
    playback = config.resolve(pipeline).get_device().as_playback()
    playback.set_real_time(False)
    pipeline.start(config)
    aligned = rs.align(rs.stream.depth).process(pipeline.wait_for_frames())
    depth, rgb = (
        np.array(aligned.get_depth_frame().get_data()),
        np.array(aligned.get_color_frame().get_data()),
    )
    pipeline.stop()
    playback.pause()  # returns when the SDK's thread has finished with the device

    frame = next(frame for frame in frames if np.array_equal(frame.depth.array, depth))
    seen = rgb.any(axis=2)
    assert frame.depth.metres_per_unit == 0.001 and seen.mean() > 0.2
    assert np.abs(frame.rgb.astype(int) - rgb)[seen].mean() < 4
