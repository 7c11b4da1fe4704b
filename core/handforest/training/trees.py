"""Grow a forest on all cores, with a seed and a checkpoint for each tree."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from handforest.forest.grow import ForestRecipe, grow_tree
from handforest.forest.patches import Example, gather
from handforest.forest.trees import Forest, join, probe_reach
from handforest.model.archive import read_archive, write_archive
from handforest.progress import Progress, silent
from handforest.threads import thread_map

Item = TypeVar("Item")


def grow_forest(
    examples: Callable[[np.random.Generator], Iterable[Example]],
    probes: np.ndarray,
    recipe: ForestRecipe,
    seed: int,
    checkpoints: Path | None = None,
    progress: Progress = silent,
    task: str = "Growing trees",
) -> Forest:
    """Each tree draws its own `examples`, from its own generator, so the order of work does not matter."""
    grown: list[int] = []

    def watched(drawn: Iterable[Example]) -> Iterable[Example]:
        for example in drawn:
            progress(task, len(grown), recipe.trees)  # a chance to cancel
            yield example

    def grow(index: int) -> Forest:
        path = checkpoints / f"tree-{index}" if checkpoints else None
        if path and path.exists():
            tree = Forest.from_arrays(read_archive(path)[1], int(probes[..., 0].max()) + 1)
        else:
            rng = np.random.default_rng([seed, index])
            patches = gather(watched(examples(rng)), recipe.patch_size, recipe.shrink, probe_reach(probes))
            tree = grow_tree(patches, probes, recipe, rng)
            if path:
                write_archive(path, None, tree.to_arrays())
        grown.append(index)
        progress(task, len(grown), recipe.trees)
        return tree

    return join(thread_map(grow, range(recipe.trees)))


def draw_frames(samples: Sequence[Item], count: int, rng: np.random.Generator) -> list[Item]:
    """`count` of the samples, with none taken again before all have been."""
    rounds = [rng.permutation(len(samples)) for _ in range(-(-count // len(samples)))]
    return [samples[index] for index in np.concatenate(rounds)[:count]]
