"""Changes to a crop, in place, each aimed at one way in which colour misleads."""

import cv2
import numpy as np
from numpy.random import Generator

from handforest.data.labels import Part
from handforest.methods.hands.training.pictures.chance import (
    LEVELS,
    any_colour,
    field,
    grey,
    lit,
    log_uniform,
    shaded,
    toned,
    warm_colour,
)
from handforest.methods.hands.training.pictures.picture import Picture, blend, soft

_FOREARM = int(Part.FOREARM)


def change_skin(crop: Picture, rng: Generator) -> None:
    """Make the hands darker, or a little paler, and keep their highlights."""
    melanin = rng.uniform(-0.25, 1)
    absorbed = melanin * (0.55 + np.array([0, 0.5, 1]) * rng.uniform(-0.1, 0.4))
    curves = LEVELS ** (1 + melanin * rng.uniform(0, 0.6)) * np.exp(rng.uniform(-0.07, 0.07, 3) - absorbed)
    if rng.random() < 0.2:  # against the light
        curves = LEVELS * np.full(3, rng.uniform(0.25, 0.6))
    blend(crop.rgb, toned(crop.rgb, curves), soft(crop.skin()))


def add_gloves(crop: Picture, rng: Generator) -> None:
    """Rubber, leather or knitting, often of two colours. Some have a long cuff, which counts as hand."""
    side, size, skin = len(crop.rgb), max(hand.size for hand in crop.hands), crop.skin()
    glove = skin & (crop.parts != _FOREARM)
    if not glove.any():
        return
    if rng.random() < 0.5:
        cuff = skin & ~glove & (_distance(glove) < size * rng.uniform(0.1, 1.3))
        crop.parts[cuff], glove = Part.HAND, glove | cuff
    if size > 30 and rng.random() < 0.5:  # thick fingers
        brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (1 + 2 * round(size / 45),) * 2)
        padding = cv2.dilate(glove.view(np.uint8), brush).view(bool) & ~skin
        crop.owners[padding] = cv2.dilate(crop.owners, brush)[padding]
        crop.parts[padding] = Part.HAND
    else:
        padding = np.zeros_like(glove)

    weights, blur = glove.astype(np.float32), (1 + 2 * round(size * rng.uniform(0.01, 0.05) + 0.5),) * 2
    light = cv2.blur(grey(crop.rgb) * weights, blur) / (cv2.blur(weights, blur) + 1e-4) + 0.05
    light = (light / light[glove].mean()).clip(0.2, 2) ** rng.uniform(0.5, 1.5)
    folds = [min(side, max(2, round(side / size * log_uniform(rng, 3, 30)))) for _ in "yx"]
    light *= np.exp(field(rng, side, *folds) * rng.uniform(0, 0.2))
    cloth = shaded(any_colour(rng) * 0.9, light)
    if rng.random() < 0.3:
        blend(cloth, shaded(any_colour(rng), light), _stitches(rng, side, size))
    if (pick := rng.random()) < 0.4:
        bumps = max(2, round(side / size * 1.5))
        patch = crop.parts == rng.integers(1, 4) if pick < 0.15 else field(rng, side, bumps, bumps) > 0.3
        blend(cloth, shaded(any_colour(rng), light), soft(patch))
    blend(crop.rgb, cloth, soft(glove | padding))


def _stitches(rng: Generator, side: int, size: float) -> np.ndarray:
    """(side, side) float32 shares of a second yarn: flecks, in bands or all over."""
    n_flecks, n_bands = (
        min(side, max(2, round(side / size * log_uniform(rng, *span)))) for span in ((12, 50), (2, 8))
    )
    bands = field(rng, side, *rng.permutation([n_bands, 2])) * rng.uniform(0, 2)
    return (field(rng, side, n_flecks, n_flecks) + bands - rng.uniform(0, 0.7)).clip(0, 1)


def add_tattoos(crop: Picture, rng: Generator) -> None:
    """Lines of ink or henna, straight or winding."""
    side, size = len(crop.rgb), max(hand.size for hand in crop.hands)
    bumps = min(side // 3, max(2, round(side / size * log_uniform(rng, 1, 6))))
    lines = np.zeros((side, side), np.uint8)
    if rng.random() < 0.5:
        lines[np.abs(field(rng, side, bumps, bumps)) < rng.uniform(0.05, 0.3)] = 255
    else:
        strokes = rng.integers(-side // 4, side * 5 // 4, (min(4 * bumps, 40), 2, 2), np.int32)
        cv2.polylines(lines, list(strokes), False, 255, max(1, round(size * rng.uniform(0, 0.06))))
    ink = shaded(any_colour(rng) * rng.uniform(0.1, 0.5), np.ones((side, side), np.float32))
    blend(crop.rgb, ink, soft((lines > 0) & crop.skin()) * min(rng.uniform(0.6, 1.3), 1))


def add_sleeves(crop: Picture, rng: Generator) -> None:
    """Dress the forearms in cloth, often of a warm colour, which makes them background."""
    side, skin, forearm = len(crop.rgb), crop.skin(), crop.parts == _FOREARM
    size = max(hand.size for hand in crop.hands)
    covered = forearm & (_distance(skin & ~forearm) > size * rng.random() ** 2)
    if not covered.any():
        return
    sleeve = (_distance(covered) < 1 + size * rng.uniform(0, 0.12)) & (covered | ~skin)
    tone = np.array(cv2.mean(crop.rgb, skin.view(np.uint8))[:3]) / 255
    colour = warm_colour(rng, 0.8, 2.5) * rng.uniform(0.35, 1) if rng.random() < 0.5 else any_colour(rng)
    if (
        np.linalg.norm(colour - tone) < 0.16
    ):  # cloth of the very colour of this skin could not be told from it
        colour = colour * 0.45
    light = ((grey(crop.rgb) + 0.05) / float(tone.mean() + 0.05)).clip(0.5, 1.4) ** rng.uniform(0.3, 1)
    crop.cover(shaded(colour, light * folds(rng, side)), sleeve)


def tint(crop: Picture, rng: Generator) -> None:
    """Give everything of one colour, such as a shirt, a door or a held bowl, a colour near that of skin."""
    chosen = crop.rgb[tuple(rng.integers(len(crop.rgb), size=2))]
    distance = grey(cv2.absdiff(crop.rgb, np.array([*chosen, 0.0])))
    alike = (2 - distance / rng.uniform(0.04, 0.12)).clip(0, 1) * (crop.parts == int(Part.BACKGROUND))
    light = (grey(crop.rgb) + 0.1) / float(chosen.mean() / 255 + 0.1)
    blend(crop.rgb, shaded(warm_colour(rng, 0.2, 1.6) * rng.uniform(0.35, 0.95), light), alike)


def lay_over(crop: Picture, scenery: np.ndarray, rng: Generator, centre: np.ndarray, size: float) -> None:
    """A bar or a blob of scenery, in front of the hands or behind them: a tool, a bowl or a card."""
    shape, length = np.zeros(crop.parts.shape, np.uint8), size * log_uniform(rng, 0.6, 4)
    width = size * (log_uniform(rng, 0.08, 0.45) if length > 1.3 * size else rng.uniform(0.3, 0.9))
    behind = rng.random() < 0.4
    place = centre + rng.normal(0, 0.55 * size, 2)
    box = (tuple(place), (length, width * (2.5 if behind else 1)), rng.uniform(0, 180))
    if rng.random() < 0.5:
        cv2.ellipse(shape, box, 1, -1)
    else:
        cv2.fillConvexPoly(shape, cv2.boxPoints(box).astype(np.int32), 1)
    rounded = 1 - rng.uniform(0, 0.5) * np.exp(-_distance(shape == 0) / (0.2 * width + 0.5))
    crop.cover(lit(scenery, rounded), shape.view(bool) & ~crop.skin() if behind else shape.view(bool))


def folds(rng: Generator, side: int) -> np.ndarray:
    """(side, side) float32 factors on the light that falls on cloth."""
    return np.exp(
        field(rng, side, 30, 10) * rng.uniform(0, 0.2) + field(rng, side, 10, 30) * rng.uniform(0, 0.2)
    )


def _distance(mask: np.ndarray) -> np.ndarray:
    """From each pixel to the nearest of a bool mask."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3).clip(0, 1e4)
