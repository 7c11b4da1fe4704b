import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handforest.forest.fuse import fuse
from handforest.forest.strips import patch_centres
from handforest.forest.votes import count_votes, elect_parts, pool_votes
from scenes import random_forest


def plain_fuse(forest, leaves, centres, shape, k):
    size = forest.patch_size
    total, count = np.zeros((2, shape[0] + size, shape[1] + size))
    votes = np.zeros((*total.shape, 4), int)
    for (y, x), reached in zip(centres, leaves, strict=True):
        marginals = forest.marginals[reached] / 255
        weights = np.exp(-k * marginals * (1 - marginals))
        window = np.s_[y : y + size, x : x + size]
        total[window] += (weights * marginals).sum(axis=0) / weights.sum(axis=0)
        count[window] += 1
        votes[window] += (forest.prototypes[reached][..., None] == [1, 2, 3, 4]).sum(axis=0)
    inside = np.s_[size // 2 : size // 2 + shape[0], size // 2 : size // 2 + shape[1]]
    return 255 * total[inside] / np.maximum(count[inside], 1), votes[inside], count[inside]


@given(st.data(), st.integers(1, 23), st.integers(1, 23), st.sampled_from([1, 2, 5, 16]), st.integers(-1, 32))
def test_matches_equation_4(data, height, width, size, k):
    rng = np.random.default_rng(data.draw(st.integers(0, 999)))
    forest = random_forest(rng, 3, size)
    centres = patch_centres(height, width, data.draw(st.integers(1, size)))
    leaves = (rng.integers(9, size=(len(centres), 3)) * rng.integers(2, size=(len(centres), 3))).astype(
        np.int32
    )
    for keep in (slice(None), slice(None, None, 3)):
        args = forest, leaves[keep], centres[keep], (height, width), k
        probability, votes = fuse(*args), count_votes(*args[:-1])
        expected, expected_votes, count = plain_fuse(*args)
        assert np.abs(probability - expected).max() <= 0.51
        assert np.array_equal(votes, expected_votes)
        assert count.all() or keep.step  # the whole grid covers every pixel
        assert np.array_equal(elect_parts(votes), np.where(votes.any(axis=2), votes.argmax(axis=2) + 1, 3))


@pytest.mark.parametrize("count", [1, 30_000])
def test_pooled_votes_remove_a_speck_and_keep_a_border(count):
    parts = np.repeat([[1] * 6 + [4] * 6], 9, axis=0)
    specked = parts.copy()
    specked[4, 9] = 2
    votes = (count * (specked[..., None] == np.arange(1, 5))).astype(np.uint16)
    assert np.array_equal(elect_parts(pool_votes(votes, 1)), specked)
    assert np.array_equal(elect_parts(pool_votes(votes, 5)), parts)
