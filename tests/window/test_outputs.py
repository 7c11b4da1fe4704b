"""Snapshots, recordings and exports, from the real window."""

import numpy as np
import pytest
from PIL import Image

import handforest
from handforest.exporting import FORMATS
from media import difference, read_video, scene, write_video


@pytest.fixture
def captures(paused, tmp_path):
    paused.session.preferences.set(capture_folder=str(tmp_path))
    return tmp_path


def test_a_snapshot_is_what_is_on_screen(paused, captures):
    paused.press("M")
    paused.click("Snapshot")
    picture = paused.settle()
    [path] = captures.iterdir()
    assert np.array_equal(Image.open(path), picture.panes[0].rgb[:, ::-1]) and paused.notices(path.name)


def test_a_recording_is_finished_when_the_window_closes(paused, captures):
    first = paused.settle().panes[0].rgb
    paused.click("Record")
    paused.press("Space")
    paused.wait(
        lambda: len(paused.session.meter.readings) > 5 and paused.session.outputs.recording.seconds > 0.9
    )
    paused.close()
    [path] = captures.iterdir()
    times, frames = read_video(path)
    assert len(frames) >= 3 and times[-1] > 0.9 and difference(frames[0], first) < 5


def test_a_folder_that_cannot_be_written_is_reported(paused, captures):
    (captures / "file").touch()
    paused.session.preferences.set(capture_folder=str(captures / "file"))
    paused.press("Ctrl+S")
    paused.wait(lambda: paused.notices(str(captures / "file")))
    paused.press("Esc", "Ctrl+R", "Space")
    paused.wait(lambda: paused.notices(str(captures / "file")) and not paused.session.outputs.recording)


def test_export_writes_what_the_library_does(paused, clip, tmp_path):
    paused.slide(paused.side_bar.tune.threshold.slider, 0.2)
    threshold = paused.settle().panes[0].segmenter.settings.threshold
    paused.click(paused.window.tools.widgetForAction(paused.window.commands["export"]))
    dialog = paused.dialog()
    assert list(dialog.items) == list(FORMATS)
    paused.press("Down", "Space", "Tab")
    paused.type(str(tmp_path / "window"))
    paused.press("Return")
    paused.wait(lambda: paused.notices("Exported"))

    [folder] = (path for path in (tmp_path / "window").iterdir() if path.is_dir())
    [expected] = handforest.export(clip, tmp_path / "library", "labels", threshold=threshold, workers=1)
    assert len(read_video(folder / "overlay.mp4")[1]) == len(list((folder / "labels").iterdir())) == 12
    for path in (expected / "labels").iterdir():
        assert np.array_equal(Image.open(path), Image.open(folder / "labels" / path.name))


def test_an_export_can_be_cancelled(start, tmp_path):
    user = start(write_video(tmp_path / "long.mp4", scene(1500), options={"preset": "ultrafast"}))
    user.wait(lambda: user.session.review.timeline)
    user.session.jobs.cancel("fill")
    user.pause_at(0)
    user.session.outputs.export(tmp_path / "out", ("overlay",))
    user.wait(lambda: user.session.jobs.shown.total)
    user.click(user.window.status.cancel)
    user.settle()
    assert not user.notices() and not list((tmp_path / "out").glob("*/overlay.mp4"))


def test_the_view_goes_to_a_virtual_camera(paused, driver):
    paused.press("Ctrl+Shift+V")
    paused.wait(lambda: driver.sent)
    assert np.array_equal(driver.sent[0], paused.settle().panes[0].rgb.ravel())
    paused.press("Ctrl+1")
    matte = np.repeat(paused.settle().panes[0].result.alpha, 3)
    paused.wait(lambda: np.array_equal(driver.sent[-1], matte))
    paused.press("Ctrl+Shift+V")
    paused.wait(lambda: driver.closed)


def test_a_missing_virtual_camera_is_named(paused, driver):
    driver.installed = False
    paused.press("Space", "Ctrl+Shift+V")
    paused.wait(lambda: paused.notices("no virtual camera"))
    assert not paused.window.commands["broadcast"].isChecked()
