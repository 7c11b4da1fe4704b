"""The method `depth`: one forest, the finder, seeds a region for each hand, for another, the labeller."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import Field

from handforest.data.frames import Frame
from handforest.data.settings import Settings
from handforest.errors import ModelError
from handforest.forest.trees import MAX_PATCH_SIZE, Forest
from handforest.methods.depth import overview, region
from handforest.methods.depth.check import Check
from handforest.methods.depth.overview import Overview
from handforest.methods.depth.region import HandRegion, RegionOptions
from handforest.methods.depth.sampling import Readings
from handforest.methods.depth.seeds import Evidence, Seed, chances, find_seeds
from handforest.model.method import Method, Region
from handforest.support.progress import Progress
from handforest.support.schema import Schema

if TYPE_CHECKING:
    from handforest.datasets.samples import Sample
    from handforest.model.model import Model
    from handforest.training.recipe import Recipe

_PREFIX = "finder/"
# Weaker seeds are of use in training. But beside a stronger one, only 1 in 20 proves to be a hand.
_LEAST_AREA, _LEAST_SHARE = 1350, 0.25  # as in `Seed`


class DepthOptions(Schema):
    patch_size: int = Field(ge=1, le=MAX_PATCH_SIZE)  # of the labeller, whose patches must cover a region
    region: RegionOptions


@dataclass(frozen=True)
class DepthMethod(Method):
    name = "depth"
    needs = frozenset({"depth"})
    is_steadied = False
    channels = region.CHANNELS

    finder: Forest
    options: DepthOptions
    check: Check = field(default_factory=Check.plain)

    def regions(self, frame: Frame, settings: Settings) -> list[Region]:
        assert frame.depth
        readings = Readings.of(frame.depth, settings.near, settings.far)
        seeds, found = self.find(readings)
        seeds[1:] = [seed for seed in seeds[1:] if seed.area >= _LEAST_AREA and seed.share >= _LEAST_SHARE]
        return [self.region(readings, seed, found) for seed in seeds]

    def find(self, readings: Readings) -> tuple[list[Seed], Evidence]:
        """The seeds, and the evidence that they came from."""
        view = Overview.of(readings)
        maps = chances(*view.label(self.finder))
        return find_seeds(view, maps), Evidence(view.matrix, maps)

    def region(self, readings: Readings, seed: Seed, found: Evidence) -> HandRegion:
        return HandRegion(readings, seed, found, self.options.region, self.options.patch_size, self.check)

    def dump(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return self.options.model_dump(), self.finder.to_arrays(_PREFIX) | self.check.to_arrays()

    @classmethod
    def load(cls, options: Any, arrays: Mapping[str, np.ndarray]) -> Self:
        finder = Forest.from_arrays(arrays, len(overview.CHANNELS), _PREFIX)
        if finder.reach or not finder.shrink == finder.patch_size == overview.PATCH_SIZE:
            raise ModelError("the forest that finds hands does not fit the patches that it reads")
        return cls(finder, DepthOptions.check(options), Check.from_arrays(arrays))

    @classmethod
    def recipe(cls) -> type["Recipe"]:
        from handforest.methods.depth.training.recipe import DepthRecipe

        return DepthRecipe

    def teach(self, model: "Model", samples: Sequence["Sample"], progress: Progress) -> "Model":
        from handforest.methods.depth.teaching import teach_depth

        return teach_depth(self, model, samples, progress)


METHOD = DepthMethod
