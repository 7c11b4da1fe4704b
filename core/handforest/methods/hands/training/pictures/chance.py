"""Random numbers, colours and fields, and the arithmetic on bytes that the changes share."""

import math

import cv2
import numpy as np
from numpy.random import Generator

LEVELS = np.arange(256, dtype=np.float32)[:, None] / 255


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def field(rng: Generator, side: int, rows: int, columns: int) -> np.ndarray:
    """(side, side) float32 smooth noise around zero, with about that many bumps down and across."""
    return cv2.resize(
        rng.standard_normal((rows, columns), np.float32), (side, side), interpolation=cv2.INTER_CUBIC
    )


def any_colour(rng: Generator) -> np.ndarray:
    """RGB from 0 to 1. A third are black, grey or white."""
    saturation = rng.uniform(0, 0.12) if rng.random() < 0.35 else rng.uniform(0.2, 1)
    hsv = np.array([[[rng.uniform(0, 360), saturation, rng.uniform(0.08, 1)]]], np.float32)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0]


def warm_colour(rng: Generator, palest: float, deepest: float) -> np.ndarray:
    """Pink, beige, orange or brown, with red at 1."""
    return np.exp(-rng.uniform(palest, deepest) * np.array([0, 0.5, 1]) ** log_uniform(rng, 0.3, 1.8))


def shaded(colour: np.ndarray, light: np.ndarray) -> np.ndarray:
    """(H, W, 3) uint8: one colour under (H, W) float32 factors."""
    return cv2.merge([cv2.convertScaleAbs(light, alpha=255 * float(level)) for level in colour])


def lit(rgb: np.ndarray, light: np.ndarray) -> np.ndarray:
    """`rgb` times float32 factors, for each pixel or for each of its channels."""
    return cv2.multiply(rgb, light if light.ndim == 3 else cv2.merge([light] * 3), dtype=cv2.CV_8U)


def toned(rgb: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """`rgb` through (256, 3) curves, which are functions of `LEVELS`."""
    return cv2.LUT(rgb, (curves.clip(0, 1) * 255 + 0.5).astype(np.uint8)[None])


def grey(rgb: np.ndarray) -> np.ndarray:
    """(H, W) float32, from 0 to 1."""
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) * np.float32(1 / 255)
