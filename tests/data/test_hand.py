import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from handforest.data.hand import Tracker, find_hands, label_hands


@given(st.integers(0, 999), st.integers(1, 20), st.integers(1, 70), st.sampled_from([0, 0.03, 0.4, 0.97, 1]))
def test_pieces_match_opencv(seed, height, width, density):
    mask = (np.random.default_rng(seed).random((height, 2 * width)) < density)[:, ::2]
    count, expected = cv2.connectedComponents(mask.astype(np.uint8))
    hands, pieces = find_hands(mask), label_hands(mask)
    assert len(hands) == count - 1
    for index, hand in enumerate(hands, 1):
        piece = pieces == index
        assert np.array_equal(piece, expected == expected[piece][0])
        assert hand.box == cv2.boundingRect(piece.astype(np.uint8))
        assert hand.area == piece.sum()
        assert np.allclose(hand.centre[::-1], np.argwhere(piece).mean(axis=0))


def squares(*corners):
    mask = np.zeros((100, 200), bool)
    for x, y in corners:
        mask[y : y + 20, x : x + 20] = True
    return find_hands(mask)


def test_ids_follow_hands_through_moves_and_short_gaps():
    tracker = Tracker()

    def ids(*corners):
        return {hand.box[:2]: hand.id for hand in tracker.assign(squares(*corners))}

    assert ids((10, 10), (150, 20)) == {(10, 10): 0, (150, 20): 1}
    assert ids((15, 25), (145, 10)) == {(15, 25): 0, (145, 10): 1}
    assert ids((15, 25)) == {(15, 25): 0}
    assert ids((80, 70), (145, 10)) == {(80, 70): 2, (145, 10): 1}
    for _ in range(Tracker.MEMORY + 1):
        ids()
    assert ids((145, 10)) == {(145, 10): 3}
