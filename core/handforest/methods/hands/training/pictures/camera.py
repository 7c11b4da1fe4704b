"""Changes of light, lens and sensor. Each takes a square uint8 RGB picture and gives a new one."""

import math
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from handforest.methods.hands.training.pictures.chance import LEVELS, field, lit, log_uniform, toned


def photograph(rgb: np.ndarray, rng: Generator, most_motion: float, most_coarse: float) -> np.ndarray:
    """`most_motion` is the longest streak, in pixels, and `most_coarse` the most that it may seem enlarged.

    At most one harsh change is made: with more, hands vanish, and a network learns to imagine them.
    """
    if rng.random() < 0.2:
        rgb = _light_unevenly(rgb, rng)
    if rng.random() < 0.75:
        rgb = _develop(rgb, rng)
    harsh: dict[Callable[[np.ndarray, Generator], np.ndarray], float] = {
        _drain: 0.12,
        _colour_light: 0.09,
        _project: 0.11,
        _misexpose: 0.08,
        partial(_move, most=most_motion): 0.09,
        partial(_defocus, most=most_coarse): 0.04 * most_coarse,
    }
    pick = np.searchsorted(np.cumsum(list(harsh.values())), rng.random())
    if pick < len(harsh):
        rgb = list(harsh)[pick](rgb, rng)
    return _add_noise(rgb, rng) if rng.random() < 0.22 else rgb


def _light_unevenly(rgb: np.ndarray, rng: Generator) -> np.ndarray:
    shadow = np.tanh(field(rng, len(rgb), 5, 5) * log_uniform(rng, 1, 15)) / 2 + 0.2
    return lit(rgb, np.exp(field(rng, len(rgb), 3, 3) * 0.2 - shadow * rng.uniform(0, 0.8)))


def _project(rgb: np.ndarray, rng: Generator) -> np.ndarray:
    """Patches or stripes of coloured light, as a projector or a screen throws."""
    rows, columns = rng.integers(2, 7, 2)
    patches = rng.uniform(rng.uniform(0.1, 0.45), rng.uniform(1.1, 1.8), (rows, columns, 3)).astype(
        np.float32
    )
    patches[rng.random((rows, columns)) < rng.uniform(-0.3, 0.4)] = 1
    edges = cv2.INTER_NEAREST if rng.random() < 0.75 else cv2.INTER_LINEAR
    light = cv2.resize(patches, rgb.shape[:2], interpolation=edges)
    if rng.random() < 0.25:  # a beam adds light, where a filter takes it away
        return cv2.add(rgb, np.maximum(light - 0.8, 0) * rng.uniform(60, 200), dtype=cv2.CV_8U)
    return lit(rgb, light)


def _develop(rgb: np.ndarray, rng: Generator) -> np.ndarray:
    """Saturation, white balance, exposure, gamma and haze."""
    saturation, haze = log_uniform(rng, 0.5, 1.6), rng.uniform(-0.08, 0.14)
    rgb = cv2.transform(rgb, saturation * np.eye(3) + (1 - saturation) / 3)
    gains = np.exp(rng.uniform(-0.125, 0.125, 3)) * log_uniform(rng, 0.55, 1.45)
    return toned(rgb, (LEVELS * gains).clip(0, 1) ** log_uniform(rng, 0.7, 1.45) * (1 - haze) + haze)


def _drain(rgb: np.ndarray, rng: Generator) -> np.ndarray:
    """Grey, from any mix of the channels, as infrared and monochrome cameras differ."""
    return cv2.transform(rgb, np.tile(rng.dirichlet((3, 4, 1.5)), (3, 1)))


def _colour_light(rgb: np.ndarray, rng: Generator) -> np.ndarray:
    """One strong colour over everything, most often red."""
    gains = np.exp(-rng.uniform(0, 2.6) * rng.uniform(0.5, 1, 3))
    gains[rng.choice(3, rng.integers(1, 3), p=(0.55, 0.15, 0.3))] = rng.uniform(0.7, 1.2)
    return toned(rgb, LEVELS * gains)


def _misexpose(rgb: np.ndarray, rng: Generator) -> np.ndarray:
    """As far as leaves something to see."""
    gain = log_uniform(rng, 1.5, 4.2) if rng.random() < 0.65 else log_uniform(rng, 0.2, 0.55)
    mean = np.mean(cv2.mean(rgb)[:3]) + 1
    return cv2.convertScaleAbs(rgb, alpha=float(np.clip(gain, 20 / mean, 360 / mean)))


def _move(rgb: np.ndarray, rng: Generator, most: float) -> np.ndarray:
    reach = max(1, round(rng.uniform(0.15, 1) * most / 2))
    angle = rng.uniform(0, math.pi) if rng.random() < 0.7 else 0
    x, y = round(reach * math.cos(angle)), round(reach * math.sin(angle))
    kernel = np.zeros((2 * abs(y) + 1, 2 * abs(x) + 1), np.float32)
    cv2.line(kernel, (abs(x) - x, abs(y) - y), (abs(x) + x, abs(y) + y), 1)
    return cv2.filter2D(rgb, -1, kernel / kernel.sum(), borderType=cv2.BORDER_REPLICATE)


def _defocus(rgb: np.ndarray, rng: Generator, most: float) -> np.ndarray:
    """Few pixels, enlarged, as a distant hand has; or the sharpening that cheap cameras add."""
    side, way = round(len(rgb) / rng.uniform(1.2, most)), rng.choice((cv2.INTER_AREA, cv2.INTER_LINEAR))
    blurred = cv2.resize(cv2.resize(rgb, (side, side), interpolation=int(way)), rgb.shape[:2])
    return cv2.addWeighted(rgb, 1.8, blurred, -0.8, 0) if rng.random() < 0.12 else blurred


def _add_noise(rgb: np.ndarray, rng: Generator) -> np.ndarray:
    if rng.random() < 0.4:
        coded = cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(15, 70))])[1]
        return np.asarray(cv2.imdecode(coded, cv2.IMREAD_COLOR))
    noise = np.frombuffer(rng.bytes(rgb.size), np.int8).reshape(rgb.shape)
    return cv2.addWeighted(rgb, 1, noise, log_uniform(rng, 0.015, 0.14), 0, dtype=cv2.CV_8U)
