"""The method `depth`: one forest, the finder, seeds a region for each hand, for another, the labeller."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from handforest.data.frames import Frame
from handforest.data.settings import Settings
from handforest.errors import ModelError
from handforest.forest.trees import Forest
from handforest.methods.depth import overview, region
from handforest.methods.depth.check import Check
from handforest.methods.depth.following import guided_hands
from handforest.methods.depth.guide import Guide, Look
from handforest.methods.depth.overview import Overview
from handforest.methods.depth.region import GuidedRegion, SeededRegion
from handforest.methods.depth.sampling import Readings
from handforest.methods.depth.seeds import Evidence, Seed, chances, find_seeds
from handforest.methods.depth.square import DepthOptions
from handforest.model.method import Method, Region
from handforest.nets.perceptron import logit, sigmoid
from handforest.results.hand import Sighting
from handforest.support.later import Later
from handforest.support.progress import Progress

if TYPE_CHECKING:
    from handforest.datasets.samples import Sample
    from handforest.model.model import Model
    from handforest.training.recipe import Recipe

_PREFIX, _GUIDE = "finder/", "guide.onnx"
_PERIOD = 24
_SEARCH_BEAT = 4  # frames of a stream between searches; with no hand in view, strong seeds are tried in each
_SUREST = 4.0  # log odds: the most that `threshold` asks of the guide, either way
_LEAST_GUIDED, _LEAST_SEEDED = 150.0, 1000.0  # the area of a seed, in a model with a guide and without
# For the latter, weaker seeds are of use in training. But beside a stronger one, only 1 in 20 is a hand.
_LEAST_AREA, _LEAST_SHARE = 1350, 0.25  # as in `Seed`


@dataclass(frozen=True)
class DepthMethod(Method):
    name = "depth"
    needs = frozenset({"depth"})
    channels = region.CHANNELS

    finder: Forest
    options: DepthOptions
    check: Check = field(default_factory=Check.plain)
    guide: Guide | None = None  # it takes the check's place

    @property
    def period(self) -> int:
        return _PERIOD if self.guide else 1

    def regions(self, frame: Frame, settings: Settings) -> list[Region]:
        return self.follow(frame, settings, None)[0]

    def follow(self, frame: Frame, settings: Settings, trail: list[Look] | None) -> tuple[list[Region], Any]:
        assert frame.depth
        readings = Readings.of(frame.depth, settings.near, settings.far)
        if not self.guide:
            seeds, found = self.find(readings)
            seeds[1:] = [
                each for each in seeds[1:] if each.area >= _LEAST_AREA and each.share >= _LEAST_SHARE
            ]
            return [SeededRegion(readings, seed, found, self.options, self.check) for seed in seeds], None
        least = float(logit(np.array(settings.threshold), _SUREST)) - self.options.bias
        is_due = trail is None or frame.index % _SEARCH_BEAT == 0
        seeds = self.find(readings)[0] if is_due or not trail else []
        seeds = [each for each in seeds if is_due or each.area >= _LEAST_SEEDED]
        looks = guided_hands(self.guide, readings, seeds, least, trail or ())
        return [
            GuidedRegion(readings, look, self.options, self._sighting(look, readings)) for look in looks
        ], looks

    def find(self, readings: Readings, guided: bool = False) -> tuple[list[Seed], Evidence]:
        """The seeds, and the evidence that they came from."""
        view = Overview.of(readings)
        maps = chances(*view.label(self.finder))
        least = _LEAST_GUIDED if guided or self.guide else _LEAST_SEEDED
        return find_seeds(view, maps, least), Evidence(view.matrix, maps)

    def _sighting(self, look: Look, readings: Readings) -> Sighting:
        x, y, millimetres, _, area, *_ = look.centred
        score = float(sigmoid(np.array(look.odds + self.options.bias)))
        size = math.sqrt(area * readings.fx * readings.fy) / millimetres
        return Sighting(score, (x, y), size, look.side / self.options.sure_side, Later.of(None))

    def dump(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        guide = {_GUIDE: np.frombuffer(self.guide.network.onnx, np.uint8)} if self.guide else {}
        return self.options.model_dump(), self.finder.to_arrays(_PREFIX) | self.check.to_arrays() | guide

    @classmethod
    def load(cls, options: Any, arrays: Mapping[str, np.ndarray]) -> Self:
        finder, options = (
            Forest.from_arrays(arrays, len(overview.CHANNELS), _PREFIX),
            DepthOptions.check(options),
        )
        if finder.reach or not finder.shrink == finder.patch_size == overview.PATCH_SIZE:
            raise ModelError("the forest that finds hands does not fit the patches that it reads")
        guide = Guide(arrays[_GUIDE].tobytes(), options.region) if _GUIDE in arrays else None
        return cls(finder, options, Check.from_arrays(arrays), guide)

    @classmethod
    def recipe(cls) -> type["Recipe"]:
        from handforest.methods.depth.training.recipe import DepthRecipe

        return DepthRecipe

    def teach(self, model: "Model", samples: Sequence["Sample"], seed: int, progress: Progress) -> "Model":
        from handforest.methods.depth.teaching import teach_depth

        return teach_depth(self, model, samples, seed, progress)


METHOD = DepthMethod
