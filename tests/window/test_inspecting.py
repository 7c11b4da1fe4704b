"""Seeing inside the forest, in the real window."""

import cv2
import numpy as np

from handforest.inspection import channel_images
from handforest_app.window.dialogs.usage import UsageDialog


def test_a_click_shows_each_trees_path(paused):
    paused.tab("Inspect")
    mask = paused.settle().panes[0].result.mask
    x, y = cv2.minMaxLoc(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3))[3]
    paused.click(paused.canvas, paused.on_canvas(x, y))
    paused.settle()
    explanation, trees = paused.session.inspector.explanation, paused.side_bar.inspect.trees
    left, top, width, height = explanation.box
    assert left <= x < left + width and top <= y < top + height
    assert trees.count() == len(explanation.trees) > 1
    paused.click(trees.viewport(), trees.visualItemRect(trees.item(1)).center())
    path = paused.side_bar.inspect.path.toPlainText().splitlines()
    assert [line.partition(". ")[2] for line in path] == explanation.trees[1].steps
    paused.press("Esc")

    paused.press("Space")
    paused.wait(lambda: trees.count() == 0)


def test_channels_uncertainty_and_regions_replace_the_overlay(paused):
    plain = paused.settle().panes[0].rgb
    paused.press("I")
    paused.settle()
    paused.press("Alt+W", "Down")
    assert not np.array_equal(paused.settle().panes[0].rgb, plain)
    paused.press("Down")
    picture = paused.settle()
    first = next(iter(channel_images(picture.panes[0].segmenter, picture.shot.frame).values()))
    assert np.array_equal(picture.panes[0].rgb[..., 2], first)

    paused.press("R")
    [pane] = paused.settle().panes
    x, y, _, _ = pane.result.regions[0]
    assert pane.rgb[y, x].tolist() == [240, 228, 66]
    paused.press("T")
    assert np.array_equal(paused.settle().panes[0].rgb, plain)


def test_feature_usage_opens(paused):
    paused.tab("Inspect")
    paused.click("Feature usage…")
    paused.wait(lambda: paused.window.findChild(UsageDialog))
    dialog = paused.window.findChild(UsageDialog)
    assert paused.session.tuning.current.name in dialog.windowTitle() and not dialog.grab().isNull()
    dialog.close()
