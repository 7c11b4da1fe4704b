"""Label images as labelling tools save them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from handforest.data.images import open_image
from handforest.data.labels import PALETTE, Part
from handforest.datasets.classes import OPTION, parse_classes
from handforest.errors import InputError

_MAX_CLASSES = 16  # a grey mask with no higher value numbers its hands
_ALIKE = 40  # levels within which two colours are one, as after compression
_LEAST_FLAT = 0.0005  # of a mask must be flat in a colour for that to be a class, and not a soft edge
_BACKGROUND = 0.75  # of the border, and half of the whole, is what a background covers


def levels_in(image: Image.Image) -> set[int]:
    """Those that occur in a grey or palette image."""
    return {level for level, count in enumerate(image.histogram()) if count}


def part_labels(image: Image.Image, path: Path) -> np.ndarray:
    levels = levels_in(image)
    is_mask = image.mode == "L" and levels == {0, 255}
    if image.mode not in ("P", "L") or is_mask or not levels <= set(Part):
        raise InputError(
            f"{path}: labels are palette or grey PNGs of 0 to 5 and 255; "
            "black-and-white masks go in a folder named mask"
        )
    return np.array(image)


def numbered_hands(image: Image.Image, path: Path) -> np.ndarray:
    labels = part_labels(image, path)
    return np.where((labels > 0) & (labels != int(Part.UNKNOWN)), np.uint8(Part.HAND), labels)


def names_parts(paths: Iterable[Path]) -> bool:
    """Whether a set's 1 and 2 are thumb and finger. Without a palm or our colours, they number hands."""
    for path in paths:
        with open_image(path) as image:
            is_ours = image.mode == "P" and (image.getpalette() or [])[3:6] == PALETTE[Part.THUMB].tolist()
            if is_ours or levels_in(image) - {0, 1, 2, 255}:
                return True
    return False


def mask_labels(image: Image.Image, path: Path, hand_classes: str | None = None) -> np.ndarray:
    """Each pixel goes to the nearest of the mask's flat colours, so soft edges and JPEG noise do no harm."""
    if image.mode[0] in "I1LF" and not image.has_transparency_data:
        grey = np.asarray(image, np.float32)
        if image.format != "JPEG" and grey.max() <= _MAX_CLASSES and np.array_equal(grey, grey.round()):
            names = [name for name in parse_classes(hand_classes) if name.isdecimal()]
            return _as_labels(np.isin(grey, list(map(int, names))) if names else grey > 0)
        scale = 1 if image.mode == "L" else 255 / grey.max()
        rgb = cv2.cvtColor(cv2.convertScaleAbs(grey, alpha=scale), cv2.COLOR_GRAY2RGB)
    else:
        rgba = np.asarray(image.convert("RGBA"))
        rgb = cv2.multiply(rgba[..., :3], cv2.merge([rgba[..., 3]] * 3), scale=1 / 255)
        if image.format != "JPEG" and rgb.max() <= _MAX_CLASSES:
            return _as_labels(rgb.max(axis=2) > 0)
    colours = _flat_colours(rgb)
    nearest = np.argmin([np.abs(rgb - colour).sum(axis=2) for colour in colours], axis=0)
    return _as_labels(np.isin(nearest, _hands(colours, nearest, path, hand_classes)))


def require_colours(paths: Sequence[Path], hand_classes: str) -> None:
    """Refuse colours that are in no mask."""
    for path in paths:
        with open_image(path) as image:
            if mask_labels(image, path, hand_classes).any():
                return
    raise InputError(f"{paths[0].parent}: no mask has any of the colours {hand_classes!r}")


def _as_labels(mask: np.ndarray) -> np.ndarray:
    return mask * np.uint8(Part.HAND)


def _flat_colours(rgb: np.ndarray) -> list[np.ndarray]:
    """Commonest first. A hand too thin to be flat anywhere is found by its contrast."""
    is_flat = cv2.morphologyEx(rgb, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2) <= 4
    pixels = rgb[is_flat if is_flat.any() else ~is_flat].astype(np.int32)
    keys, counts = np.unique(pixels @ (1 << 16, 1 << 8, 1), return_counts=True)
    colours: list[np.ndarray] = []
    for key in keys[np.argsort(-counts)][
        : max(np.count_nonzero(counts > _LEAST_FLAT * is_flat.size), 1)
    ].tolist():
        colour = np.array([key >> 16, key >> 8 & 255, key & 255], np.int16)
        if all(np.abs(colour - other).max() > _ALIKE for other in colours):
            colours.append(colour)
    contrast = np.abs(rgb - colours[0]).max(axis=2)
    if len(colours) == 1 and contrast.max() > _ALIKE:
        colours.append(rgb.reshape(-1, 3)[contrast.argmax()].astype(np.int16))
    return colours


def _hands(colours: list[np.ndarray], nearest: np.ndarray, path: Path, given: str | None) -> list[int]:
    """Which of the colours are hand."""
    names = ["#" + bytes(colour.tolist()).hex() for colour in colours]
    if named := [name for name in parse_classes(given) if re.fullmatch("#[0-9a-f]{6}", name)]:
        wanted = np.array([list(bytes.fromhex(name[1:])) for name in named])
        return [n for n, colour in enumerate(colours) if np.abs(wanted - colour).max(axis=1).min() <= _ALIKE]
    is_black = [colour.max() <= _ALIKE for colour in colours]
    if len(colours) == 1:
        return [0] if colours[0].min() > 255 - _ALIKE else []
    border = np.concatenate([nearest[0], nearest[-1], nearest[:, 0], nearest[:, -1]])
    around = [n for n in range(2) if np.mean(border == n) > _BACKGROUND and np.mean(nearest == n) > 0.5]
    if len(colours) == 2 and any(is_black) and (not around or is_black[around[0]]):
        return [is_black.index(False)]
    if len(colours) == 2 and around and not any(is_black):
        return [1 - around[0]]
    raise InputError(
        f"{path}: nothing tells which of its colours are hands: {', '.join(names[:12])}. "
        f"Name them with {OPTION}, as in {','.join(names[1:12])!r}"
    )
