import pytest

from handforest.exporting import Recorder
from media import number_of, numbered, read_video


def test_times_are_kept_through_a_loop_and_a_change_of_size(tmp_path):
    frames = numbered(3) + numbered(5, (128, 96))[3:]
    with Recorder(tmp_path / "live.mp4", fps=25) as recorder:
        for rgb, time in zip(frames, [100, 100.1, 100.5, 0, 0.2], strict=True):
            recorder.add(rgb, time)
        assert not recorder.path.exists()
    times, recorded = read_video(recorder.path)
    assert times == pytest.approx([0, 0.1, 0.5, 0.54, 0.74])
    assert [(number_of(rgb), rgb.shape) for rgb in recorded] == [(index, (48, 64, 3)) for index in range(5)]


def test_nothing_added_leaves_no_file(tmp_path):
    Recorder(tmp_path / "live.mp4").close()
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_cannot_be_written_is_an_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="file"), Recorder(tmp_path / "file" / "live.mp4") as recorder:
        recorder.add(numbered(1)[0], 0)
