"""Train the default model: first the locator, then the forest on the regions that it finds."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import Field, PositiveFloat

from handforest.errors import InputError, ModelError
from handforest.features.probes import channel_probes, contrast_probes, rival_probes
from handforest.features.resample import resize_labels, scale_size
from handforest.forest.patches import Example, draw_weighted
from handforest.forest.route import margin_for
from handforest.forest.trees import Forest, probe_reach
from handforest.methods.hands.method import Located, Zoom
from handforest.methods.hands.network import Network
from handforest.methods.hands.training.locator.recipe import LocatorRecipe
from handforest.methods.hands.training.memory import remember
from handforest.methods.hands.zoomed import GUESS, GUIDED, LIKELIHOOD, LUV, PART_MAPS
from handforest.model.method import Region
from handforest.model.store import load_model
from handforest.training.colour import ColourRecipe
from handforest.training.recipe import Job


class HandsRecipe(ColourRecipe):
    locator: LocatorRecipe | None = None  # without it, the shipped locator is reused
    zoom: Zoom = Field(default_factory=Zoom)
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

    def train(self, job: Job) -> tuple[Located, Forest]:
        method, probes = Located(self.zoom, self._network(job)), self.probes()
        reach = probe_reach(probes)

        def examples(
            rgb: np.ndarray, labels: np.ndarray, count: int, rng: np.random.Generator
        ) -> list[Example]:
            regions = method.regions(rgb, self.defaults)
            return [
                self._example(region, labels[region.box.slices], reach, -(-count // len(regions)), rng)
                for region in regions
            ]

        forest = self.grow(examples, probes, job)
        return replace(method, memory=remember(method, job.samples, self.memory, self.seed)), forest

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

    def _network(self, job: Job) -> Network:
        if job.locator and job.locator.lower().endswith(".onnx"):
            return Network(Path(job.locator).read_bytes())
        if job.locator or self.locator is None:
            donor = load_model(job.locator or "hands")
            if not isinstance(donor.method, Located):
                raise ModelError(f"the model '{donor.name}' has no locator")
            return donor.method.network
        try:
            from handforest.methods.hands.training.locator.train import train_locator
        except ModuleNotFoundError as error:
            raise InputError(
                f"training a locator needs {error.name}: install the extra with pip install '.[locator]', "
                "or reuse the shipped one with --locator hands"
            ) from None
        return Network(train_locator(self.locator, job.data, job.shared_checkpoints, self.seed, job.progress))
