"""Depth sources in the real window."""

import numpy as np
import pytest
from PIL import Image

from handforest.datasets.listing import list_samples
from handforest.sources.demo import Demo
from handforest.sources.depth_files import write_depth
from handforest_app.window.dialogs.depth import DepthDialog


@pytest.fixture(scope="module")
def depth():
    with Demo() as demo:
        demo.seek(70)
        return demo.read().depth


def test_the_model_follows_the_source_and_the_wrong_kind_is_refused(paused, depth, clip, tmp_path):
    user, tuning = paused, paused.session.tuning
    colour = tuning.current.name
    tuning.choose("depth")
    user.settle()
    assert user.notices("is a depth model, and this source has no depth") and tuning.current.name == colour
    assert user.side_bar.tune.model.currentData() == colour

    write_depth(tmp_path / "0.png", depth)
    user.session.player.open(tmp_path)
    assert user.settle().panes[0].result.mask.any() and tuning.current.name == "depth"
    user.session.player.open(clip)
    assert user.settle().panes[0].segmenter.model.name == colour


def test_nothing_counts_outside_the_working_range(start):
    user = start("demo")
    on_colour = user.pause_at(70)
    user.press("D")
    on_depth = user.settle()
    background = ~on_depth.panes[0].result.mask
    assert np.array_equal(on_colour.panes[0].rgb[background], on_colour.shot.frame.rgb[background])
    assert on_depth.panes[0].rgb.any() and not np.array_equal(on_depth.panes[0].rgb, on_colour.panes[0].rgb)

    user.slide(user.side_bar.tune.near.slider, 0.95)  # it pushes the far end ahead of it
    [pane] = user.settle().panes
    assert not pane.result.mask.any() and not pane.rgb.any()


def test_the_unit_is_asked_for_and_kept_with_the_labels(start, depth, tmp_path):
    Image.fromarray(depth.array).save(tmp_path / "0.png")
    user = start(tmp_path)
    user.wait(lambda: user.notices("unit is unknown"))
    DepthDialog(user.window, user.session, tmp_path).open()
    user.dialog()
    for value in ("0.5", "400"):
        user.press("Ctrl+A")
        user.type(value)
        user.press("Tab")
    user.press("Return")
    user.activate(user.window)
    user.settle()

    user.tab("Label")
    user.drag((100, 100), (200, 100))
    user.settle()
    [sample] = list_samples(user.session.book.store.folder)
    frame, labels = sample.read()
    saved = frame.depth
    assert (saved.metres_per_unit, saved.fx) == (0.0005, 400)
    assert np.array_equal(saved.array, depth.array) and labels[100, 150] == 5


def test_a_realsense_is_chosen_by_serial_recorded_and_replayed(start, tmp_path):
    pytest.importorskip("pyrealsense2")
    from handforest.sources import realsense
    from software_realsense import SoftwareCamera

    cameras = [SoftwareCamera("111", unit=0.001), SoftwareCamera("222", unit=0.000125)]
    for camera in cameras:
        camera.plug_in(realsense.context())
    try:
        user = start("demo")
        user.session.preferences.set(capture_folder=str(tmp_path))
        menu = user.window.menus.cameras
        menu.aboutToShow.emit()
        user.wait(lambda: user.session.devices.found)
        [action] = [action for action in menu.actions() if "222" in action.text()]
        action.trigger()
        assert user.settle().shot.frame.depth.metres_per_unit == pytest.approx(0.000125)

        user.press("Ctrl+Shift+R")
        user.wait(lambda: user.session.devices.recording_depth)
        user.session.meter.reset()
        user.wait(lambda: len(user.session.meter.readings) > 5)
        user.press("Ctrl+Shift+R")
        user.wait(lambda: user.notices("Saved"))
        user.session.player.open(*tmp_path.glob("*.db3"))
        assert user.settle().shot.frame.depth and user.session.player.length > 3
        user.close()
    finally:
        for camera in cameras:
            camera.unplug()
        realsense.context.cache_clear()
