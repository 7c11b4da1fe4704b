import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest

from handforest.data.boxes import Box
from scenes import result_of, sighting_at, tile_of


def blocks(*boxes, shape=(100, 200)):
    mask = np.zeros(shape, bool)
    for box in boxes:
        mask[Box(*box).slices] = True
    return mask


def test_each_piece_is_a_hand_unless_it_is_a_speck():
    hands, specks = [(10, 10, 20, 30), (100, 40, 40, 40)], [(60, 5, 1, 1), (70, 70, 4, 4)]
    result = result_of((100, 200), [tile_of(blocks(*hands, *specks))])
    assert [hand.box for hand in result.hands] == hands[::-1]
    for painted in (result.mask, result.parts > 0, result.probability > 0.5, result.alpha > 127):
        assert np.array_equal(painted, blocks(*hands))
    hand = result.hands[0]
    assert (hand.side, hand.wrist, hand.fingertips, hand.landmarks, hand.score) == (
        None,
        None,
        (None,) * 5,
        None,
        1,
    )


def test_touching_hands_stay_two_and_a_cut_hand_stays_one():
    cut, whole = blocks((10, 10, 20, 40), (36, 10, 14, 40)), blocks((45, 10, 30, 30))
    tiles = [
        tile_of(cut * np.uint8(200), sighting=sighting_at(30, 30, lean=-2)),
        tile_of(whole, sighting=sighting_at(60, 25, lean=0.5)),
    ]
    result = result_of((100, 200), tiles)
    first, second = result.hands
    assert np.array_equal(first.mask, cut & ~whole) and np.array_equal(second.mask, whole)
    assert np.array_equal(result.mask, cut | whole)
    assert (first.side, second.side, first.area) == ("left", None, (cut & ~whole).sum())
    assert result_of((100, 200), tiles, mirrored=True).hands[0].side == "right"
    assert (result.alpha[15:35, 40:55] == 255).all()  # no seam where they meet


def test_the_surer_tile_wins_and_the_forearm_is_optional():
    tiles = [
        tile_of(np.full((20, 2), level, np.uint8), part, x)
        for x, level, part in [(0, 204, 4), (1, 255, 2), (2, 51, 1)]
    ]
    result = result_of((20, 5), tiles, forearm=False)
    assert result.parts[0].tolist() == [4, 2, 2, 0, 0]
    assert result.mask[0].tolist() == [False, True, True, False, False]
    assert np.allclose(result.probability[0], [0, 1, 1, 0.2, 0])


def test_a_point_outside_the_frame_is_none_and_points_can_be_pickled():
    landmarks = np.full((21, 2), 20, np.float32)
    landmarks[0], landmarks[8] = (15, 130), (31, 12)
    tile = tile_of(blocks((10, 10, 30, 90)), sighting=sighting_at(20, 20, landmarks=landmarks))
    (hand,) = pickle.loads(pickle.dumps(result_of((100, 200), [tile]))).hands
    assert hand.wrist is None and hand.fingertips[:2] == ((20, 20), (31, 12))


def test_borders_between_parts_are_curves_at_any_size():
    names = np.where(np.arange(24)[:, None] > np.arange(24), 2, 3)
    tile = replace(tile_of(np.ones((24, 24), bool), names), box=Box(0, 0, 480, 480))
    border = (result_of((480, 480), [tile]).parts[100:380] == 2).sum(axis=1) - np.arange(100, 380)
    assert np.ptp(border) <= 2  # a staircase would stray by 20


def disc_scene(blur=0):
    """A disc of skin on blue at eight times a tile's size, and its true alpha."""
    alpha = cv2.resize(
        cv2.circle(np.zeros((1920, 1920), np.float32), (960, 960), 600, 1, -1),
        (480, 480),
        interpolation=cv2.INTER_AREA,
    )
    alpha = cv2.blur(alpha, (blur, 1)) if blur else alpha
    return (alpha[..., None] * (220, 160, 130) + (1 - alpha[..., None]) * (20, 60, 200)).astype(
        np.uint8
    ), alpha


def rough_result(rgb, alpha):
    """From a tile that is four pixels out."""
    rough = cv2.resize(
        np.roll(alpha > 0.5, 4, axis=0) * np.uint8(255), (96, 96), interpolation=cv2.INTER_AREA
    )
    return result_of(
        (480, 480), [replace(tile_of(rough, sighting=sighting_at(240, 240)), box=Box(0, 0, 480, 480))], rgb
    )


def test_the_outline_moves_onto_the_pictures_edge_and_loses_the_old_background():
    rgb, alpha = disc_scene()
    result = rough_result(rgb, alpha)
    assert np.count_nonzero(result.mask != (alpha > 0.5)) < 0.2 * np.count_nonzero(
        np.roll(alpha > 0.5, 4, 0) != (alpha > 0.5)
    )
    (matte,) = result.mattes
    edge = (matte.alpha > 30) & (matte.alpha < 225)
    assert edge.sum() > 200 and np.abs(matte.rgb[edge] - np.array((220, 160, 130))).mean() < 8


@pytest.mark.parametrize("blur", [15, 31])
def test_the_matte_is_wider_under_motion_blur(blur):
    rgb, alpha = disc_scene(blur)
    sharp, blurred = rough_result(*disc_scene()).alpha, rough_result(rgb, alpha).alpha
    assert np.count_nonzero(blurred[240] % 255) > np.count_nonzero(sharp[240] % 255) + blur / 2
    assert np.abs(blurred / 255 - alpha).sum() < 0.6 * np.abs((alpha > 0.5) - alpha).sum()


def test_a_piece_that_spans_two_regions_has_one_matte():
    result = result_of((60, 90), [tile_of(np.ones((20, 30), bool), x=x, y=20) for x in (10, 40)])
    assert len(result.hands) == 1 and np.array_equal(result.alpha > 127, result.mask)
