"""Grow a forest on all cores, with a seed and a checkpoint for each tree."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from handforest.forest.grow import ForestRecipe, grow_tree
from handforest.forest.patches import Example, Patches, gather
from handforest.forest.trees import Forest, join, probe_reach
from handforest.model.archive import read_archive, write_archive
from handforest.support.progress import Progress, silent
from handforest.threads import Item, thread_map


class Pool:
    """Examples that are made and held once for all the trees, since making them takes longer than growing."""

    def __init__(self, examples: Iterable[Example], probes: np.ndarray, recipe: ForestRecipe) -> None:
        self._rows: list[range] = []  # each example's, in `_patches`

        def noted() -> Iterator[Example]:
            for example in examples:
                start = self._rows[-1].stop if self._rows else 0
                self._rows.append(range(start, start + len(example.centres)))
                yield example

        self._patches = gather(noted(), recipe.patch_size, recipe.shrink, probe_reach(probes))

    def draw(self, rng: np.random.Generator, share: float) -> Patches:
        """The patches of a random share of the examples, or all of them if that share has none."""
        drawn = draw_frames(self._rows, math.ceil(share * len(self._rows)), rng)
        if not any(drawn):
            return self._patches
        rows = np.concatenate([np.arange(each.start, each.stop) for each in drawn])
        pixels, sites, labels = self._patches
        return Patches(pixels, sites.take(rows, axis=0), labels.take(rows, axis=0))


def grow_forest(
    patches: Callable[[np.random.Generator], Patches],
    probes: np.ndarray,
    recipe: ForestRecipe,
    seed: int,
    checkpoints: Path | None = None,
    progress: Progress = silent,
    task: str = "Growing trees",
) -> Forest:
    """Each tree draws its own `patches`, from its own generator, so the order of work does not matter."""
    grown: list[int] = []

    def grow(index: int) -> Forest:
        path = checkpoints / f"tree-{index}" if checkpoints else None
        if path and path.exists():
            tree = Forest.from_arrays(read_archive(path)[1], int(probes[..., 0].max()) + 1)
        else:
            rng = np.random.default_rng([seed, index])
            tree = grow_tree(patches(rng), probes, recipe, rng)
            if path:
                write_archive(path, None, tree.to_arrays())
        grown.append(index)
        progress(task, len(grown), recipe.trees)
        return tree

    progress(task, 0, recipe.trees)
    return join(thread_map(grow, range(recipe.trees)))


def draw_frames(samples: Sequence[Item], count: int, rng: np.random.Generator) -> list[Item]:
    """`count` of the samples, with none taken again before all have been."""
    rounds = [rng.permutation(len(samples)) for _ in range(-(-count // len(samples)))]
    return [samples[index] for index in np.concatenate(rounds)[:count]]
