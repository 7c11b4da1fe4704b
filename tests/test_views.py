from types import SimpleNamespace

import numpy as np
import pytest

from handforest import views
from handforest.data.frames import Depth, Frame
from handforest.data.labels import PALETTE, Part
from handforest.views import Style, render

RGB = np.full((4, 6, 3), 100, np.uint8)
PARTS = np.zeros((4, 6), np.uint8)
PARTS[1, 1], PARTS[2, 3], PARTS[2, 2] = Part.THUMB, Part.PALM, Part.FOREARM
MASK = (PARTS > 0) & (PARTS != Part.FOREARM)
RESULT = SimpleNamespace(parts=PARTS, mask=MASK, probability_levels=MASK * np.uint8(255))
FRAME = Frame(0, 0.0, RGB)


def test_parts_are_tinted_inside_the_mask_only():
    expected = np.where(MASK[..., None], 0.25 * PALETTE[PARTS] + 75, 100)
    assert np.abs(render(FRAME, RESULT, Style(view="parts", opacity=0.25)) - expected).max() <= 0.5
    assert (RGB == 100).all()


def test_the_mask_has_one_colour():
    drawn = render(FRAME, RESULT, Style(view="mask"))
    assert np.array_equal((drawn != 100).any(axis=2), MASK)
    assert len(np.unique(drawn[MASK], axis=0)) == 1


def test_probability_follows_its_colour_map():
    drawn = render(FRAME, RESULT, Style(view="probability", opacity=1))
    assert np.array_equal(drawn, views.PROBABILITY_COLOURS[MASK * 255, 0])


def test_a_cutout_keeps_nothing_of_the_scene():
    drawn = render(FRAME, RESULT, Style(view="cutout", backdrop=(0, 255, 0)))
    assert np.array_equal(drawn, np.where(MASK[..., None], 100, (0, 255, 0)))
    assert np.array_equal(views.cutout(FRAME, RESULT, Style()), MASK[..., None] * (100, 100, 100, 255))


@pytest.mark.parametrize("hole", [0, np.nan])
def test_depth_is_bright_when_near_and_black_outside_the_range(hole):
    depth = Depth(np.array([[hole, 50, 300, 900, 5000]]), 0.001, 400, 400)
    frame = Frame(0, 0.0, RGB[:1, :5], depth)
    hole, too_near, near, far, too_far = render(frame, None, Style(on_depth=True, near=0.2, far=1))[0].sum(
        axis=1
    )
    assert hole == too_near == too_far == 0 < far < near
    assert (render(frame, None, Style()) == 100).all()
