"""Every picture that the networks learn from, in memory."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from handforest.data.images import list_images, read_image
from handforest.data.labels import Part, is_hand
from handforest.datasets.listing import list_samples
from handforest.datasets.samples import Sample
from handforest.errors import InputError
from handforest.methods.hands.training.networks.recipe import NetworksRecipe, Panoramas
from handforest.methods.hands.training.pictures.completing import SIGNS, Labeller, completed
from handforest.methods.hands.training.pictures.picture import Mark, Picture, measure
from handforest.methods.hands.training.pictures.scenery import material, panorama_view
from handforest.support.batches import map_batches
from handforest.support.progress import Progress
from handforest.synthetic.limbs import random_limb

_SCENERY_SIDE = 384
_RENDER_SIDE = 256

Maker = Callable[[], Picture]


class Bank:
    """Each method draws a picture, as often as its weight says. Do not write to it."""

    def __init__(self, pictures: list[Picture], weights: np.ndarray) -> None:
        self.pictures, self.weights = pictures, weights
        has_hand = np.array([bool(picture.hands) for picture in pictures])
        if not has_hand.any():
            raise InputError("networks.sets: no frame has a hand labelled")
        is_empty = np.array([not picture.parts.any() and not picture.is_cutout for picture in pictures])
        self.any, self.with_hand, self.without_hand = (
            partial(self._draw, np.cumsum(weights * which)) for which in (True, has_hand, is_empty)
        )

    def _draw(self, totals: np.ndarray, rng: Generator) -> Picture:
        return self.pictures[np.searchsorted(totals, rng.random() * totals[-1], "right")]


def load_bank(
    recipe: NetworksRecipe,
    data: Path,
    label: Labeller,
    seed: int,
    progress: Progress,
    hand_classes: str | None = None,
) -> Bank:
    """`label` is the model that training starts from. It fills in what a set leaves unlabelled."""
    sources: list[tuple[list[Maker], float]] = [
        (
            [
                partial(_read, sample, label, name in recipe.cutouts)
                for sample in list_samples(data / name, None, hand_classes)
            ],
            weight,
        )
        for name, weight in (recipe.sets | recipe.cutouts).items()
    ]

    def drawn(painters: list[Callable[[Generator], Picture]], count: int) -> list[Maker]:
        return [partial(painters[i % len(painters)], np.random.default_rng([seed, i])) for i in range(count)]

    if recipe.panoramas:
        rooms = [partial(_view, image) for image in _panoramas(recipe.panoramas, data)]
        sources.append((drawn([*rooms], recipe.panoramas.count), recipe.panoramas.weight))
    if recipe.rendered:
        sources.append((drawn([_render], recipe.rendered.count), recipe.rendered.weight))
    sources.append((drawn([_material], recipe.textures.count), recipe.textures.weight))
    makers = [make for source, _ in sources for make in source]
    pictures = list(map_batches(lambda make: make(), makers, "Reading the networks' frames", progress))
    return Bank(pictures, np.array([weight / len(source) for source, weight in sources for _ in source]))


def _read(sample: Sample, label: Labeller, is_cutout: bool) -> Picture:
    rgb, parts = sample.read_colour()
    picture = completed(rgb, parts, sample.read_hands(parts), label)
    picture.is_cutout = is_cutout and bool(picture.hands)
    return picture


def _render(rng: Generator) -> Picture:
    while True:
        canvas, side, landmarks = random_limb(rng, (_RENDER_SIDE, _RENDER_SIDE))
        parts, drawn = canvas.labels(), canvas.nearness > 0
        centre, size = measure(is_hand(parts, forearm=False))
        if size > _RENDER_SIDE / 8:  # else its own arm hides it
            break
    red, green, blue = cv2.split(canvas.rgb)
    parts[drawn & (parts == 0) & (red > green) & (green >= blue) & (red < 2.0 * blue)] = (
        Part.UNKNOWN
    )  # upper arm
    rgb = cv2.GaussianBlur(canvas.rgb, (3, 3), 0.5)
    return Picture(rgb, parts, drawn.astype(np.uint8), [Mark(centre, size, SIGNS[side], landmarks)], True)


def _panoramas(panoramas: Panoramas, data: Path) -> list[np.ndarray]:
    folder = data / panoramas.folder
    used = [path for index, path in enumerate(sorted(list_images(folder))) if index % panoramas.hold_out]
    if not used:
        raise InputError(f"{folder}: expected at least two panoramas")
    return [read_image(path) for path in used]


def _view(panorama: np.ndarray, rng: Generator) -> Picture:
    return Picture.empty(panorama_view(panorama, _SCENERY_SIDE, rng))


def _material(rng: Generator) -> Picture:
    return Picture.empty(material(_SCENERY_SIDE, rng))
