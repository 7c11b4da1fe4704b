import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handforest.data.boxes import Box
from handforest.data.segmentation import Segmentation
from handforest.data.settings import Settings
from handforest.evaluation.scores import f_score
from handforest.features.resample import preview
from handforest.pipeline.predict import Tile
from handforest.pipeline.steadying import HISTORY, Steadier


def result_of(levels, parts):
    return Segmentation(
        levels.shape, [Tile(Box(0, 0, *levels.shape[::-1]), levels, parts.copy)], Settings(), {}
    )


@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 37), st.integers(2, 12))
def test_a_still_picture_gets_the_mean_and_the_commonest_part(seed, height, width, n_frames):
    rng, steadier = np.random.default_rng(seed), Steadier()
    levels = rng.integers(256, size=(n_frames, height, width), dtype=np.uint8)
    raw = [result_of(each, rng.integers(1, 6, each.shape, np.uint8)) for each in levels]
    last = [steadier.steady(preview(np.zeros((height, width, 3), np.uint8)), result) for result in raw][-1]
    assert np.abs(last.levels - levels[-HISTORY - 1 :].mean(axis=0)).max() <= 0.5
    votes = sum(result.possible_parts[..., None] == np.arange(1, 6) for result in raw[-HISTORY - 1 :])
    assert np.array_equal(last.parts, (5 - votes[..., ::-1].argmax(axis=2)) * last.mask)


def test_a_hand_that_fades_out_is_in_no_region():
    steadier, still = Steadier(), preview(np.zeros((8, 8, 3), np.uint8))
    steadier.steady(still, result_of(np.full((8, 8), 200, np.uint8), np.ones((8, 8), np.uint8)))
    shown = steadier.steady(still, Segmentation((8, 8), [], Settings(), {}))
    assert (shown.levels == 100).all() and shown.regions == ()


def test_what_moved_leaves_no_ghost():
    steadier = Steadier()
    for x in (10, 10, 10, 10, 80):
        levels = np.zeros((64, 128), np.uint8)
        levels[5:25, x : x + 20] = levels[40:60, 40:70] = 255
        shown = steadier.steady(preview(np.dstack([levels] * 3)), result_of(levels, np.full_like(levels, 3)))
    assert np.array_equal(shown.levels, levels)


@pytest.mark.parametrize("shape", [(405, 720), (2160, 3840), (1921, 1081)])
def test_a_large_frame_keeps_its_outlines_and_its_small_hands(shape):
    blob = cv2.GaussianBlur(cv2.circle(np.zeros((96, 96), np.uint8), (48, 48), 30, 255, -1), (0, 0), 2)
    near, far = Box(13, 21, shape[0] // 3, shape[0] // 3), Box(shape[1] - 131, 7, 101, 101)
    for boxes in ([near], [near, far]):
        steadier, still = Steadier(), preview(np.zeros((*shape, 3), np.uint8))
        raw = Segmentation(
            shape, [Tile(box, blob, np.full_like(blob, 2).copy) for box in boxes], Settings(), {}
        )
        shown = [steadier.steady(still, raw) for _ in range(3)][-1]
        assert shown is not raw and shown.regions == raw.regions
        assert all(f_score(shown.mask[box.slices], raw.mask[box.slices]) > 98.5 for box in boxes)
        assert np.array_equal(shown.parts, 2 * shown.mask)
