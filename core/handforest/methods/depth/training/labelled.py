"""A labelled depth frame, as the depth model learns from it."""

from typing import NamedTuple

import numpy as np

from handforest.data.labels import Side
from handforest.data.settings import Settings
from handforest.datasets.owners import guess_hands, owners_of
from handforest.datasets.samples import Sample
from handforest.methods.depth.sampling import Readings
from handforest.synthetic.mesh import LEFT_MARK
from handforest.synthetic.scenes import marked_depth

_MIRRORED: dict[Side | None, Side | None] = {"left": "right", "right": "left", None: None}


class Labelled(NamedTuple):
    readings: Readings
    labels: np.ndarray  # (H, W) uint8
    owners: np.ndarray  # as `owners_of` gives them
    sides: tuple[Side | None, ...]  # of each owner

    @classmethod
    def read(cls, sample: Sample, settings: Settings) -> "Labelled":
        frame, labels = sample.read()
        assert frame.depth
        hands = sample.read_hands(labels) or guess_hands(labels)
        readings = Readings.of(frame.depth, settings.near, settings.far)
        return cls(readings, labels, owners_of(labels, hands), tuple(hand.side for hand in hands))

    @classmethod
    def drawn(cls, seed: tuple[int, ...], settings: Settings) -> "Labelled":
        depth, marks = marked_depth(seed)
        owners = (marks > 0) * (1 + marks // LEFT_MARK)
        return cls(
            Readings.of(depth, settings.near, settings.far), marks % LEFT_MARK, owners, ("right", "left")
        )

    def resized(self, rng: np.random.Generator, oversize: float) -> "Labelled":
        """With its focal length misstated, which makes everything seem another size.

        With a chance of `oversize` it seems much larger, as when a camera's depth has an offset.
        """
        size = rng.uniform(1.1, 1.8) if rng.random() < oversize else rng.uniform(0.9, 1.1)
        millimetres, fx, fy = self.readings
        return self._replace(readings=Readings(millimetres, fx / size, fy / size))

    def varied(self, rng: np.random.Generator, oversize: float) -> "Labelled":
        """`resized`, and perhaps mirrored."""
        readings, labels, owners, sides = frame = self.resized(rng, oversize)
        if rng.random() < 0.5:
            return frame
        readings = readings._replace(millimetres=readings.millimetres[:, ::-1])
        return Labelled(readings, labels[:, ::-1], owners[:, ::-1], tuple(map(_MIRRORED.get, sides)))

    def packed(self) -> "Labelled":
        """With contiguous arrays, for the kernels. Until then a mirrored frame is a view, to save memory."""
        readings = self.readings._replace(millimetres=np.ascontiguousarray(self.readings.millimetres))
        return Labelled(
            readings, np.ascontiguousarray(self.labels), np.ascontiguousarray(self.owners), self.sides
        )
