"""Frames without hands: views of panoramas, and the materials that get mistaken for skin."""

import cv2
import numpy as np
from numpy.random import Generator


def panorama_view(panorama: np.ndarray, size: int, rng: Generator) -> np.ndarray:
    """What a square camera, pointed anywhere but the sky, sees of an equirectangular image."""
    yaw, pitch, half_angle = np.radians(rng.uniform((-180, -25, 22), (180, 55, 50)))
    x, y = np.meshgrid(*[np.linspace(-1, 1, size) * np.tan(half_angle)] * 2)
    down, ahead = y * np.cos(pitch) + np.sin(pitch), np.cos(pitch) - y * np.sin(pitch)
    column = (np.arctan2(x, ahead) + yaw) / (2 * np.pi) % 1 * panorama.shape[1]
    row = (np.arctan2(down, np.hypot(x, ahead)) / np.pi + 0.5) * (panorama.shape[0] - 1)
    where = np.dstack([column, row]).astype(np.float32)
    return cv2.remap(panorama, where[..., 0], where[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)


def material(size: int, rng: Generator) -> np.ndarray:
    """(size, size, 3) uint8: wood, brick, a chequer board or a heap of things, mostly in warm colours."""
    paint = (_wood, _wood, _brick, _chequers, _heap, _heap)[rng.integers(6)]
    image = paint(size, rng) * np.exp(0.15 * _noise(size, 4, 4, rng) + 0.03 * _noise(size, size, size, rng))
    corners = np.array([[0, 0], [size, 0], [size, size], [0, size]], np.float32)
    tilt = cv2.getPerspectiveTransform(corners, corners + rng.normal(0, size / 9, (4, 2)).astype(np.float32))
    return cv2.warpPerspective(_bytes(image), tilt, (size, size), borderMode=cv2.BORDER_REFLECT)


def _bytes(image: np.ndarray) -> np.ndarray:
    return (image.clip(0, 1) * 255).astype(np.uint8)


def _noise(size: int, rows: int, columns: int, rng: Generator) -> np.ndarray:
    """(size, size, 1) smooth noise, with about that many bumps down and across."""
    bumps = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(bumps, (size, size), interpolation=cv2.INTER_CUBIC)[..., None]


def _colour(rng: Generator) -> np.ndarray:
    if rng.random() < 0.25:
        return rng.random(3)
    hsv = rng.uniform((2, 0.15, 0.3), (42, 0.75, 1)).astype(np.float32)
    return cv2.cvtColor(hsv[None, None], cv2.COLOR_HSV2RGB)[0, 0]


def _grain(size: int, rng: Generator) -> np.ndarray:
    rings = np.arange(size)[None, :, None] / size + rng.uniform(0.01, 0.08) * _noise(size, 3, 6, rng)
    streaks = np.sin(rings * rng.uniform(30, 200)) + _noise(size, 6, size // 2 + 1, rng)
    return np.exp(rng.uniform(0.02, 0.13) * streaks * (0.8, 1, 1.2))


def _wood(size: int, rng: Generator) -> np.ndarray:
    plank = np.arange(size) * rng.integers(1, 10) / size
    shade = rng.uniform(0.8, 1.15, 10)[plank.astype(int)] * np.where(plank % 1 < 0.04, 0.6, 1)
    return _colour(rng) * _grain(size, rng) * shade[None, :, None]


def _brick(size: int, rng: Generator) -> np.ndarray:
    y, x = np.mgrid[:size, :size] * rng.uniform(5, 30) / size
    length, joint = rng.uniform(1, 3), rng.uniform(0.05, 0.2)
    x = x / length + y.astype(int) % 2 * rng.choice((0, 0.5))
    bricks = _colour(rng) * rng.uniform(0.75, 1.2, (32, 32, 1))[y.astype(int), x.astype(int)]
    mortar = (y % 1 < joint) | (x % 1 < joint / length)
    return np.where(mortar[..., None], rng.uniform(0.1, 0.9), bricks)


def _chequers(size: int, rng: Generator) -> np.ndarray:
    dark = (np.mgrid[:size, :size] * rng.integers(5, 24) // size).sum(0) % 2 == 0
    board = np.where(dark[..., None], _colour(rng) * rng.uniform(0.3, 0.9), _colour(rng)) * _grain(size, rng)
    return _scatter(board, int(rng.integers(40)), rng)


def _heap(size: int, rng: Generator) -> np.ndarray:
    return _scatter(_wood(size, rng), int(rng.integers(20, 150)), rng)


def _scatter(image: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Strew shaded, rounded things over an image."""
    size = len(image)
    canvas, colours = _bytes(image), [_colour(rng) for _ in range(4)]
    for _ in range(count):
        centre, angle = rng.uniform(0, size, 2), rng.uniform(0, 180)
        axes = size * np.exp(rng.uniform(-3.8, -2)) * np.array([1, rng.uniform(0.3, 1)])
        colour = colours[rng.integers(4)] * rng.uniform(180, 280)
        for inwards in np.linspace(0, 0.8, 5):
            box = (tuple(centre - inwards * axes / 6), tuple(axes * (1 - inwards)), angle)
            cv2.ellipse(canvas, box, tuple(colour * (0.65 + inwards**0.5 / 2)), -1, cv2.LINE_AA)
    return canvas / 255
