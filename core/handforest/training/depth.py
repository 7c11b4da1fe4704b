"""Train the two forests of the method `depth`, on synthetic scenes, labelled depth or both."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from handforest.depth.method import DepthMethod, DepthOptions
from handforest.depth.probes import finder_probes, per_pixel_probes, region_probes
from handforest.depth.region import RegionOptions
from handforest.depth.sampling import Readings
from handforest.errors import InputError
from handforest.forest.grow import ForestRecipe
from handforest.forest.patches import Example
from handforest.forest.trees import MAX_REACH, Forest
from handforest.frames import Depth
from handforest.model.store import load_model
from handforest.settings import Settings
from handforest.synthetic.scenes import depth_example
from handforest.training.depth_examples import Labelled, finder_example, region_example, sightings
from handforest.training.recipe import Job, Recipe
from handforest.training.trees import draw_frames, grow_forest


class FinderRecipe(ForestRecipe):
    """The first forest."""

    patch_size: Literal[4] = 4
    shrink: Literal[4] = 4
    near_share: float = Field(0.2, ge=0, le=0.8)  # of the patches, on a hand
    frames: int = Field(2000, ge=1, le=100_000)  # drawn for each tree; memory grows with it


class RegionRecipe(ForestRecipe):
    """The second forest. Its lengths are in pixels of the working size."""

    patch_size: int = Field(8, ge=1, le=32)
    shrink: Literal[1] = 1
    reach: int = Field(24, ge=1, le=MAX_REACH // 2)
    regions: int = Field(8000, ge=1, le=200_000)  # drawn for each tree; memory grows with it
    features: Literal["all", "paper"] = "all"  # "paper": only the second paper's depth comparisons


class DepthRecipe(Recipe):
    kind = "depth"

    sets: tuple[str, ...] = ()
    scenes: int = Field(0, ge=0, le=100_000)  # synthetic ones, held in memory: 0.25 MB each
    finder: FinderRecipe = Field(default_factory=FinderRecipe)
    region: RegionOptions = Field(default_factory=RegionOptions)
    forest: RegionRecipe = Field(default_factory=RegionRecipe)
    defaults: Settings = Field(default_factory=lambda: Settings(forearm=False))

    @model_validator(mode="after")
    def _has_frames(self) -> Self:
        if not self.sets and not self.scenes:
            raise ValueError("there is nothing to train on: give sets, scenes or both")
        return self

    def train(self, job: Job) -> tuple[DepthMethod, Forest]:
        frames = self._frames(job)
        finder = _reuse_finder(job.locator) if job.locator else self.grow_finder(frames, job)
        options = DepthOptions(patch_size=self.forest.patch_size, region=self.region)
        method = DepthMethod(finder, options)
        return method, self.grow_labeller(method, frames, job)

    def grow_finder(self, frames: list[Labelled], job: Job) -> Forest:
        recipe = self.finder
        n_frames = min(recipe.frames, len(frames))

        def examples(rng: np.random.Generator) -> Iterator[Example]:
            for frame in draw_frames(frames, n_frames, rng):
                yield finder_example(frame, recipe.patches // n_frames + 1, recipe.near_share, rng)

        probes = finder_probes()
        folder = job.checkpoints / "finder"
        return grow_forest(examples, probes, recipe, self.seed, folder, job.progress, "Growing the finder")

    def grow_labeller(self, method: DepthMethod, frames: list[Labelled], job: Job) -> Forest:
        """The frames are mirrored, so that the finder errs on them as it will on new ones."""
        recipe, seen = self.forest, []
        for index, frame in enumerate(frames):
            job.progress("Finding hands", index, len(frames))
            frames[index] = frame.mirrored()
            seen += sightings(method, frames[index])
        if not seen:
            raise InputError("the first forest finds no hand in the training frames: add frames or scenes")
        n_regions = min(recipe.regions, 16 * len(seen))

        def examples(rng: np.random.Generator) -> Iterator[Example]:
            for sighting in draw_frames(seen, n_regions, rng):
                yield region_example(
                    method, sighting, recipe.patches // n_regions + 1, recipe, recipe.reach, rng
                )

        rng = np.random.default_rng(self.seed)
        probes = (
            region_probes(recipe.reach, rng) if recipe.features == "all" else per_pixel_probes(recipe.reach)
        )
        return grow_forest(examples, probes, recipe, self.seed, job.checkpoints / "labeller", job.progress)

    def _frames(self, job: Job) -> list[Labelled]:
        def labelled(depth: Depth, labels: np.ndarray) -> Labelled:
            return Labelled(Readings.of(depth, self.defaults.near, self.defaults.far), labels)

        frames = []
        for sample in job.samples:
            frames.append(labelled(*sample.read()))
        for index in range(self.scenes):
            job.progress("Drawing scenes", index, self.scenes)
            frames.append(labelled(*depth_example((self.seed, index))))
        return frames


def _reuse_finder(name: str | Path) -> Forest:
    method = load_model(name).method
    if not isinstance(method, DepthMethod):
        raise InputError(f"{name} is not a depth model, so it has no finder to reuse")
    return method.finder
