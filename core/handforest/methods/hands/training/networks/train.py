"""Training the networks further, from those of a model to new ONNX files."""

import hashlib
from functools import partial

import cv2
import numpy as np
import torch
from torch import Tensor

from handforest.methods.hands.locator import Locator
from handforest.methods.hands.method import Hands
from handforest.methods.hands.reader import SIDE, Reader
from handforest.methods.hands.training.networks.locator import LocatorNet, ShippedLocator
from handforest.methods.hands.training.networks.losses import locator_losses
from handforest.methods.hands.training.networks.reader import ReaderNet, reader_loss
from handforest.methods.hands.training.networks.recipe import NetworksRecipe
from handforest.methods.hands.training.pictures.bank import Bank, load_bank
from handforest.methods.hands.training.pictures.crops import CLOSE, WIDE, Cropper
from handforest.methods.hands.training.pictures.portraits import Portraits
from handforest.methods.hands.training.pictures.subjects import Subjects, find_subjects
from handforest.methods.hands.training.pictures.targets import targets_of
from handforest.model.model import Model
from handforest.pipeline.segmenter import Segmenter
from handforest.training.networks.loop import Run, batch
from handforest.training.networks.onnx_files import (
    load_convolutions,
    read_convolutions,
    to_onnx,
)
from handforest.training.recipe import Work

_EXAMPLE = torch.zeros(1, 64, 96, 3, dtype=torch.uint8)


def train_networks(
    recipe: NetworksRecipe, start: Model, reader: Reader, work: Work, seed: int, hand_classes: str | None
) -> tuple[Locator, Reader]:
    """Called again with the same arguments, it goes on where it stopped."""
    assert isinstance(start.method, Hands)
    bank = load_bank(recipe, work.data, Segmenter(start), seed, work.progress, hand_classes)
    first = start.method.locator.network.onnx
    # So that a changed recipe or dataset never resumes from stale checkpoints.
    sums = [(cv2.sumElems(each.rgb), cv2.sumElems(each.parts), each.hands) for each in bank.pictures]
    digest = hashlib.sha256(
        f"{recipe.model_dump_json()} {seed} {sums}".encode() + first + reader.network.onnx
    )
    run = Run(
        work.shared_checkpoints / f"networks-{digest.hexdigest()[:12]}",
        seed,
        recipe.checkpoint_every,
        work.progress,
    )
    _, decoys = find_subjects(bank, Locator.from_onnx(first), work.progress)
    locator = Locator.from_onnx(train_locator(recipe, bank, decoys, first, run))
    if recipe.reader.steps:
        portraits = Portraits(bank, *find_subjects(bank, locator, work.progress), recipe.mixing)
        reader = Reader(train_reader(recipe, portraits, reader.network.onnx, run))
    return locator, reader


def train_locator(recipe: NetworksRecipe, bank: Bank, decoys: Subjects, start: bytes, run: Run) -> bytes:
    torch.manual_seed(run.seed)
    locator = LocatorNet()
    load_convolutions(locator, _EXAMPLE, start)
    locator.to(memory_format=torch.channels_last)
    run.fit("locator", recipe.locator, locator, partial(_locator_loss, locator, recipe, bank, decoys))
    return to_onnx(ShippedLocator(locator), _EXAMPLE, ["maps", "features", "outline"], any_size=True)


def _locator_loss(
    locator: LocatorNet, recipe: NetworksRecipe, bank: Bank, decoys: Subjects, rng: np.random.Generator
) -> Tensor:
    """A third of the batch is like whole frames, and the rest like closer looks. They cost about alike."""
    n_wide = recipe.locator.batch // 3
    terms: list[Tensor] = []
    for framing, count in ((WIDE, n_wide), (CLOSE, recipe.locator.batch - n_wide)):
        cropper = Cropper(bank, framing, recipe.mixing, decoys)
        crops = [cropper.crop(rng) for _ in range(count)]
        targets = batch(map(targets_of, crops))
        output = locator(torch.from_numpy(np.stack([crop.rgb for crop in crops])), framing is CLOSE)
        terms += locator_losses(output, targets).values()
    return torch.stack(terms).sum()


def train_reader(recipe: NetworksRecipe, portraits: Portraits, start: bytes, run: Run) -> bytes:
    reader, example = (
        ReaderNet.shaped_like(read_convolutions(start)),
        torch.zeros(1, SIDE, SIDE, 3, dtype=torch.uint8),
    )
    load_convolutions(reader, example, start)
    reader.to(memory_format=torch.channels_last)

    def loss(rng: np.random.Generator) -> Tensor:
        images, *targets = batch([portraits.draw(rng) for _ in range(recipe.reader.batch)])
        return reader_loss(reader(images), *targets)

    run.fit("reader", recipe.reader, reader, loss)
    return to_onnx(reader, example, ["answers"], any_size=False)
