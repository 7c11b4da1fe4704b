import io

import numpy as np
import pytest
from PIL import Image

from handforest.data.labels import PALETTE
from handforest.support.png import encode_png


@pytest.mark.parametrize("shape", [(1, 1), (49, 65), (3, 1000)])
def test_pillow_reads_back_grey_and_indexed(shape):
    plane = np.random.default_rng(0).integers(0, 256, shape[::-1], np.uint8).T
    grey, indexed = (Image.open(io.BytesIO(encode_png(plane, palette))) for palette in (None, PALETTE))
    assert (grey.mode, indexed.mode) == ("L", "P")
    assert np.array_equal(grey, plane) and np.array_equal(indexed, plane)
    assert np.array_equal(indexed.convert("RGB"), PALETTE[plane])


@pytest.mark.parametrize("shape", [(1, 1, 3), (49, 65, 3), (49, 65, 4)])
def test_pillow_reads_back_colour_and_alpha(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)[:, ::-1]
    assert np.array_equal(Image.open(io.BytesIO(encode_png(pixels))), pixels)
