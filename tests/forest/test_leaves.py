import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from handforest.forest.leaves import summarise_leaf
from handforest.forest.mapping import UNKNOWN


def summarise(rows):
    labels = np.array(rows, np.uint8)
    marginal, prototype = np.empty((2, labels.shape[1]), np.uint8)
    summarise_leaf(labels, np.arange(len(labels)), marginal, prototype)
    return marginal.tolist(), prototype.tolist()


@given(st.integers(0, 999), st.integers(1, 20), st.integers(1, 9))
def test_matches_equation_5(seed, n_samples, n_pixels):
    rows = np.random.default_rng(seed).integers(5, size=(n_samples, n_pixels))
    marginal, prototype = summarise(rows)
    assert np.abs(marginal - 255 * (rows > 0).mean(axis=0)).max() <= 0.501
    chances = [(rows == row).mean(axis=0).prod() for row in rows]
    assert np.isclose(chances[rows.tolist().index(prototype)], max(chances))


def test_255_counts_nowhere():
    assert summarise([[1, 0], [UNKNOWN, UNKNOWN], [UNKNOWN, UNKNOWN]]) == ([255, 0], [1, 0])


def test_5_is_hand_but_casts_no_vote():
    assert summarise([[5, 5], [5, 5], [5, 5], [2, 0]]) == ([255, 191], [2, 0])
    assert summarise([[5, 0]]) == ([255, 0], [0, 0])
