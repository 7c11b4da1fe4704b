import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from handforest.features.colour import CELLS, COLOUR, colour_stack, gradient_channels
from handforest.features.probes import cell_side, similarity_probes


def plain_gradients(grey, shrink):
    grey = grey.astype(float)
    dy, dx = np.zeros((2, *grey.shape))
    dy[1:-1, 1:-1], dx[1:-1, 1:-1] = grey[2:, 1:-1] - grey[:-2, 1:-1], grey[1:-1, 2:] - grey[1:-1, :-2]
    magnitude = 13 * np.hypot(dy, dx) ** 0.5
    bins = np.rint(np.degrees(np.arctan2(dy, dx)) / 20) % 9
    binned = np.stack([magnitude * (bins == i) for i in range(9)])
    mixed = (np.roll(binned, 1, 0) + 2 * binned + np.roll(binned, -1, 0)) / 2
    channels = np.concatenate([magnitude[None], mixed])
    pooled = channels.reshape(10, len(grey) // shrink, shrink, -1, shrink).mean(axis=(2, 4))
    padded = np.pad(pooled, ((0, 0), (1, 1), (1, 1)))
    rows = padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:]
    return (rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) / 16


@given(st.integers(0, 999), st.integers(1, 13), st.integers(1, 37), st.sampled_from([1, 2, 4]))
def test_gradients_match_numpy(seed, height, width, shrink):
    rng = np.random.default_rng(seed)
    grey = rng.choice(np.array([0, 3, 90, 255], np.uint8), (height * shrink, width * shrink))
    channels = np.empty((10, height, width), np.uint8)
    gradient_channels(grey, shrink, channels)
    assert np.abs(channels - plain_gradients(grey, shrink)).max() < 2


def test_the_stack_holds_luv_and_cell_means():
    rgb = np.random.default_rng(0).integers(256, size=(15, 42, 3), dtype=np.uint8)[:, ::2]
    stack = colour_stack(rgb, 1, 3)
    assert not stack[0].any()
    luv = cv2.cvtColor(rgb / np.float32(255), cv2.COLOR_RGB2Luv) * (2.55, 2, 2) + (0, 96, 112)
    assert np.abs(stack[COLOUR] - luv.clip(0, 255).transpose(2, 0, 1)).max() < 0.8
    assert np.abs(stack[CELLS, 7, 9] - stack[1:14, 6:9, 8:11].mean(axis=(1, 2))).max() <= 1


def test_self_similarity_compares_every_pair_of_cells_inside_the_window():
    probes = similarity_probes([14], 8)
    assert len(np.unique(probes, axis=0)) == 25 * 24 // 2
    assert np.abs(probes[..., 1:]).max() + cell_side(8) // 2 == 8
