import cv2
import numpy as np
import pytest

import handforest
from handforest.methods.hands.bars import inside_bars
from scenes import blob_scene

RGB = blob_scene(0, (160, 90))[0]


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (200, 30, 30)])
@pytest.mark.parametrize(
    "bars", [(0, 0, 0, 0), (96, 96, 0, 0), (0, 0, 40, 40), (0, 70, 0, 0), (30, 30, 50, 50)]
)
def test_bars_of_any_colour_are_left_out(colour, bars):
    padded = cv2.copyMakeBorder(RGB, *bars, cv2.BORDER_CONSTANT, value=colour)
    noisy = (padded + np.random.default_rng(0).integers(-3, 4, padded.shape)).clip(0, 255).astype(np.uint8)
    assert inside_bars(noisy) == (bars[2], bars[0], 160, 90)


def test_a_plain_wall_round_a_hand_is_no_bar():
    wall = np.full((200, 300, 3), 230, np.uint8)
    assert inside_bars(wall) == (0, 0, 300, 200)
    for centre in ((100, 140), (150, 100)):
        assert inside_bars(cv2.circle(wall.copy(), centre, 40, (200, 140, 110), -1)) == (0, 0, 300, 200)


def test_bars_do_not_change_the_hands():
    with handforest.open("demo:colour") as demo:
        demo.seek(60)
        rgb = demo.read().rgb
    segment = handforest.Segmenter()
    plain, padded = segment(rgb), segment(np.pad(rgb, [(203, 203), (0, 0), (0, 0)]))
    assert plain.hands and [hand.side for hand in padded.hands] == [hand.side for hand in plain.hands]
    assert np.count_nonzero(padded.mask[203:-203] != plain.mask) < 0.005 * plain.mask.sum()
