import numpy as np
import pytest

from handforest.features.probes import channel_probes
from handforest.forest.grow import ForestRecipe, grow_tree
from handforest.forest.patches import Example, draw_centres, gather
from handforest.forest.route import route
from handforest.forest.strips import patch_centres
from handforest.forest.trees import Forest


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_leaves_hold_the_mean_of_the_patches_that_the_router_sends_there(criterion):
    rng = np.random.default_rng(0)
    recipe = ForestRecipe(patch_size=3, shrink=1, min_leaf=5, node_samples=64, criterion=criterion)
    examples = []
    for height, width in ((17, 30), (25, 9)):
        stack = rng.integers(256, size=(2, height + 10, width + 10), dtype=np.uint8)
        stack[0] = 0
        labels = (stack[1, 5:-5, 5:-5] > 128).astype(np.uint8)
        centres = patch_centres(height - 2, width - 2, 1) + 1
        examples.append(Example(stack, 5, labels, centres))
    patches = gather(examples, 3, 1, 2)
    tree = grow_tree(patches, channel_probes([1], 2), recipe, rng)
    Forest.from_arrays(tree.to_arrays(), 2)
    leaves = np.concatenate([route(tree, e.stack, 5, e.centres)[:, 0] for e in examples])
    assert len(set(leaves)) > 20
    for leaf in set(leaves):
        assert (leaves == leaf).sum() >= 5
        assert (
            np.abs(255 * patches.labels[leaves == leaf].mean(axis=0) - tree.marginals[leaf].ravel()).max()
            < 0.51
        )


def test_patches_are_never_centred_on_unknown_pixels():
    labels = np.full((20, 20), 255, np.uint8)
    labels[2:5], labels[15:] = 3, 0
    centres = draw_centres(labels, 40, 0.75, 1, np.random.default_rng(0))
    assert np.bincount(labels[*centres.T]).tolist() == [10, 0, 0, 30]
