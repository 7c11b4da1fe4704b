import cv2
import numpy as np
import pytest

from handforest.data.labels import Part
from handforest.errors import InputError
from handforest.labelling.grabcut import grab_cut
from media import overlap


def test_a_stroke_grows_to_its_own_hand_only():
    picture = np.random.default_rng(0).integers(40, 90, (120, 240, 3), np.uint8)
    left, right = (cv2.circle(np.zeros((120, 240), np.uint8), (x, 60), 25, 1, -1) > 0 for x in (60, 180))
    picture[left | right] += np.array((150, 90, 60), np.uint8)
    labels = np.full((120, 240), Part.UNKNOWN, np.uint8)
    labels[58:62, 45:75] = Part.HAND
    proposal = grab_cut(picture, labels)
    assert overlap(proposal == Part.HAND, left) > 0.98
    assert proposal[60, 88] == Part.BACKGROUND and (proposal[right] == Part.UNKNOWN).all()


@pytest.mark.parametrize("everywhere", [Part.UNKNOWN, Part.HAND])
def test_it_says_what_to_paint_when_it_cannot_start(everywhere):
    with pytest.raises(InputError, match="stroke"):
        grab_cut(np.zeros((9, 9, 3), np.uint8), np.full((9, 9), everywhere, np.uint8))
