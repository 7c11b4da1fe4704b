"""Random changes to a labelled colour frame, so that a forest sees more than was filmed."""

from typing import NamedTuple

import cv2
import numpy as np
from pydantic import Field

from handforest.data.boxes import Box
from handforest.data.labels import Part
from handforest.datasets.owners import owners_of
from handforest.datasets.samples import Sample
from handforest.model.method import Region
from handforest.support.schema import Schema


class Augmentation(Schema):
    """Each is the most that a frame may change, either way."""

    mirror: bool = True
    rotation: float = Field(15, ge=0, le=180)  # degrees
    zoom: float = Field(1.25, ge=1, le=4)  # a factor, as are the rest
    exposure: float = Field(1.3, ge=1, le=4)
    saturation: float = Field(1.0, ge=1, le=4)
    tint: float = Field(1.05, ge=1, le=2)  # on each of red, green and blue


def random_factor(most: float, rng: np.random.Generator) -> float:
    return float(most ** rng.uniform(-1, 1))


class Labelled(NamedTuple):
    """A colour frame, as the forests learn from it."""

    rgb: np.ndarray
    parts: np.ndarray
    owners: np.ndarray  # as `owners_of` gives them

    @classmethod
    def read(cls, sample: Sample) -> "Labelled":
        """Hands that are not labelled apart have no owner."""
        rgb, parts = sample.read_colour()
        hands = sample.read_hands(parts)
        return cls(rgb, parts, owners_of(parts, hands) if hands else np.zeros_like(parts))

    def parts_for(self, region: Region) -> np.ndarray:
        """The labels in a region's box. If it is of one hand, any other is background."""
        parts, owners = self.parts[region.box.slices], self.owners[region.box.slices]
        if not region.sighting:
            return parts
        x, y = map(round, region.sighting.palm)
        palm = self.owners[Box(x, y, 1, 1).grown(round(0.4 * region.sighting.size), self.owners.shape).slices]
        own = np.bincount(palm[palm > 0], minlength=1).argmax()
        return parts * ((owners == own) | (owners == 0)) if own else parts


def augment(frame: Labelled, limits: Augmentation, rng: np.random.Generator) -> Labelled:
    """Keep the size. What comes into view from outside the frame is labelled unknown."""
    rgb, labels, owners = frame
    height, width = labels.shape
    centre = (width - 1) / 2, (height - 1) / 2
    warp = cv2.getRotationMatrix2D(
        centre, rng.uniform(-1, 1) * limits.rotation, random_factor(limits.zoom, rng)
    )
    if limits.mirror and rng.random() < 0.5:
        warp[0] = (0, 0, width - 1) - warp[0]
    rgb = cv2.warpAffine(rgb, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
    labels = cv2.warpAffine(
        labels, warp, (width, height), flags=cv2.INTER_NEAREST, borderValue=int(Part.UNKNOWN)
    )
    owners = cv2.warpAffine(owners, warp, (width, height), flags=cv2.INTER_NEAREST)
    gains = random_factor(limits.exposure, rng) * np.array([random_factor(limits.tint, rng) for _ in "rgb"])
    saturation = random_factor(limits.saturation, rng)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    return Labelled(cv2.transform(rgb, gains[:, None] * mix), labels, owners)
