import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from handforest.forest.mapping import UNKNOWN, label_codes, two_means


def cluster(rows, part_weight, seed=0):
    classes = np.zeros(len(rows), np.uint8)
    n_ones = two_means(
        np.array(rows, np.uint8), label_codes(part_weight), np.random.default_rng(seed), classes
    )
    return n_ones, classes


@given(st.integers(0, 999), st.sampled_from([0.0, 1.0]))
def test_each_patch_is_nearest_its_own_mean(seed, part_weight):
    rng = np.random.default_rng(seed)
    rows = rng.integers(5, size=(2, 41))[np.arange(30) % 2]
    rows[rng.random(rows.shape) < 0.03] = 2
    n_ones, classes = cluster(rows, part_weight, seed)
    vectors = label_codes(part_weight)[rows].reshape(30, -1)
    distances = [((vectors - vectors[classes == c].mean(axis=0)) ** 2).sum(axis=1) for c in (0, 1)]
    assert n_ones == classes.sum()
    assert np.array_equal(classes, np.argmin(distances, axis=0))


def test_parts_differ_only_when_they_have_weight():
    rows = [[1] * 4] * 3 + [[3] * 4] * 3
    assert cluster(rows, 1.0)[0] == 3
    assert cluster(rows, 0.0)[0] == 0


def test_unknown_labels_differ_from_nothing_that_they_could_be():
    assert cluster([[1, 1, 0], [5, 5, 0], [UNKNOWN] * 3], 1.0)[0] == 0
    assert cluster([[5, 5], [0, 0]], 1.0)[0] == 1
