from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from handforest import views
from handforest.data.frames import Depth, Frame
from handforest.data.labels import PALETTE, Part
from handforest.drawing.backgrounds import parse_background
from handforest.drawing.hands import SIDE_COLOURS
from handforest.errors import InputError
from handforest.views import Style, render
from media import write_video
from scenes import result_of, sighting_at, tile_of

PARTS = np.zeros((80, 120), np.uint8)
PARTS[30:50, 20:40], PARTS[30:50, 40:60], PARTS[50:70, 40:60] = Part.THUMB, Part.PALM, Part.FOREARM
MASK = (PARTS > 0) & (PARTS != Part.FOREARM)
RGB = np.where(MASK[..., None], 100, np.uint8([[[30, 200, 30]]])).astype(np.uint8)
RESULT = result_of(PARTS.shape, [tile_of(PARTS > 0, PARTS)], RGB, forearm=False)
FRAME = Frame(0, 0.0, RGB)


def test_parts_are_tinted_inside_the_mask_only():
    expected = np.where(MASK[..., None], 0.25 * PALETTE[PARTS] + 75, RGB)
    assert np.abs(render(FRAME, RESULT, Style(view="parts", opacity=0.25)) - expected).max() <= 0.5
    assert (RGB[MASK] == 100).all()


def test_the_mask_has_one_colour():
    drawn = render(FRAME, RESULT, Style(view="mask"))
    assert np.array_equal((drawn != RGB).any(axis=2), MASK)
    assert len(np.unique(drawn[MASK], axis=0)) == 1


def test_probability_follows_its_colour_map():
    drawn = render(FRAME, RESULT, Style(view="probability", opacity=1))
    assert np.array_equal(drawn, views.PROBABILITY_COLOURS[MASK * 255, 0])


def test_each_hand_has_its_sides_colour_and_words_that_read_in_a_mirror():
    tiles = [
        tile_of(np.ones((30, 30), bool), 3, x, 40, sighting_at(x + 15, 55, 20, lean))
        for x, lean in ((15, -2), (75, 2))
    ]
    result, style = result_of(PARTS.shape, tiles), Style(view="hands", opacity=1)
    drawn, mirrored = render(FRAME, result, style), render(FRAME, result, style, mirror=True)
    assert (tuple(drawn[55, 30]), tuple(drawn[55, 90])) == (SIDE_COLOURS["left"], SIDE_COLOURS["right"])
    tag = np.ix_(*(np.unique(each) for each in np.nonzero((drawn != RGB).any(axis=2)[:38, :60])))
    assert np.array_equal(drawn[tag], mirrored[tag][:, ::-1]) and not np.array_equal(drawn, mirrored)


def test_a_cutout_keeps_nothing_of_the_scene():
    rgba = views.cutout(FRAME, RESULT, Style())
    assert np.array_equal(rgba[..., 3], RESULT.alpha) and np.array_equal(RESULT.alpha > 127, MASK)
    assert not rgba[RESULT.alpha == 0].any() and np.abs(rgba[RESULT.alpha > 0][:, :3] - 100.0).mean() < 4
    share = rgba[..., 3:] / 255
    drawn = render(FRAME, RESULT, Style(view="cutout", **parse_background("#0000ff")))
    assert np.abs(drawn - (share * rgba[..., :3] + (1 - share) * (0, 0, 255))).max() <= 0.51


def test_a_background_image_fills_the_frame_unstretched(tmp_path):
    stripes = np.zeros((40, 180, 3), np.uint8)
    stripes[:, 60:120] = 200, 0, 0
    Image.fromarray(stripes).save(tmp_path / "slide.png")
    drawn = render(FRAME, RESULT, Style(view="cutout", **parse_background(str(tmp_path / "slide.png"))))
    assert (drawn[:20] == (200, 0, 0)).all() and (drawn[40, 40] == 100).all()


def test_a_background_video_follows_the_frames_time_and_loops(tmp_path):
    path = write_video(tmp_path / "sea.mp4", [np.full((48, 64, 3), 20 * n, np.uint8) for n in range(10)])
    style = Style(view="cutout", **parse_background(str(path)))
    shown = [render(replace(FRAME, time=n / 30), RESULT, style)[0, 0, 0] for n in (0, 3, 9, 12, 1)]
    assert shown == pytest.approx([0, 60, 180, 40, 20], abs=4)


def test_a_background_that_is_neither_is_named():
    with pytest.raises(InputError, match=r"'slids\.png' is no file, and no colour"):
        parse_background("slids.png")


@pytest.mark.parametrize("hole", [0, np.nan])
def test_depth_is_bright_when_near_and_black_outside_the_range(hole):
    depth = Depth(np.array([[hole, 50, 300, 900, 5000]]), 0.001, 400, 400)
    frame = Frame(0, 0.0, RGB[:1, :5], depth)
    hole, too_near, near, far, too_far = render(frame, None, Style(on_depth=True, near=0.2, far=1))[0].sum(
        axis=1
    )
    assert hole == too_near == too_far == 0 < far < near
    assert np.array_equal(render(frame, None, Style()), frame.rgb)


@pytest.mark.parametrize("view", views.VIEWS)
def test_a_frame_of_another_size_is_refused(view):
    with pytest.raises(InputError, match="60x80, but the result is of one of 120x80"):
        render(Frame(0, 0.0, RGB[:, :60]), RESULT, Style(view=view))
