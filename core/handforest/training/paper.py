"""Train the first paper's forest on whole frames."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

from handforest.features.colour import CELLS, COLOUR, GRADIENT
from handforest.features.probes import cell_side, channel_probes, similarity_probes
from handforest.features.resample import resize_labels, scale_size
from handforest.forest.patches import Example, draw_centres
from handforest.forest.route import margin_for
from handforest.forest.trees import Forest, probe_reach
from handforest.locating.whole_frame import WholeFrame, WholeFrameOptions
from handforest.training.augment import Augmentation, augment
from handforest.training.recipe import Job, Recipe
from handforest.training.trees import draw_frames, grow_forest


class PaperRecipe(Recipe):
    kind = "colour"

    long_side: int = Field(320, ge=16, le=1024)  # of the working size
    window: int = Field(32, ge=1, le=128)  # side of the square that features come from, in working pixels
    white_balance: float = Field(0.0, ge=0, le=1)  # see `WholeFrameOptions`
    features: tuple[Literal["colour", "gradient", "similarity"], ...] = Field(
        ("colour", "gradient", "similarity"), min_length=1
    )
    frames: int = Field(800, ge=1, le=100_000)  # drawn for each tree; memory grows with it
    augment: Augmentation = Field(default_factory=Augmentation)

    @property
    def reach(self) -> int:
        return self.window // 2 // self.forest.shrink

    def probes(self) -> np.ndarray:
        step = max(1, round(self.reach / 8))  # keeps the two kinds of feature about as many
        banks = {
            "colour": channel_probes(COLOUR, self.reach, step),
            "gradient": channel_probes(GRADIENT, self.reach, step),
            "similarity": similarity_probes(CELLS, max(self.reach, 1)),
        }
        return np.concatenate([bank for name, bank in banks.items() if name in self.features])

    def train(self, job: Job) -> tuple[WholeFrame, Forest]:
        method = WholeFrame(
            WholeFrameOptions(
                long_side=self.long_side, cell=cell_side(self.reach), white_balance=self.white_balance
            )
        )
        probes = self.probes()
        margin = margin_for(probe_reach(probes))
        forest, n_frames = self.forest, min(self.frames, 8 * len(job.samples))
        count = -(-forest.patches // n_frames)

        def examples(rng: np.random.Generator) -> Iterator[Example]:
            for sample in draw_frames(job.samples, n_frames, rng):
                rgb, labels = augment(*sample.read_colour(), self.augment, rng)
                (region,) = method.regions(rgb, self.defaults)
                size = scale_size(region.size, 1, forest.shrink)
                labels = resize_labels(labels, size)
                centres = draw_centres(labels, count, forest.near_share, forest.patch_size // 2, rng)
                yield Example(region.stack(size, forest.shrink, margin), margin, labels, centres)

        return method, grow_forest(examples, probes, forest, self.seed, job.checkpoints, job.progress)
