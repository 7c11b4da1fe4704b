import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handforest.forest.route import margin_for, route
from handforest.forest.strips import patch_centres
from handforest.forest.trees import join
from scenes import random_forest


def plain_route(forest, stack, margin, y, x, tree):
    node = forest.nodes[forest.roots[tree]]
    while node["child"] >= 0:
        first, second = (
            int(stack[c, *(np.array([y, x]) // forest.shrink + margin + d)])
            for c, d in ((probe[0], probe[1:]) for probe in forest.probes[node["probe"]])
        )
        node = forest.nodes[node["child"] + (first - second > node["threshold"])]
    return ~node["child"]


@given(st.integers(0, 999), st.integers(1, 21), st.integers(1, 19), st.sampled_from([1, 2]))
def test_matches_one_patch_at_a_time(seed, height, width, shrink):
    rng = np.random.default_rng(seed)
    forest = random_forest(rng, 2, 3, shrink=shrink)
    centres = patch_centres(height, width, 1)
    margin = margin_for(forest.reach)
    stack = rng.integers(256, size=(3, height + 2 * margin, 2 * (width + 2 * margin)))
    stack = stack.astype(np.uint8)[..., ::2]  # not contiguous
    expected = [[plain_route(forest, stack, margin, y, x, tree) for tree in range(2)] for y, x in centres]
    assert route(forest, stack, margin, centres).tolist() == expected


def test_a_narrow_margin_is_refused():
    forest = random_forest(np.random.default_rng(0), 1, 1)
    with pytest.raises(ValueError, match="margin"):
        route(forest, np.zeros((3, 5, 5), np.uint8), 1, patch_centres(3, 3, 1))


def test_joined_trees_reach_the_same_leaves():
    rng = np.random.default_rng(1)
    forest = random_forest(rng, 3, 4)
    stack, centres = rng.integers(256, size=(3, 16, 16), dtype=np.uint8), patch_centres(10, 10, 1)
    joined = join([forest, forest])
    expected = np.tile(forest.marginals[route(forest, stack, 3, centres)], (1, 2, 1, 1))
    assert np.array_equal(joined.marginals[route(joined, stack, 3, centres)], expected)
    assert len(joined.marginals) <= len(forest.marginals)
    last = join([joined.with_trees(slice(5, None))])
    assert np.array_equal(last.marginals[route(last, stack, 3, centres)], expected[:, 5:])
    assert last.reached().all()
