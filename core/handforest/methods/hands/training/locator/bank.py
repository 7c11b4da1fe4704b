"""Every training frame, in one tensor on the training device."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from handforest.data.labels import PARTS, Part, is_hand
from handforest.datasets.samples import list_samples
from handforest.errors import InputError
from handforest.methods.hands.training.locator.recipe import LocatorRecipe, Panoramas, Videos
from handforest.methods.hands.training.locator.scenery import material, panorama_view
from handforest.support.images import list_images, read_image
from handforest.support.progress import Progress

# A frame and its labels are nine layers, each from 0 to 1, which are warped and blended as one.
RGB = slice(0, 3)
HAND = slice(3, 4)  # the share of the pixel that is hand; 0 where unknown
KNOWN = slice(4, 5)  # the share that has a label
PART = slice(5, 9)  # the share that is each of `PARTS`; these sum to less than HAND where parts are unknown
N_LAYERS = 9

Reader = Callable[[], tuple[np.ndarray, np.ndarray | Part]]  # gives RGB, and labels or one label for all


@dataclass
class Bank:
    layers: Tensor  # (N, 9, size, size) uint8; each frame is stretched to the square
    aspect: Tensor  # (N,) width over height before that
    weight: Tensor  # (N,) how often each frame is drawn
    scenery: Tensor  # (N,) bool: a panorama's view or a material


def load_bank(recipe: LocatorRecipe, data: Path, seed: int, device: torch.device, progress: Progress) -> Bank:
    size = recipe.stored_size
    sources: list[tuple[list[Reader], float, bool]] = [
        ([sample.read_colour for sample in list_samples(data / folder)], weight, False)
        for folder, weight in recipe.sets.items()
    ]
    if recipe.videos:
        sources.append((list(_video_frames(recipe.videos, data)), recipe.videos.weight, False))
    if recipe.panoramas:
        sources.append((_panorama_views(recipe.panoramas, data, size, seed), recipe.panoramas.weight, True))
    materials = _scenery([partial(material, size)], recipe.textures.count, seed)
    sources.append((materials, recipe.textures.weight, True))

    readers = [read for source, _, _ in sources for read in source]
    layers = torch.empty((len(readers), N_LAYERS, size, size), dtype=torch.uint8, device=device)
    aspects = []
    pool = ThreadPoolExecutor()
    try:
        for index, (frame, aspect) in enumerate(pool.map(partial(_read_layers, size=size), readers)):
            layers[index] = torch.from_numpy(frame)
            aspects.append(aspect)
            progress("Reading the locator's frames", index + 1, len(readers))
    finally:
        pool.shutdown(cancel_futures=True)
    if not layers[:, HAND].any():
        raise InputError(f"locator.sets: no frame has a hand labelled in {', '.join(recipe.sets)}")
    weights = [weight / len(source) for source, weight, _ in sources for _ in source]
    scenery = [made for source, _, made in sources for _ in source]
    return Bank(layers, *(torch.tensor(values, device=device) for values in (aspects, weights, scenery)))


def _read_layers(read: Reader, size: int) -> tuple[np.ndarray, float]:
    rgb, given = read()
    labels = np.broadcast_to(np.asarray(given, np.uint8), rgb.shape[:2])
    masks = [is_hand(labels), labels != int(Part.UNKNOWN), *(labels == int(part) for part in PARTS)]
    planes = [*cv2.split(rgb), *(mask * np.uint8(255) for mask in masks)]
    squares = [cv2.resize(plane, (size, size), interpolation=cv2.INTER_AREA) for plane in planes]
    return np.stack(squares), rgb.shape[1] / rgb.shape[0]


def _video_frames(videos: Videos, data: Path) -> Iterator[Reader]:
    for pattern in videos.patterns:
        paths = sorted(data.glob(pattern))
        if not paths:
            raise InputError(f"locator.videos: nothing matches {data / pattern}")
        for path in paths:
            capture = cv2.VideoCapture(str(path))
            if not capture.grab():
                raise InputError(f"{path}: not a video that can be read")
            for index in count():
                if index % videos.every == 0:
                    yield partial(_unlabelled, capture.retrieve()[1])
                if not capture.grab():
                    break


def _unlabelled(bgr: np.ndarray) -> tuple[np.ndarray, Part]:
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), Part.UNKNOWN


def _panorama_views(panoramas: Panoramas, data: Path, size: int, seed: int) -> list[Reader]:
    folder = data / panoramas.folder
    paths = sorted(list_images(folder))
    used = [path for index, path in enumerate(paths) if index % panoramas.hold_out]
    if not used:
        raise InputError(f"{folder}: expected at least two panoramas")
    images = [read_image(path) for path in used]
    return _scenery([partial(panorama_view, image, size) for image in images], panoramas.count, seed)


def _scenery(painters: list[Callable[[np.random.Generator], np.ndarray]], n: int, seed: int) -> list[Reader]:
    def paint(index: int) -> tuple[np.ndarray, Part]:
        return painters[index % len(painters)](np.random.default_rng([seed, index])), Part.BACKGROUND

    return [partial(paint, index) for index in range(n)]
