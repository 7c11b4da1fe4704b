import numpy as np
import pytest

from handforest.features.probes import channel_probes
from handforest.forest import patches
from handforest.forest.grow import ForestRecipe
from handforest.forest.patches import Example
from handforest.training.trees import Pool


def pool_of(counts):
    """Example i has counts[i] patches, and i for every pixel and label."""
    examples = (
        Example(np.full((2, 6, 6), i, np.uint8), 1, np.full((4, 4), i, np.uint8), np.ones((count, 2), int))
        for i, count in enumerate(counts)
    )
    return Pool(examples, channel_probes([1], 0), ForestRecipe(patch_size=1, shrink=1))


@pytest.mark.parametrize("block", [100, 2**26])
def test_trees_draw_whole_examples_and_share_their_pixels(block, monkeypatch):
    monkeypatch.setattr(patches, "_BLOCK", block)
    counts = [1, 2, 3, 4, 5, 6]
    pool = pool_of(counts)
    first, second = (pool.draw(np.random.default_rng(seed), 0.5) for seed in (0, 1))
    assert first.pixels is second.pixels
    assert set(first.labels[:, 0]) != set(second.labels[:, 0])
    for pixels, sites, labels in (first, second):
        assert np.array_equal(pixels[sites[:, 0]], labels[:, 0])
        drawn, sizes = np.unique(labels, return_counts=True)
        assert sizes.tolist() == [counts[i] for i in drawn] and len(drawn) == 3


def test_a_tree_never_draws_nothing():
    pool = pool_of([0, 0, 3, 0])
    assert {len(pool.draw(np.random.default_rng(seed), 0.25).sites) for seed in range(8)} == {3}
