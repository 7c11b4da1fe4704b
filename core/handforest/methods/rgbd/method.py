"""The method `rgbd`: colour finds and names hands. Depth checks and cuts them, and carries on in the dark."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from handforest.data.frames import Frame
from handforest.data.settings import Settings
from handforest.errors import ModelError
from handforest.forest.trees import Forest
from handforest.methods.depth.method import DepthMethod
from handforest.methods.depth.sampling import Readings
from handforest.methods.depth.seeds import Seed
from handforest.methods.hands.method import Hands
from handforest.methods.hands.zoomed import ZoomedHand
from handforest.methods.rgbd.darkness import has_dark_things, is_black, is_dark
from handforest.methods.rgbd.guided import GuidedHand
from handforest.methods.rgbd.surface import distance_of, may_be_a_hand
from handforest.model.method import Labeller, Method, Region
from handforest.model.model import Model
from handforest.support.progress import Progress
from handforest.support.schema import Schema
from handforest.threads import thread_map

if TYPE_CHECKING:
    from handforest.datasets.samples import Sample
    from handforest.training.recipe import Recipe

_DEPTH = "depth/"  # before the names of the depth model's arrays
_DARK_BEAT = 12  # frames between searches of the dark, while colour has hands in view


class _Options(Schema):
    colour: Any
    depth: Any


class _Trail(NamedTuple):
    colour: Any
    depth: Any


@dataclass(frozen=True, eq=False)
class Rgbd(Method):
    """The model's own forest is the colour model's."""

    name = "rgbd"
    needs = frozenset({"colour", "depth"})
    channels = Hands.channels

    colour: Hands
    depth: DepthMethod
    depth_forest: Forest

    @property
    def period(self) -> int:
        return math.lcm(self.colour.period, self.depth.period)

    @property
    def lead(self) -> int:
        return self.colour.lead

    def handed_over(self, trail: _Trail) -> _Trail:
        return _Trail(self.colour.handed_over(trail.colour), None)

    def regions(self, frame: Frame, settings: Settings) -> list[Region]:
        return self.follow(frame, settings, None)[0]

    def follow(self, frame: Frame, settings: Settings, trail: _Trail | None) -> tuple[list[Region], _Trail]:
        assert frame.depth
        by_colour, by_depth = trail or (None, None)
        seen, by_colour = (
            ([], None) if is_black(frame.colour) else self.colour.follow(frame, settings, by_colour)
        )
        readings = Readings.of(frame.depth, 0, math.inf)
        ups = [each.closer.hand.up for each in by_colour.candidates] if by_colour else []
        checked = thread_map(
            lambda pair: self._checked(*pair, readings, settings), list(zip(seen, ups, strict=True))
        )
        regions = [region for region in checked if region]

        lit = [region for region in regions if not is_dark(frame.colour, region)]
        is_due = by_depth or not trail or len(lit) < max(len(regions), 1) or frame.index % _DARK_BEAT == 0
        if not (is_due and has_dark_things(frame, settings)):
            return regions, _Trail(by_colour, None)
        felt, by_depth = self.depth.follow(frame, settings, by_depth)
        felt = [each for each in felt if is_dark(frame.colour, each) and not _is_among(each, lit)]
        for region in felt:
            region.labeller = Labeller(self.depth_forest, self.depth.channels)
        regions = [region for region in regions if region in lit or not _is_among(region, felt)]
        return regions + felt, _Trail(by_colour, by_depth if felt else None)

    def _checked(self, region: Region, up: float, readings: Readings, settings: Settings) -> Region | None:
        """`None` if depth says that it is no hand. `up` is as in `Hint`."""
        assert isinstance(region, ZoomedHand) and region.sighting and self.depth.guide
        if (distance := distance_of(region, readings)) is None:
            return region
        if not (
            settings.near <= distance / 1000 <= settings.far and may_be_a_hand(region, readings, distance)
        ):
            return None
        look = self.depth.guide.look(readings, Seed(*region.sighting.palm, distance, up + math.pi / 2, 0))
        seen = look if look.odds > 0 else None
        return GuidedHand(**vars(region), readings=readings, millimetres=distance, look=seen)

    def dump(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        (colour, arrays), (depth, others) = self.colour.dump(), self.depth.dump()
        others |= self.depth_forest.to_arrays("forest/")
        return {"colour": colour, "depth": depth}, arrays | {
            _DEPTH + name: each for name, each in others.items()
        }

    @classmethod
    def load(cls, options: Any, arrays: Mapping[str, np.ndarray]) -> Self:
        options = _Options.check(options)
        own = {name.removeprefix(_DEPTH): array for name, array in arrays.items() if name.startswith(_DEPTH)}
        forest = Forest.from_arrays(own, len(DepthMethod.channels), "forest/")
        return cls(Hands.load(options.colour, arrays), DepthMethod.load(options.depth, own), forest)

    def __post_init__(self) -> None:
        if not (self.colour.reader and self.depth.guide):
            raise ModelError(
                "rgbd needs models that tell hands apart: one with a reader, and one with a guide"
            )

    @classmethod
    def recipe(cls) -> type["Recipe"]:
        from handforest.methods.rgbd.recipe import RgbdRecipe

        return RgbdRecipe

    def teach(self, model: Model, samples: Sequence["Sample"], seed: int, progress: Progress) -> Model:
        whole = model.defaults.model_copy(update={"forearm": True})
        colour = self.colour.teach(Model(self.colour, model.forest, whole), samples, seed, progress)
        depth = self.depth.teach(
            Model(self.depth, self.depth_forest, model.defaults), samples, seed, progress
        )
        assert isinstance(colour.method, Hands) and isinstance(depth.method, DepthMethod)
        return replace(model, method=Rgbd(colour.method, depth.method, depth.forest), forest=colour.forest)


def _is_among(region: Region, others: list[Region]) -> bool:
    """Whether one of the others is of the same hand."""
    own = region.sighting
    return any(
        own
        and other.sighting
        and math.dist(own.palm, other.sighting.palm) < 0.6 * max(own.size, other.sighting.size)
        for other in others
    )


METHOD = Rgbd
