import pytest
from PIL import Image

from handforest.data.frames import as_rgb
from handforest.errors import InputError


@pytest.mark.parametrize("mode", ["I;16", "I;16B", "I", "F"])
def test_a_deep_pillow_image_is_refused_and_not_clipped(mode):
    with pytest.raises(InputError, match=f"mode {mode} .* 8 bits"):
        as_rgb(Image.new(mode, (4, 4)))


def test_a_grey_pillow_image_is_repeated():
    assert as_rgb(Image.new("L", (1, 1), 7)).tolist() == [[[7, 7, 7]]]
