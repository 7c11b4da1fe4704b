"""Random changes to a labelled colour frame, so that a forest sees more than was filmed."""

import cv2
import numpy as np
from pydantic import Field

from handforest.data.labels import Part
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


def augment(
    rgb: np.ndarray, labels: np.ndarray, limits: Augmentation, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Keep the size. What comes into view from outside the frame is labelled unknown."""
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
    gains = random_factor(limits.exposure, rng) * np.array([random_factor(limits.tint, rng) for _ in "rgb"])
    saturation = random_factor(limits.saturation, rng)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    return cv2.transform(rgb, gains[:, None] * mix), labels
