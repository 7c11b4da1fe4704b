"""What a method gives: regions of a frame with their channels, a trainer, and a way to be taught."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from handforest.data.boxes import Box
from handforest.data.frames import Frame, Kind
from handforest.data.settings import Settings
from handforest.features.resample import Size
from handforest.forest.trees import Forest
from handforest.results.hand import Sighting
from handforest.results.tile import Layer
from handforest.support.progress import Progress

if TYPE_CHECKING:
    from handforest.datasets.samples import Sample
    from handforest.model.model import Model
    from handforest.training.recipe import Recipe


class Labeller(NamedTuple):
    forest: Forest
    channels: tuple[str, ...]


class Region(ABC):
    """A part of a frame for the forest to label."""

    box: Box  # inside the frame
    size: Size  # the working size that the box is resized to, at scale 1
    sighting: Sighting | None = None  # if it is of one hand. Else each piece of its mask is a hand
    rgb: np.ndarray | None = None  # the box's pixels, if it is labelled by colour
    labeller: Labeller | None = None  # if it is not for the model's own forest
    pooling: ClassVar[int] = 1  # the side of the square of pixels whose votes decide the part at its centre
    screens: ClassVar[bool] = False  # as in `route`: for a region that is mostly background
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

    def revise(self, layer: Layer) -> Layer:
        """The last word, on the frame's own pixels."""
        return layer


class Method(ABC):
    """A way of finding regions, with whatever was learned for it."""

    name: ClassVar[str]  # in recipes and model files
    needs: ClassVar[frozenset[Kind]]  # what a frame must hold
    channels: ClassVar[tuple[str, ...]]  # the names of a stack's channels, from "zero"

    @property
    def period(self) -> int:
        """At each frame whose index is a multiple of this, a stream forgets all but the last `lead`."""
        return 1

    @property
    def lead(self) -> int:
        return 0

    def handed_over(self, trail: Any) -> Any:
        """What a new period keeps of the last one's trail."""
        return None

    @abstractmethod
    def regions(self, frame: Frame, settings: Settings) -> list[Region]: ...

    def follow(self, frame: Frame, settings: Settings, trail: Any) -> tuple[list[Region], Any]:
        """`regions` for a stream. `trail` is what it last returned beside them, or `None` to start afresh."""
        return self.regions(frame, settings), None

    @classmethod
    @abstractmethod
    def recipe(cls) -> type["Recipe"]:
        """The keys of its recipes, and its trainer. Import them here, so that segmenting loads neither."""

    @abstractmethod
    def teach(self, model: "Model", samples: Sequence["Sample"], seed: int, progress: Progress) -> "Model":
        """`model`, whose method this is, adapted to a few frames."""

    @abstractmethod
    def dump(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Its options, as JSON holds them, and its arrays."""

    @classmethod
    @abstractmethod
    def load(cls, options: Any, arrays: Mapping[str, np.ndarray]) -> Self:
        """The reverse of `dump`. It trusts nothing, and raises a `HandforestError` at any fault."""
