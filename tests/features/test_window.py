import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from handforest.features.window import window_means


@given(st.integers(1, 20), st.integers(1, 20), st.integers(0, 6))
def test_it_matches_opencv(height, width, radius):
    grid = np.random.default_rng(0).random((height, width, 3), np.float32)
    assert np.allclose(window_means(grid, radius), cv2.blur(grid, (2 * radius + 1,) * 2), atol=1e-5)
