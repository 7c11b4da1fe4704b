"""Compile the kernels that grow trees while the user is still labelling."""

import numpy as np

from handforest.forest.grow import ForestRecipe
from handforest.forest.patches import Example
from handforest.forest.route import margin_for
from handforest.model.model import Model
from handforest.training.trees import grow_forest


def warm_up(model: Model) -> None:
    """Grow a tree for a colour model on one blank patch."""
    forest, margin = model.forest, margin_for(model.forest.reach)
    side = 2 * margin + 1
    stack = np.zeros((int(forest.probes[..., 0].max()) + 1, side, side), np.uint8)
    example = Example(stack, margin, np.zeros((1, 1), np.uint8), np.zeros((1, 2), np.int64))
    recipe = ForestRecipe(trees=1, patch_size=forest.patch_size, shrink=forest.shrink)
    grow_forest(lambda rng: [example], forest.probes, recipe, seed=0)
