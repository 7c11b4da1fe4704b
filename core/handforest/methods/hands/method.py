"""The default method: networks find each hand, its side and its points, and the forest draws it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from handforest.data.frames import Frame
from handforest.data.settings import Settings
from handforest.errors import ModelError
from handforest.methods.hands import following
from handforest.methods.hands.finding import Candidate, Finder
from handforest.methods.hands.following import Trail
from handforest.methods.hands.locator import Locator
from handforest.methods.hands.options import Options
from handforest.methods.hands.plain import PlainFinder
from handforest.methods.hands.reader import Reader
from handforest.methods.hands.zoomed import CHANNELS, ZoomedHand
from handforest.model.method import Method, Region
from handforest.nets.perceptron import sigmoid
from handforest.results.hand import Sighting
from handforest.support.later import Later
from handforest.support.progress import Progress
from handforest.threads import thread_map

if TYPE_CHECKING:
    from handforest.datasets.samples import Sample
    from handforest.model.model import Model
    from handforest.training.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Hands(Method):
    name = "hands"
    needs = frozenset({"colour"})
    channels = CHANNELS

    options: Options
    locator: Locator
    reader: Reader | None  # a plain locator has none

    @property
    def period(self) -> int:
        return following.PERIOD if self.reader else 1

    @property
    def lead(self) -> int:
        return following.LEAD if self.reader else 0

    def handed_over(self, trail: Trail | None) -> Trail | None:
        return following.handed_over(trail)

    def regions(self, frame: Frame, settings: Settings) -> list[Region]:
        return self.follow(frame, settings, None)[0]

    def follow(self, frame: Frame, settings: Settings, trail: Trail | None) -> tuple[list[Region], Any]:
        rgb = frame.colour
        if not self.reader:
            return PlainFinder(self.locator, self.options).regions(rgb), None
        finder = Finder(self.locator, self.reader, self.options)
        trail = following.follow(finder, rgb, frame.index, trail)
        hands = trail.candidates
        # Whoever asks for one hand's points will want the other's, so they are read side by side.
        landmarks = Later(partial(thread_map, finder.landmarks, hands))
        sightings = [_sighting(finder, each, landmarks, n) for n, each in enumerate(hands)]
        return [
            ZoomedHand.around(rgb, each.closer, self.options, seen)
            for each, seen in zip(hands, sightings, strict=True)
        ], trail

    def dump(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        reader = {"reader.onnx": np.frombuffer(self.reader.network.onnx, np.uint8)} if self.reader else {}
        return self.options.model_dump(), self.locator.to_arrays() | reader

    @classmethod
    def load(cls, options: Any, arrays: Mapping[str, np.ndarray]) -> Self:
        locator = Locator.from_arrays(arrays)
        if not locator.is_plain and "reader.onnx" not in arrays:
            raise ModelError("the reader is missing")
        return cls(
            Options.check(options),
            locator,
            None if locator.is_plain else Reader(arrays["reader.onnx"].tobytes()),
        )

    @classmethod
    def recipe(cls) -> type["Recipe"]:
        from handforest.methods.hands.training.recipe import HandsRecipe

        return HandsRecipe

    def teach(self, model: "Model", samples: Sequence["Sample"], seed: int, progress: Progress) -> "Model":
        from handforest.methods.hands.teaching import teach_hands

        return teach_hands(self, model, samples, seed, progress)


def _sighting(
    finder: Finder, candidate: Candidate, landmarks: Later[list[np.ndarray | None]], n: int
) -> Sighting:
    hand, score = candidate.closer.hand, float(sigmoid(np.array(candidate.odds)))
    return Sighting(
        score, (hand.x - 0.5, hand.y - 0.5), hand.size, finder.lean(candidate), Later(lambda: landmarks()[n])
    )


METHOD = Hands
