"""Train the default model: first its networks, then the forest on the regions that they find."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import Field, PositiveFloat

from handforest.data.frames import Frame
from handforest.errors import ModelError
from handforest.features.probes import channel_probes, contrast_probes, rival_probes
from handforest.features.resample import resize_labels, scale_size
from handforest.forest.patches import Example, draw_weighted
from handforest.forest.route import margin_for
from handforest.forest.trees import Forest, probe_reach
from handforest.methods.hands.locator import Locator
from handforest.methods.hands.method import Hands
from handforest.methods.hands.options import Judgement, Options, Zoom
from handforest.methods.hands.reader import Reader
from handforest.methods.hands.training.memory import remember
from handforest.methods.hands.training.networks.recipe import NetworksRecipe
from handforest.methods.hands.zoomed import GUESS, GUIDED, LIKELIHOOD, LUV, PART_MAPS
from handforest.model.method import Region
from handforest.model.store import load_model
from handforest.training.augment import Labelled
from handforest.training.colour import ColourRecipe
from handforest.training.networks.stage import needing_torch
from handforest.training.recipe import Work


class HandsRecipe(ColourRecipe):
    networks: NetworksRecipe | None = None  # without it, the shipped networks are reused
    zoom: Zoom | None = None  # this and the next are by default those that the networks came with
    judgement: Judgement | None = None
    reach: int = Field(4, ge=1, le=32)  # of the probes, in channel pixels
    # How often a patch is centred on background, thumb, finger, palm, forearm and unnamed hand.
    balance: tuple[PositiveFloat, ...] = Field((1, 8, 2, 1, 1, 0.7), min_length=6, max_length=6)
    memory: int = Field(12_000, ge=100, le=1_000_000)  # cells that the model keeps for teaching

    def probes(self) -> np.ndarray:
        return np.concatenate(
            [
                channel_probes(LUV, self.reach, 4),
                contrast_probes(LUV, self.reach, 2),
                channel_probes([GUESS, *PART_MAPS], self.reach, 2),
                rival_probes(PART_MAPS, self.reach, 3),
                channel_probes([LIKELIHOOD, *GUIDED], self.reach),
                rival_probes([GUESS, LIKELIHOOD, *GUIDED], self.reach, 3),
            ]
        )

    def train(self, work: Work) -> tuple[Hands, Forest]:
        method, probes = self._method(work), self.probes()
        reach = probe_reach(probes)

        def examples(frame: Labelled, count: int, rng: np.random.Generator) -> list[Example]:
            regions = method.regions(Frame(0, 0.0, frame.rgb), self.defaults)
            share = -(-count // max(len(regions), 1))
            return [self._example(region, frame.parts_for(region), reach, share, rng) for region in regions]

        forest = self.grow(examples, probes, work)
        memory = remember(method, work.samples, self.memory, self.seed)
        return replace(method, locator=replace(method.locator, memory=memory)), forest

    def _example(
        self, region: Region, labels: np.ndarray, reach: int, count: int, rng: np.random.Generator
    ) -> Example:
        """Patches are drawn by `balance`, and more where the guided guess leaves doubt."""
        shrink, margin = self.forest.shrink, margin_for(reach)
        size = scale_size(region.size, 1, shrink)
        labels, stack = resize_labels(labels, size), region.stack(size, shrink, margin)
        guess = resize_labels(stack[GUIDED.start, margin:-margin, margin:-margin], size)
        weights = np.pad(self.balance, (0, 250))[labels] * np.where((guess > 8) | (labels > 0), 1, 0.15)
        return Example(stack, margin, labels, draw_weighted(weights, count, rng))

    def _method(self, work: Work) -> Hands:
        is_file = bool(work.locator and work.locator.lower().endswith(".onnx"))
        trains = None if work.locator else self.networks
        name = trains.start if trains else "hands" if is_file else work.locator or "hands"
        donor = _hands_of(name)
        locator = Locator.from_onnx(
            Path(str(work.locator)).read_bytes() if is_file else donor.locator.network.onnx
        )
        if locator.is_plain and not trains:
            return Hands(Options(**(self.zoom or donor.options).model_dump()), locator, None)
        known = donor if donor.reader else _hands_of("hands")  # a model of format 1 has no reader to give
        reader = known.reader
        assert reader
        if trains:
            locator, reader = self._train_networks(trains, reader, work)
        options = known.options.model_dump() | (self.zoom.model_dump(exclude_unset=True) if self.zoom else {})
        return Hands(
            Options(**options | {"judgement": self.judgement or known.options.judgement}), locator, reader
        )

    def _train_networks(self, recipe: NetworksRecipe, reader: Reader, work: Work) -> tuple[Locator, Reader]:
        with needing_torch("reuse the shipped ones with --locator hands"):
            from handforest.methods.hands.training.networks.train import train_networks
        return train_networks(recipe, load_model(recipe.start), reader, work, self.seed, self.hand_classes)


def _hands_of(name: str) -> Hands:
    model = load_model(name)
    if not isinstance(model.method, Hands):
        raise ModelError(f"the model '{model.name}' has no locator")
    return model.method
