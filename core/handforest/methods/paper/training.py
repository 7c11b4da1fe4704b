"""Train the first paper's forest on whole frames."""

from typing import Literal

import numpy as np
from pydantic import Field

from handforest.data.frames import Frame
from handforest.errors import InputError
from handforest.features.colour import CELLS, COLOUR, GRADIENT
from handforest.features.probes import cell_side, channel_probes, similarity_probes
from handforest.features.resample import resize_labels, scale_size
from handforest.forest.patches import Example, draw_centres
from handforest.forest.route import margin_for
from handforest.forest.trees import Forest, probe_reach
from handforest.methods.paper.method import WholeFrame, WholeFrameOptions
from handforest.training.augment import Labelled
from handforest.training.colour import ColourRecipe
from handforest.training.recipe import Work


class PaperRecipe(ColourRecipe):
    long_side: int = Field(320, ge=16, le=1024)  # of the working size
    window: int = Field(32, ge=1, le=128)  # side of the square that features come from, in working pixels
    white_balance: float = Field(0.0, ge=0, le=1)  # see `WholeFrameOptions`
    features: tuple[Literal["colour", "gradient", "similarity"], ...] = Field(
        ("colour", "gradient", "similarity"), min_length=1
    )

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

    def train(self, work: Work) -> tuple[WholeFrame, Forest]:
        if work.locator:
            raise InputError("the method paper has no locator: to use one, put 'method: hands' in the recipe")
        cell = cell_side(self.reach)
        options = WholeFrameOptions(long_side=self.long_side, cell=cell, white_balance=self.white_balance)
        method, forest, probes = WholeFrame(options), self.forest, self.probes()
        margin = margin_for(probe_reach(probes))

        def examples(frame: Labelled, count: int, rng: np.random.Generator) -> list[Example]:
            (region,) = method.regions(Frame(0, 0.0, frame.rgb), self.defaults)
            size = scale_size(region.size, 1, forest.shrink)
            labels = resize_labels(frame.parts, size)
            centres = draw_centres(labels, count, forest.near_share, forest.patch_size // 2, rng)
            return [Example(region.stack(size, forest.shrink, margin), margin, labels, centres)]

        return method, self.grow(examples, probes, work)
