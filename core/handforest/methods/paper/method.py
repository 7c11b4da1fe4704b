"""The first paper as written: the whole frame is the one region."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import cv2
import numpy as np
from pydantic import Field

from handforest.data.boxes import Box
from handforest.data.frames import Frame
from handforest.data.settings import Settings
from handforest.features.colour import STACK, colour_stack
from handforest.features.resample import Size, pad, resize, scale_size
from handforest.model.method import Method, Region
from handforest.support.progress import Progress
from handforest.support.schema import Schema

if TYPE_CHECKING:
    from handforest.datasets.samples import Sample
    from handforest.model.model import Model
    from handforest.training.recipe import Recipe

_DARK = 5  # levels added to the mean colour, so that a black frame is not given a tint


class WholeFrameOptions(Schema):
    long_side: int = Field(ge=16, le=1024)  # of the working size
    cell: int = Field(ge=1, le=64)  # side of a self-similarity cell, in channel pixels
    white_balance: float = Field(ge=0, le=1)  # how far the frame's mean colour is moved towards grey


@dataclass(frozen=True)
class WholeFrame(Method):
    name = "paper"
    needs = frozenset({"colour"})
    channels = STACK

    options: WholeFrameOptions

    def regions(self, frame: Frame, settings: Settings) -> list[Region]:
        height, width = frame.shape
        size = scale_size((width, height), self.options.long_side / max(width, height))
        return [_FrameRegion(Box(0, 0, width, height), size, frame.colour, self.options)]

    def dump(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return self.options.model_dump(), {}

    @classmethod
    def load(cls, options: Any, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(WholeFrameOptions.check(options))

    @classmethod
    def recipe(cls) -> type["Recipe"]:
        from handforest.methods.paper.training import PaperRecipe

        return PaperRecipe

    def teach(self, model: "Model", samples: Sequence["Sample"], seed: int, progress: Progress) -> "Model":
        from handforest.methods.paper.teaching import teach_paper

        return teach_paper(model, samples, seed, progress)


@dataclass(eq=False)
class _FrameRegion(Region):
    screens = True

    box: Box
    size: Size
    rgb: np.ndarray = field()
    options: WholeFrameOptions

    def stack(self, size: Size, shrink: int, margin: int) -> np.ndarray:
        rgb = resize(self.rgb, size)
        mean = np.array(cv2.mean(rgb[::4])[:3]) + _DARK
        gains = (mean.mean() / mean) ** self.options.white_balance
        return colour_stack(pad(rgb, margin * shrink), shrink, self.options.cell, gains)


METHOD = WholeFrame
