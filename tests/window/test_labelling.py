"""Labelling and teaching with the mouse, in the real window."""

import errno

import cv2
import numpy as np
import pytest
from PIL import Image
from PyQt5.QtCore import Qt
from PyQt5.QtTest import QTest

from handforest import Part, Segmenter
from handforest.data.labels import is_hand
from handforest.datasets.listing import list_samples
from handforest.labelling import store
from handforest.model.store import list_models
from media import mjpeg_server, overlap, scene


@pytest.fixture
def user(paused):
    paused.tab("Label")
    return paused


def saved(user):
    """The labels on disk, read as `train` reads them."""
    user.settle()
    return [sample.read()[1] for sample in list_samples(user.session.book.store.folder)]


def full_disk(path, labels):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_strokes_are_saved_at_once_and_the_rest_stays_unknown(user):
    user.press("M", "+")  # mirror and zoom change the screen, not the labels
    user.click("Background")
    before = user.sees(140, 100)
    user.drag((120, 100), (160, 100), (160, 140))
    [labels] = saved(user)
    assert labels[100, 140] == labels[120, 160] == Part.BACKGROUND
    assert (labels == Part.UNKNOWN).mean() > 0.95 and (user.sees(140, 100) != before).any()

    user.click("Eraser")
    user.drag((140, 90), (140, 110))
    assert saved(user)[0][100, 140] == Part.UNKNOWN
    user.press("Ctrl+Z")
    assert np.array_equal(saved(user)[0], labels)
    user.click("Undo")
    user.settle()
    assert not list(user.session.book.store.folder.glob("*/*"))
    user.click("Redo")
    assert np.array_equal(saved(user)[0], labels)


def test_a_rough_polygon_of_a_part_is_clipped_to_the_hand(user):
    predicted = user.settle().panes[0].result.parts
    user.click("Polygon")
    user.click("Thumb")
    for corner in ((1, 1), (318, 1), (318, 238)):
        user.click(user.canvas, user.on_canvas(*corner))
    last = user.canvas.mapTo(user.window, user.on_canvas(1, 238))
    QTest.mouseDClick(user.window.windowHandle(), Qt.LeftButton, Qt.NoModifier, last)
    inside = np.s_[3:-3, 3:-3]
    assert predicted.any()
    assert np.array_equal(saved(user)[0][inside], np.where(predicted > 0, Part.THUMB, Part.UNKNOWN)[inside])

    user.click("Accept rest")
    assert np.array_equal(is_hand(saved(user)[0]), predicted > 0) and Part.UNKNOWN not in saved(user)[0]


def test_the_keyboard_alone_can_paint(paused):
    paused.press("L", "0", "Alt+Up", "Shift+Right", "Shift+Right")
    [labels] = saved(paused)
    assert labels[116, 160] == labels[116, 166] == Part.BACKGROUND


def test_the_strip_revisits_and_deletes(user):
    user.drag((50, 50), (90, 50))
    first = user.session.labeller.page
    user.pause_at(8)
    user.drag((50, 150), (90, 150))
    assert len(saved(user)) == 2

    strip = user.side_bar.label.strip.frames
    [item] = [item for item in map(strip.item, range(2)) if item.data(Qt.UserRole) == first.name]
    user.click(strip.viewport(), strip.visualItemRect(item).center())
    user.settle()
    page = user.session.labeller.page
    assert np.array_equal(page.frame.rgb, first.frame.rgb) and np.array_equal(
        page.sheet.labels, first.sheet.labels
    )
    user.press("Del")
    [left] = saved(user)
    assert left[150, 70] == Part.HAND and strip.count() == 1


def test_a_full_disk_loses_nothing(user, monkeypatch):
    user.drag((50, 50), (90, 50))
    [before] = saved(user)
    with monkeypatch.context() as patch:
        patch.setattr(store, "write_labels", full_disk)
        user.drag((50, 150), (90, 150))
        assert np.array_equal(saved(user)[0], before) and user.notices("No space left")
        user.press("Right")
        user.settle()
    user.drag((50, 200), (90, 200))
    assert saved(user)[0][150, 70] == Part.HAND and not user.notices()


def test_unsaved_labels_survive_reopening_the_source(user, clip, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store, "write_labels", full_disk)
        user.drag((50, 150), (90, 150))
        user.wait(lambda: user.notices("No space left"))
        user.session.player.open(clip)
        user.pause_at(3)
    user.drag((50, 200), (90, 200))
    [labels] = saved(user)
    assert labels[150, 70] == labels[200, 70] == Part.HAND


def test_the_screen_follows_edits_that_are_not_strokes(user):
    clean = user.sees(20, 20)
    for key, painted in (("A", True), ("Ctrl+Z", False), ("Ctrl+Y", True), ("Del", False)):
        user.press(key)
        assert (user.sees(20, 20) != clean).any() == painted


def test_strokes_show_on_a_frame_larger_than_the_screen(start, tmp_path):
    Image.new("RGB", (4203, 2301)).save(tmp_path / "large.png")
    user = start(tmp_path / "large.png")
    user.settle()
    user.press("L")
    user.session.preferences.set(brush=99)
    assert not user.sees(4000, 2250).any()
    user.drag((3900, 2250), (4200, 2298), (4200, 2000))
    assert user.sees(4000, 2260).any() and not user.sees(3000, 2250).any()


def test_paint_teach_keep_and_restart(start, tmp_path, home):
    from handforest.synthetic.scenes import colour_example

    rgb, truth = next(
        example
        for seed in range(99)
        if is_hand((example := colour_example(seed, (320, 240)))[1]).mean() > 0.08
    )
    hand = is_hand(truth)
    gloved = np.where(hand[..., None], rgb.mean(2, keepdims=True) * (0.1, 0.4, 0.7) + (0, 20, 70), rgb)
    Image.fromarray(gloved.astype(np.uint8)).save(photo := tmp_path / "glove.png")
    user = start(photo)
    base = user.settle().panes[0].segmenter.model
    user.tab("Label")
    user.slide(user.side_bar.label.brush.slider, 0.05)
    for name, area in (("Hand", hand), ("Background", ~hand)):
        user.click(name)
        safe = cv2.erode(area.view(np.uint8), np.ones((11, 11)))
        for y in range(6, 240, 12):
            edges = np.flatnonzero(np.diff(safe[y], prepend=0, append=0))
            for left, right in edges.reshape(-1, 2):
                user.drag((left, y), (right - 1, y))
    [labels] = saved(user)

    user.click("Teach")
    user.wait(lambda: user.session.teacher.trial or (user.notices("") and not user.session.jobs.running))
    before, after = user.settle().panes
    assert before.segmenter.model is base
    assert overlap(after.result.mask, hand) > max(0.7, overlap(before.result.mask, hand))
    user.click("Discard")
    assert [pane.segmenter.model for pane in user.settle().panes] == [base]

    user.click("Teach")
    user.wait(lambda: user.session.teacher.trial)
    taught = user.settle().panes[1].result.mask
    name = user.window.stage.verdict.name
    for typed in (base.name, "blue gloves"):
        user.click(name)
        user.press("Ctrl+A")
        user.type(typed)
        user.press("Esc", "Return")
        assert bool(user.notices("shipped model")) == (typed == base.name)
    user.settle()
    user.close()

    user = start(photo)
    [pane] = user.settle().panes
    user.tab("Label")
    assert pane.segmenter.model.name == "blue gloves" and np.array_equal(pane.result.mask, taught)
    assert np.array_equal(user.session.labeller.page.sheet.labels, labels)
    assert [entry.name for entry in list_models() if not entry.shipped] == ["blue gloves"]
    assert Segmenter(base.name).model.digest == base.digest


def test_a_live_stream_freezes_on_the_frame_to_label(start):
    with mjpeg_server(scene()) as url:
        user = start(url)
        user.settle()
        user.press("L")
        user.settle()
        user.drag((70, 60), (90, 60))
        user.click("GrabCut")
        [labels] = saved(user)
        assert not user.session.player.playing and labels[60, 80] == Part.HAND and Part.BACKGROUND in labels
        user.close()
