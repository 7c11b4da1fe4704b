import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from handforest.results.pieces import Pieces


@given(st.integers(0, 999), st.integers(1, 20), st.integers(1, 70), st.sampled_from([0, 0.03, 0.4, 0.97, 1]))
def test_pieces_match_opencv(seed, height, width, density):
    mask = (np.random.default_rng(seed).random((height, 2 * width)) < density)[:, ::2]
    count, expected = cv2.connectedComponents(mask.astype(np.uint8))
    pieces, left = Pieces(mask), mask.astype(np.uint8)
    assert len(pieces.areas) == count - 1
    for chosen in np.eye(count - 1, dtype=bool):
        (box, centre, area), piece = pieces.measure(chosen), np.zeros_like(mask)
        piece[box.slices] = pieces.pixels(chosen, box)
        assert np.array_equal(piece, expected == expected[piece][0])
        assert (box, area) == (cv2.boundingRect(piece.astype(np.uint8)), piece.sum())
        assert np.allclose(centre[::-1], np.argwhere(piece).mean(axis=0))
        pieces.erase(chosen, left, 0, 0)
    assert not left.any()
