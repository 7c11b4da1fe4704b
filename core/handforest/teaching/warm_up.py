"""Compile the kernels that grow trees while the user is still labelling."""

import numpy as np

from handforest.forest.grow import ForestRecipe, grow_tree
from handforest.forest.patches import Example, gather
from handforest.forest.route import margin_for
from handforest.model.model import Model


def warm_up(model: Model) -> None:
    """Grow a tree for a colour model on one blank patch."""
    forest, margin = model.forest, margin_for(model.forest.reach)
    side = 2 * margin + 1
    stack = np.zeros((int(forest.probes[..., 0].max()) + 1, side, side), np.uint8)
    example = Example(stack, margin, np.zeros((1, 1), np.uint8), np.zeros((1, 2), np.int64))
    recipe = ForestRecipe(trees=1, patch_size=forest.patch_size, shrink=forest.shrink)
    patches = gather([example], forest.patch_size, forest.shrink, forest.reach)
    grow_tree(patches, forest.probes, recipe, np.random.default_rng(0))
