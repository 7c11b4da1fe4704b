import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from handforest.features.resample import enlarge, pad, preview

sides = st.integers(1, 40)


@given(sides, sides, sides, sides, st.integers(0, 6))
def test_enlarging_is_resizing_and_padding(rows, columns, height, width, margin):
    coarse = np.random.default_rng(rows).integers(256, size=(2, rows, columns), dtype=np.uint8)
    fine = np.empty((2, height + 2 * margin, width + 2 * margin), np.uint8)
    enlarge(coarse, margin, fine)
    expected = [pad(cv2.resize(plane.astype(np.float32), (width, height)), margin) for plane in coarse]
    assert np.abs(fine - expected).max() <= 0.51


@given(st.integers(1, 3000), st.integers(1, 9))
def test_a_preview_of_any_shape_divides_into_cells(height, width):
    shape = preview(np.zeros((height, width, 3), np.uint8)).shape
    assert max(shape) == 256 and shape[0] % 4 == shape[1] % 4 == 0
