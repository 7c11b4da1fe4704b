"""What a kind of model gives the pipeline: regions of a frame, and the channels in each."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from handforest.data.boxes import Box
from handforest.data.frames import Kind
from handforest.data.settings import Settings
from handforest.features.resample import Size


class Region(ABC):
    """A part of a frame for the forest to label."""

    box: Box  # inside the frame
    size: Size  # the working size that the box is resized to, at scale 1
    allowed: np.ndarray | None = None  # bool, of the box's size: where a hand can be
    pooling: ClassVar[int] = 1  # the side of the square of pixels whose votes decide the part at its centre
    cleans: ClassVar[bool] = False  # whether `clean` is called

    @property
    def matrix(self) -> np.ndarray:
        """The (2, 3) affine map from a pixel (x, y) of the working size to the frame."""
        across, down = self.box.width / self.size[0], self.box.height / self.size[1]
        return np.array([[across, 0, self.box.x + (across - 1) / 2], [0, down, self.box.y + (down - 1) / 2]])

    @abstractmethod
    def stack(self, size: Size, shrink: int, margin: int) -> np.ndarray:
        """The channels at `size`: (C, height / shrink + 2 margin, width / shrink + 2 margin)."""

    def select(self, centres: np.ndarray, size: Size, stride: int) -> np.ndarray:
        """Those of the (P, 2) patch centres that are worth routing. A pixel under no patch is background."""
        return centres

    def clean(
        self, probability: np.ndarray, parts: np.ndarray, threshold: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Post-process the forest's uint8 maps. `parts` names a part for every pixel, hand or not."""
        return probability, parts


class Method(ABC):
    """A way of finding regions, with whatever was learned for it."""

    name: ClassVar[str]  # in recipes and model files
    kind: ClassVar[Kind]
    channels: ClassVar[tuple[str, ...]]  # the names of a stack's channels, from "zero"
    period: ClassVar[int] = 1  # a stream locates afresh at each frame whose index is a multiple of this

    @abstractmethod
    def regions(self, image: Any, settings: Settings) -> list[Region]:
        """Locate in an RGB array or, for a method of kind depth, a `Depth`."""

    def follow(
        self, image: Any, preview: np.ndarray, settings: Settings, sighting: Any
    ) -> tuple[list[Region], Any]:
        """`regions` for a colour stream. `sighting` is what it last returned, or `None` to start afresh."""
        return self.regions(image, settings), None

    @abstractmethod
    def dump(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Its options, as JSON holds them, and its arrays."""

    @classmethod
    @abstractmethod
    def load(cls, options: Any, arrays: Mapping[str, np.ndarray]) -> Self:
        """The reverse of `dump`. It trusts nothing, and raises a `HandforestError` at any fault."""
