import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handforest.forest.split import best_split


def plain_cost(values, classes, threshold, entropy):
    cost = 0
    for side in (classes[values <= threshold], classes[values > threshold]):
        shares = np.unique(side, return_counts=True)[1] / len(side)
        cost += len(side) * (-(shares * np.log2(shares)).sum() if entropy else 1 - (shares**2).sum())
    return cost


@given(st.integers(0, 999), st.integers(8, 80), st.booleans())
def test_finds_the_most_gain_where_bins_are_exact(seed, n_samples, entropy):
    rng = np.random.default_rng(seed)
    values = rng.integers(-8, 8, (5, n_samples)).astype(np.int16)
    classes = (values[2] + rng.normal(0, 2, n_samples) > np.median(values[2])).astype(np.uint8)
    costs = [
        plain_cost(row, classes, threshold, entropy)
        for row in values
        for threshold in range(-8, 8)
        if 2 <= (row <= threshold).sum() <= n_samples - 2
    ]
    row, threshold = best_split(values, classes, 2, entropy)
    assert plain_cost(values[row], classes, threshold, entropy) == pytest.approx(min(costs))


def test_wide_values_are_split_between_the_classes():
    values = np.array([[-255, -200, -90, 60, 200, 255]], np.int16)
    row, threshold = best_split(values, np.array([0, 0, 0, 1, 1, 1], np.uint8), 1, False)
    assert row == 0 and -90 <= threshold < 60


def test_no_gain_is_no_split():
    assert best_split(np.zeros((2, 6), np.int16), np.array([0, 1] * 3, np.uint8), 1, False)[0] == -1
