"""What the two colour methods' recipes share: varied copies of the frames, and a forest grown on them."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain

import numpy as np
from pydantic import Field

from handforest.forest.patches import Example
from handforest.forest.trees import Forest
from handforest.support.batches import map_batches
from handforest.training.augment import Augmentation, Labelled, augment
from handforest.training.recipe import Recipe, Work
from handforest.training.trees import Pool, draw_frames, grow_forest

# From a frame and the number of patches that are wanted of it.
MakeExamples = Callable[[Labelled, int, np.random.Generator], list[Example]]

_MOST_COPIES = 8  # of one frame, for one tree


class ColourRecipe(Recipe):
    frames: int = Field(800, ge=1, le=100_000)  # varied copies that each tree sees
    variety: int = Field(
        2, ge=1, le=255
    )  # it draws them from this many times as many; memory grows with both
    augment: Augmentation = Field(default_factory=Augmentation)

    def grow(self, make_examples: MakeExamples, probes: np.ndarray, work: Work) -> Forest:
        n_frames = min(self.frames, _MOST_COPIES * len(work.samples))
        variety, count = min(self.variety, self.forest.trees), -(-self.forest.patches // n_frames)
        rng = np.random.default_rng(self.seed)
        copies = Counter(draw_frames(range(len(work.samples)), variety * n_frames, rng))
        generators = dict(zip(copies, rng.spawn(len(copies)), strict=True))

        def examples(index: int) -> list[Example]:
            frame, rng = Labelled.read(work.samples[index]), generators[index]
            varied = [augment(frame, self.augment, rng) for _ in range(copies[index])]
            return [example for copy in varied for example in make_examples(copy, count, rng)]

        made = map_batches(examples, list(copies), "Varying frames", work.progress)
        draw = partial(Pool(chain.from_iterable(made), probes, self.forest).draw, share=1 / variety)
        return grow_forest(draw, probes, self.forest, self.seed, work.checkpoints, work.progress)
