"""Train the two forests and the check of the method `depth`, on synthetic scenes, labelled depth or both."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from handforest.errors import InputError
from handforest.forest.grow import ForestRecipe
from handforest.forest.patches import Example
from handforest.forest.trees import MAX_REACH, Forest
from handforest.methods.depth.check import Check
from handforest.methods.depth.guide import Guide
from handforest.methods.depth.method import DepthMethod
from handforest.methods.depth.probes import finder_probes, per_pixel_probes, region_probes
from handforest.methods.depth.square import DepthOptions, RegionOptions
from handforest.methods.depth.training.check import blob_examples, fit_check
from handforest.methods.depth.training.examples import (
    Seen,
    finder_example,
    region_example,
    sightings,
)
from handforest.methods.depth.training.labelled import Labelled
from handforest.methods.depth.training.squares import Squares, places_in
from handforest.model.store import load_model
from handforest.support.batches import map_batches
from handforest.threads import Item
from handforest.training.networks.stage import Stage, needing_torch
from handforest.training.recipe import Work, WristRecipe
from handforest.training.trees import Pool, draw_frames, grow_forest

_MOST_VIEWS = 20_000  # for the finder
_BAG = 0.7  # of a forest's examples, the share that each tree takes
_CHECKPOINT_EVERY = 500  # steps of the guide
_CHECK_VIEWS = 2  # of each scene, for drawing one takes longer than labelling it


class FinderRecipe(ForestRecipe):
    """The first forest."""

    patch_size: Literal[4] = 4
    shrink: Literal[4] = 4
    near_share: float = Field(0.2, ge=0, le=0.8)  # of the patches, on a hand


class RegionRecipe(ForestRecipe):
    """The second forest. Its lengths are in pixels of the working size."""

    patch_size: int = Field(8, ge=1, le=32)
    shrink: Literal[1] = 1
    reach: int = Field(24, ge=1, le=MAX_REACH // 2)
    regions: int = Field(8000, ge=1, le=200_000)  # held in memory: 0.15 MB each
    features: Literal["all", "paper"] = "all"  # "paper": only the second paper's depth comparisons


class DepthRecipe(WristRecipe):
    sets: tuple[str, ...] = ()
    scenes: int = Field(0, ge=0, le=100_000)  # synthetic ones, held in memory: 0.3 MB each
    check_scenes: int = Field(0, ge=0, le=100_000)  # further synthetic ones, for the check on regions
    oversize: float = Field(0.0, ge=0, le=1)  # the share of frames made to seem 1.1 to 1.8 times as large
    finder: FinderRecipe = Field(default_factory=FinderRecipe)
    region: RegionOptions = Field(default_factory=RegionOptions)
    guide: Stage | None = None  # it needs PyTorch, and takes the check's place
    forest: RegionRecipe = Field(default_factory=RegionRecipe)

    @model_validator(mode="after")
    def _has_frames(self) -> Self:
        if not self.sets and not self.scenes:
            raise ValueError("there is nothing to train on: give sets, scenes or both")
        if self.only and self.scenes:
            raise ValueError("only applies to sets, so it cannot be used with scenes")
        if self.guide and (self.check_scenes or self.only or self.region.size % 16):
            raise ValueError("a guide takes no check_scenes and no only, and a region.size that 16 divides")
        return self

    def train(self, work: Work) -> tuple[DepthMethod, Forest]:
        frames = self._frames(work)
        options = DepthOptions(patch_size=self.forest.patch_size, region=self.region)
        donor = _depth_of(work.locator) if work.locator else None
        method = DepthMethod(donor.finder if donor else self.grow_finder(frames, work), options)
        if self.guide:
            method = replace(method, guide=self.train_guide(self.guide, method, frames, work))
        elif donor and donor.options.region == self.region and not (self.check_scenes or self.only):
            method = replace(
                donor, options=donor.options.model_copy(update={"patch_size": options.patch_size})
            )
        forest = self.grow_labeller(method, frames, work)
        if self.check_scenes:
            method = replace(method, check=self.fit_check(method, forest, work))
        return method, forest

    def grow_finder(self, frames: list[Labelled], work: Work) -> Forest:
        """Two quick scout trees come first, and show which things are mistaken for hands."""
        recipe, probes = self.finder, finder_probes()
        rng = np.random.default_rng([self.seed, 1])
        frames = [
            frame.varied(rng, self.oversize)
            for frame in draw_frames(frames, min(2 * len(frames), _MOST_VIEWS), rng)
        ]
        example = partial(finder_example, near_share=recipe.near_share)
        quick = recipe.model_copy(update={"trees": 2, "patches": recipe.patches // 6 + 1})
        scouts = self._grow("scouts", quick, probes, example, frames, len(frames) // 8 + 1, work)
        return self._grow(
            "finder", recipe, probes, partial(example, scouts=scouts), frames, len(frames), work
        )

    def train_guide(self, stage: Stage, method: DepthMethod, frames: list[Labelled], work: Work) -> Guide:
        with needing_torch("leave the key guide out"):
            from handforest.methods.depth.training.guide_net import train_guide
            from handforest.training.networks.loop import Run
        rng, places = np.random.default_rng([self.seed, 3]), []
        for index, frame in enumerate(frames):
            work.progress("Finding squares", index + 1, len(frames))
            frame = frame.resized(rng, self.oversize)
            places += places_in(frame, method.find(frame.readings, guided=True)[0], self.region)
        if not places:
            raise InputError("no hand is large enough for the guide to learn from: add frames or scenes")
        run = Run(work.checkpoints, self.seed, _CHECKPOINT_EVERY, work.progress)
        return Guide(train_guide(stage, Squares(places, self.region), run), self.region)

    def grow_labeller(self, method: DepthMethod, frames: list[Labelled], work: Work) -> Forest:
        """The frames are varied afresh, so that the finder errs on them much as it will on new ones."""
        recipe, rng = self.forest, np.random.default_rng(self.seed)
        seen: list[Seen] = []
        frames = frames[: recipe.regions]
        for index, frame in enumerate(frames):
            work.progress("Finding hands", index + 1, len(frames))
            seen += sightings(method, frame.varied(rng, self.oversize))
        if not seen:
            raise InputError("the first forest finds no hand in the training frames: add frames or scenes")
        probes = (
            region_probes(recipe.reach, bool(method.guide), rng)
            if recipe.features == "all"
            else per_pixel_probes(recipe.reach)
        )
        example = partial(region_example, method=method, reach=recipe.reach)
        return self._grow(
            "labeller", recipe, probes, example, seen, min(recipe.regions, 16 * len(seen)), work
        )

    def fit_check(self, method: DepthMethod, forest: Forest, work: Work) -> Check:
        """On scenes that the forests have not seen, for they are too sure of those that they have."""
        rng = np.random.default_rng([self.seed, 2])
        examples: list[tuple[np.ndarray, bool]] = []
        stride = min(self.defaults.stride, forest.patch_size)
        settings = self.defaults.model_copy(update={"stride": stride, "threshold": 0.5})
        for index in range(self.check_scenes):
            work.progress("Sampling for the check", index + 1, self.check_scenes)
            scene = self._scene(self.scenes + index)
            for _ in range(_CHECK_VIEWS):
                examples += blob_examples(method, forest, scene.varied(rng, self.oversize), settings)
        if len({is_hand for _, is_hand in examples}) < 2:
            raise InputError("the check needs both hands and other things to learn from: raise check_scenes")
        figures, truths = map(np.array, zip(*examples, strict=True))
        return fit_check(figures, truths, rng)

    def _grow(
        self,
        name: str,
        recipe: ForestRecipe,
        probes: np.ndarray,
        example: Callable[[Item, float, np.random.Generator], Example],
        items: Sequence[Item],
        count: int,
        work: Work,
    ) -> Forest:
        rng, n_channels = np.random.default_rng(self.seed), probes[..., 0].max() + 1

        def examples() -> Iterator[Example]:
            for done, item in enumerate(draw_frames(items, count, rng), 1):
                work.progress(f"Sampling for the {name}", done, count)
                made = example(item, recipe.patches / _BAG / count, rng)
                yield replace(made, stack=made.stack[:n_channels].copy())  # the rest are never read

        draw = partial(Pool(examples(), probes, recipe).draw, share=_BAG)
        folder, task = work.checkpoints / name, f"Growing the {name}"
        return grow_forest(draw, probes, recipe, self.seed, folder, work.progress, task)

    def _frames(self, work: Work) -> list[Labelled]:
        frames = [Labelled.read(sample, self.defaults) for sample in work.samples]
        return [*frames, *map_batches(self._scene, range(self.scenes), "Drawing scenes", work.progress)]

    def _scene(self, index: int) -> Labelled:
        return Labelled.drawn((self.seed, index), self.defaults)


def _depth_of(name: str | Path) -> DepthMethod:
    method = load_model(name).method
    if not isinstance(method, DepthMethod):
        raise InputError(f"{name} is not a depth model, so it has no finder to reuse")
    return method
