import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from handforest.pipeline.steadying import HISTORY, Steadier, cell_colours
from scenes import sighting_at, tile_of


def steadied(frames):
    """The last of some (rgb, tiles)."""
    steadier = Steadier()
    for rgb, tiles in frames:
        shown = list(map(steadier.steadying(rgb.shape[:2], cell_colours(rgb)), tiles))
        steadier.keep(rgb.shape[:2], cell_colours(rgb), tiles)
    return shown


@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 37), st.integers(2, 12))
def test_a_still_picture_gets_the_mean_and_the_commonest_part(seed, height, width, n_frames):
    rng, still = np.random.default_rng(seed), np.zeros((height, width, 3), np.uint8)
    levels, parts = (rng.integers(1, most, (n_frames, height, width), np.uint8) for most in (256, 6))
    (last,) = steadied((still, [tile_of(*each)]) for each in zip(levels, parts, strict=True))
    assert np.abs(last.probability - levels[-HISTORY - 1 :].mean(axis=0)).max() <= 0.5
    votes = (parts[-HISTORY - 1 :, ..., None] == np.arange(1, 6)).sum(axis=0)
    assert np.array_equal(last.parts(), 5 - votes[..., ::-1].argmax(axis=2))


def test_what_moved_leaves_no_ghost():
    pictures = np.zeros((5, 64, 128), np.uint8)
    for levels, x in zip(pictures, (10, 10, 10, 10, 80), strict=True):
        levels[5:25, x : x + 20] = levels[40:60, 40:70] = 255
    (shown,) = steadied((np.dstack([levels] * 3), [tile_of(levels)]) for levels in pictures)
    assert np.array_equal(shown.probability, pictures[-1])


def test_each_hand_is_averaged_with_itself_alone_wherever_its_box_was():
    still = np.zeros((200, 300, 3), np.uint8)

    def hand(centre, left, level):
        disc = cv2.circle(np.zeros((200, 300), np.uint8), (centre, 100), 20, level, -1)
        return tile_of(disc[50:150, left : left + 100].copy(), 3, left, 50, sighting_at(centre, 100, 35))

    first, second = steadied(
        [(still, [hand(140, 85, 255), hand(100, 60, 100)]), (still, [hand(100, 55, 200), hand(140, 90, 255)])]
    )
    assert np.array_equal(first.probability, hand(100, 55, 150).probability)
    assert np.array_equal(second.probability, hand(140, 90, 255).probability)
