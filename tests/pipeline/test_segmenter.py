import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from handforest import Depth, Frame, Segmenter
from handforest.errors import InputError, ModelError
from handforest.evaluation.scores import f_score
from scenes import blob_scene

RGB, LABELS = blob_scene(99)


@pytest.mark.parametrize(
    "settings",
    [*({"stride": stride} for stride in range(1, 9)), {"k": -1}, {"k": 32}, {"scales": (0.7, 1, 1.4)}],
    ids=str,
)
def test_finds_the_blob_at_any_setting(blob_model, settings):
    result = Segmenter(blob_model, **settings)(RGB)
    assert f_score(result.mask, LABELS > 0) > 90
    assert (result.parts == LABELS)[LABELS > 0].mean() > 0.8
    assert np.array_equal(result.mask, result.probability > 0.5)
    assert [hand.area for hand in result.hands] == [result.mask.sum()]


@pytest.mark.parametrize("model", ["paper", "hands"])
@pytest.mark.parametrize("shape", [(1, 1), (49, 65), (1, 900), (900, 2), (2160, 3840)])
def test_results_have_the_frames_size(model, shape):
    result = Segmenter(model, scales=(0.25, 1))(np.full((*shape, 3), (200, 140, 120), np.uint8))
    assert result.mask.shape == result.parts.shape == result.probability.shape == shape
    assert (result.mask.dtype, result.parts.dtype, result.probability.dtype) == (bool, np.uint8, np.float32)


def test_a_result_never_changes(blob_model):
    segment, rgb = Segmenter(blob_model), RGB.copy()
    result = segment(rgb)
    rgb[:] = 0
    segment(rgb)
    assert np.array_equal(result.parts, segment(RGB).parts)
    with pytest.raises(ValueError, match="read-only"):
        result.mask[0, 0] = True


def test_a_result_can_be_sent_to_another_process(blob_model):
    result = Segmenter(blob_model)(RGB)
    assert np.array_equal(pickle.loads(pickle.dumps(result)).parts, result.parts)


def test_threads_can_share_a_segmenter(blob_model):
    segment = Segmenter(blob_model, scales=(0.7, 1))
    frames = [blob_scene(seed)[0] for seed in range(24)]
    with ThreadPoolExecutor(4) as pool:
        for frame, result in zip(frames, pool.map(segment, frames), strict=True):
            assert np.array_equal(result.probability, segment(frame).probability)


def test_other_layouts_of_the_same_picture_agree(blob_model):
    segment = Segmenter(blob_model)
    expected = segment(RGB).probability
    for same in (
        np.asfortranarray(RGB),
        np.dstack([RGB, LABELS]),
        RGB[..., ::-1].copy()[..., ::-1],
        Frame(0, 0, RGB),
        Image.fromarray(RGB),
    ):
        assert np.array_equal(segment(same).probability, expected)
    assert np.array_equal(segment(RGB[..., 0]).probability, segment(RGB[..., [0, 0, 0]]).probability)


@pytest.mark.parametrize(
    "bad", [RGB / 255, RGB.transpose(2, 0, 1), RGB[None], RGB.astype(int), "a.png", None]
)
def test_a_wrong_array_is_told_what_is_expected(blob_model, bad):
    with pytest.raises(InputError, match=r"expected an \(H, W, 3\) uint8"):
        Segmenter(blob_model)(bad)


@pytest.mark.parametrize("shape", [(0, 5, 3), (2, 20000, 3), (9000, 9000, 3)])
def test_a_frame_past_the_limits_is_refused(blob_model, shape):
    with pytest.raises(InputError, match="limits"):
        Segmenter(blob_model)(np.broadcast_to(np.uint8(0), shape))


@pytest.mark.parametrize(
    "settings",
    [{"stride": 0}, {"stride": 9}, {"k": 33}, {"k": np.nan}, {"scales": ()}, {"threshold": 2}, {"near": 9}],
)
def test_a_wrong_setting_is_named(blob_model, settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Segmenter(blob_model, **settings)


def test_a_colour_model_refuses_depth(blob_model):
    with pytest.raises(ModelError, match="reads colour"):
        Segmenter(blob_model)(Depth(np.ones((4, 4), np.uint16), 0.001, 400, 400))
