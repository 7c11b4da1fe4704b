"""Reviewing and correcting with the mouse and keys, in the real window."""

import csv

import numpy as np
import pytest
from PyQt5.QtCore import QPoint

import handforest
from handforest.drawing.hands import SIDE_COLOURS
from handforest.pipeline.replay import Replay
from media import scene, write_video


@pytest.fixture
def gap(tmp_path):
    """Two hands, gone for 1.4 s from frame 8."""
    hands = scene(8, (320, 240))
    return write_video(tmp_path / "gap.mp4", hands + [0 * hands[0]] * 42 + hands)


def shown(user):
    hands = sorted(user.settle().panes[-1].result.hands, key=lambda hand: hand.centre)
    return [(hand.id, hand.side) for hand in hands]


def choose_first(user):
    hand = min(user.settle().panes[-1].result.hands, key=lambda hand: hand.centre)
    user.click(user.canvas, user.on_canvas(*hand.place[0]))


def exported(clip, out):
    [folder] = handforest.export(clip, out, "table")
    with (folder / "hands.csv").open(encoding="utf-8-sig") as file:
        return [(int(row["frame"]), int(row["id"]), row["side"]) for row in csv.DictReader(file) if row["id"]]


def test_the_timeline_fills_and_one_key_goes_through_the_doubts(start, gap):
    user = start(gap)
    user.pause_at(2)
    view = user.window.stage.review.timeline
    image = view.grab().toImage()
    lefts = {
        view.frame_at(x)
        for x in range(60, view.width())
        if image.pixelColor(x, 2).getRgb()[:3] == SIDE_COLOURS["left"]
    }
    assert {5, 54} <= lefts and not lefts & set(range(9, 49))
    visited = [user.press("N") or user.settle().shot.frame.index for _ in range(3)]
    assert visited[0] == visited[2] and sorted(each > 40 for each in visited[:2]) == [False, True]
    user.click(view, QPoint(view.width() - 1, 3))
    assert user.settle().shot.frame.index == 57


def test_each_edit_is_one_step_and_outlasts_the_window(start, gap, tmp_path):
    user = start(gap)
    user.pause_at(3)
    (first, _), (second, _) = before = shown(user)
    assert [side for _, side in before] == ["right", "left"]
    choose_first(user)
    user.click("Swap side")
    assert shown(user) == [(first, "left"), (second, "left")]
    user.press("Ctrl+Z")
    assert shown(user) == before
    user.click("Join")
    user.pause_at(55)
    choose_first(user)
    user.click("Join")
    assert shown(user)[0] == (first, "right")
    choose_first(user)
    user.press("Y")
    late = shown(user)[0][0]
    user.press("H", "H", "Shift+Del")
    assert shown(user) == [(late, "right")]

    rows = exported(gap, tmp_path / "out")  # with the window still open, as after a kill
    assert [row[1:] for row in rows if row[0] in (54, 55)] == [(first, "right"), (late, "right")]
    user.close()
    user = start(gap)
    user.pause_at(55)
    assert shown(user) == [(late, "right")]
    user.press("Ctrl+Z")
    assert len(shown(user)) == 2


def test_an_export_opens_with_its_timeline_and_settings(start, gap, tmp_path, monkeypatch):
    [folder] = handforest.export(gap, tmp_path / "out", "masks", stride=3)
    labelled, label = [], Replay.label
    monkeypatch.setattr(
        Replay, "label", lambda self, index, *more: labelled.append(index) or label(self, index, *more)
    )
    for opened, stride in ((folder, 3), (gap, 6)):
        user = start(opened)
        user.pause_at(3)
        assert user.session.player.spec == gap and user.session.review.export == folder
        assert user.session.tuning.current.segmenter.settings.stride == stride
        assert user.session.review.timeline.frames == range(58) and len(labelled) < 10
        user.close()


def test_a_hand_painted_with_a_side_is_in_the_next_export(start, gap, tmp_path):
    user = start(gap)
    user.pause_at(20)
    user.tab("Label")
    user.click("Left")
    user.drag((100, 100), (140, 100))
    user.tab("Tune")
    assert [side for _, side in shown(user)] == ["left"]
    assert [row[2] for row in exported(gap, tmp_path / "out") if row[0] == 20] == ["left"]


def test_a_comparison_shows_times_and_the_difference(paused):
    paused.press("C")
    paused.session.tuning.set(forearm=False)
    paused.press("Shift+C")
    pinned, now = paused.settle().panes
    only_left = pinned.result.mask & ~now.result.mask
    assert only_left.sum() > 100 and (now.rgb[only_left] == (213, 94, 0)).all()
    assert all(" ms" in each._caption for each in (paused.canvas, paused.window.stage.panes.pinned))
    assert paused.side_bar.tune.time.text().endswith("ms a frame")


def test_the_demo_shows_colour_beside_depth(start):
    user = start("demo")
    picture = user.pause_at(0)
    assert user.session.tuning.current.name == "rgbd" and user.window.stage.panes.beside.isVisible()
    assert np.array_equal(picture.images[0][:40], picture.shot.frame.rgb[:40])
    assert picture.beside[:40].mean() < 0.5 * picture.images[0][:40].mean()


def test_a_painted_hand_never_stands_for_another(start, gap):
    user = start(gap)
    user.pause_at(3)
    choose_first(user)
    user.press("Shift+Del")
    user.tab("Label")
    user.click("Right")
    user.drag((10, 225), (30, 225))
    user.tab("Tune")
    before = shown(user)
    choose_first(user)
    user.press("W")
    assert before[0] == (None, "right") and shown(user) == before and len(user.session.review.edits) == 1


def test_an_export_of_a_part_or_of_a_replaced_video_is_not_the_timeline(start, gap, tmp_path):
    [folder] = handforest.export(gap, tmp_path / "out", "table", end=0.2)
    user = start(gap)
    user.pause_at(3)
    assert user.session.review.timeline.frames == range(58)
    user.close()
    write_video(gap, scene(9, (320, 240)))
    user = start(folder.parent)
    user.pause_at(3)
    assert user.session.review.export is None and user.session.review.timeline.frames == range(9)
