"""The controls, the views and what is remembered, in the real window."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PyQt5.QtCore import QPoint, QPointF, Qt
from PyQt5.QtGui import QKeySequence, QWheelEvent
from PyQt5.QtWidgets import QAbstractButton, QAbstractSlider, QApplication, QComboBox, QScrollBar, QTreeWidget

from handforest import Segmenter
from handforest.views import VIEWS, Style, render
from handforest_app.window.commands.words import WORDS
from handforest_app.window.dialogs.shortcuts import ShortcutsDialog


def test_controls_act_on_a_paused_frame(start, clip):
    user = start(clip, {}, "paper")
    before = user.pause_at(3)
    tune = user.side_bar.tune
    user.slide(tune.stride.slider, 0)
    user.slide(tune.k.slider, 1)
    user.slide(tune.threshold.slider, 0.3)
    user.click(tune.forearm, QPoint(5, tune.forearm.height() // 2))
    user.press("Alt+C", "Ctrl+A")
    user.type("0.7, 1")
    user.press("Return")
    after = user.settle()
    threshold = tune.threshold.slider.value() / 100
    expected = Segmenter("paper", stride=1, k=32, threshold=threshold, forearm=False, scales=(0.7, 1))
    assert after.shot is before.shot and 0.25 < threshold < 0.35
    assert np.array_equal(after.panes[0].result.mask, expected.replay(after.shot.earlier).label(3)[1].mask)
    assert not np.array_equal(after.panes[0].result.mask, before.panes[0].result.mask)


@pytest.mark.parametrize("typed", ["big", "9"])
def test_wrong_scales_are_refused(paused, typed):
    before = paused.session.tuning.current
    paused.press("Alt+C", "Ctrl+A")
    paused.type(typed)
    paused.press("Return")
    assert any("scales" in notice.lower() for notice in paused.notices())
    assert paused.session.tuning.current is before


def test_each_view_is_what_the_exporter_draws(paused):
    paused.slide(paused.side_bar.tune.opacity.slider, 1)
    for view, name in zip(VIEWS, ("Mask", "Parts", "Probability", "Cut-out", "Hands"), strict=True):
        paused.click(name)
        picture = paused.settle()
        expected = render(picture.shot.frame, picture.panes[0].result, Style(view=view, opacity=1))
        assert np.array_equal(picture.panes[0].rgb, expected)


def test_mirror_zoom_and_pan_move_the_real_pixels(start, tmp_path):
    quarters = np.array([[(200, 0, 0), (0, 200, 0)], [(0, 0, 200), (90, 90, 90)]], np.uint8)
    Image.fromarray(quarters.repeat(60, 0).repeat(80, 1)).save(tmp_path / "quarters.png")
    user = start(tmp_path / "quarters.png")
    user.session.preferences.set_style(opacity=0)
    user.settle()
    left = user.on_canvas(40, 30)
    user.press("M")
    assert user.on_canvas(40, 30).x() > user.canvas.width() / 2 > left.x()
    assert user.sees(40, 30).tolist() == [200, 0, 0] and user.sees(120, 30).tolist() == [0, 200, 0]

    at = user.on_canvas(60, 70)
    wheel = (
        QPointF(at),
        QPointF(),
        QPoint(),
        QPoint(0, 600),
        Qt.NoButton,
        Qt.NoModifier,
        Qt.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(user.canvas, QWheelEvent(*wheel))
    assert user.session.viewport.zoom > 3 and (user.on_canvas(60, 70) - at).manhattanLength() <= 4
    target = user.on_canvas(65, 75)
    user.drag((60, 70), (65, 75))
    assert (user.on_canvas(60, 70) - target).manhattanLength() <= 2
    assert user.sees(60, 70).tolist() == [0, 0, 200]

    user.press("F", "F11")
    assert user.session.viewport.zoom == 1 and not user.side_bar.isVisible()
    user.activate(user.window)
    user.press("Esc")
    assert user.side_bar.isVisible() and not user.window.isFullScreen()


def test_settings_are_remembered_and_can_be_reset(start, clip):
    user = start(clip, {}, None, {"k": 7})
    defaults = user.settle().panes[0].segmenter.model.defaults
    user.slide(user.side_bar.tune.stride.slider, 0)
    user.click("Mask")
    user.close()

    user = start(clip)
    picture = user.settle()
    settings = picture.panes[0].segmenter.settings
    assert (settings.stride, picture.setup.style.view) == (1, "mask")
    assert settings.k == defaults.k  # the command line's options hold for one run
    user.click("Reset settings")
    picture = user.settle()
    assert (picture.panes[0].segmenter.settings, picture.setup.style.view) == (defaults, "parts")


def test_a_reset_leaves_the_model(paused):
    paused.session.tuning.choose("paper")
    paused.settle()
    paused.session.tuning.set(stride=3)
    paused.click("Reset settings")
    segmenter = paused.settle().panes[0].segmenter
    assert (segmenter.model.name, segmenter.settings) == ("paper", segmenter.model.defaults)
    assert paused.session.preferences.now.models == {"colour": "paper"}


def test_compare_keeps_the_old_settings_beside_the_new(paused):
    paused.click("Compare")
    paused.slide(paused.side_bar.tune.threshold.slider, 1)
    pinned, now = paused.settle().panes
    assert paused.window.stage.panes.pinned.isVisible()
    assert paused.session.tuning.current.against(paused.session.tuning.pinned) == "hands · threshold 1"
    assert pinned.result.mask.any() and not now.result.mask.any()


def test_the_speed_tab_plots_every_stage(paused):
    paused.press("Space", "S")
    speed = paused.side_bar.speed
    paused.wait(lambda: speed.plots and speed.plots.stages.curves)
    assert {"forest", "draw", "paint"} <= set(speed.plots.stages.curves)
    assert speed.plots.delay.curves["delay"].getData()[1].min() > 0


def test_the_keyboard_reaches_every_control(paused):
    keys = [key.toString() for command in paused.window.commands.values() for key in command.shortcuts()]
    assert len(keys) == len(set(keys)) and all(QKeySequence(key).toString() for key in keys)
    for tab in "TLI":
        paused.press("Esc", tab)
        paused.settle()
        controls = {
            widget
            for widget in paused.window.findChildren((QAbstractButton, QAbstractSlider, QComboBox))
            if widget.isVisible() and widget.isEnabled() and not isinstance(widget, QScrollBar)
        }
        assert all(control.toolTip() for control in controls)
        for _ in range(3 * len(controls)):
            paused.press("Tab")
            controls.discard(QApplication.focusWidget())
        assert not controls

    before = paused.session.tuning.current.segmenter.settings.k
    paused.press("Esc", "T", "Alt+K", "Right")
    assert paused.session.tuning.current.segmenter.settings.k == before + 0.5
    assert paused.session.player.position == 3


def test_f1_lists_every_shortcut(paused):
    commands = paused.window.commands
    assert commands.keys() == WORDS.keys()
    paused.press("F1")
    table = paused.window.findChild(ShortcutsDialog).findChild(QTreeWidget)
    for command in commands.values():
        assert not command.keys or table.findItems(command.keys, Qt.MatchRecursive)


def test_the_window_fits_1366_by_768_also_at_200_percent(qapp):
    script = """
from PyQt5.QtCore import QEventLoop
from PyQt5.QtWidgets import QMenu
from handforest_app.window.launch import open_window, start_qt

app = start_qt()
window = open_window("demo")
window.session.preferences.set_style(on_depth=True)
while not window.session.tuning.current:
    app.processEvents(QEventLoop.WaitForMoreEvents)
for tab in range(3):
    window.side_bar.setCurrentIndex(tab)
    app.processEvents()
    assert window.devicePixelRatio() == 2 and window.width() <= 683 and window.height() <= 384, window.size()
for menu in window.findChildren(QMenu):
    assert menu.sizeHint().width() <= 683 and menu.sizeHint().height() <= 384, menu.title()
window.close()
window.session.join(600)
"""
    environment = os.environ | {"QT_SCALE_FACTOR": "2"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
