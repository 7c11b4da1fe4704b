import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from handforest.features.resample import enlarge, pad

sides = st.integers(1, 40)


@given(sides, sides, sides, sides, st.integers(0, 6))
def test_enlarging_is_resizing_and_padding(rows, columns, height, width, margin):
    coarse = np.random.default_rng(rows).integers(256, size=(2, rows, columns), dtype=np.uint8)
    fine = np.empty((2, height + 2 * margin, width + 2 * margin), np.uint8)
    enlarge(coarse, margin, fine)
    expected = [pad(cv2.resize(plane.astype(np.float32), (width, height)), margin) for plane in coarse]
    assert np.abs(fine - expected).max() <= 0.51
