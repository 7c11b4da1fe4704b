"""What every recipe has, and what a method's trainer is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from handforest.data.settings import Settings
from handforest.datasets.samples import Sample
from handforest.forest.grow import ForestRecipe
from handforest.forest.trees import Forest
from handforest.model.method import Method
from handforest.support.progress import Progress
from handforest.support.schema import Schema


@dataclass(frozen=True)
class Work:
    samples: list[Sample]  # of the recipe's `sets`, already checked
    data: Path  # the folder that the recipe's paths start from
    checkpoints: Path  # a folder for this recipe, these samples and this locator alone
    shared_checkpoints: Path  # one that outlasts changes to those, for work that names its own files
    progress: Progress
    locator: str | None = None  # a model or ONNX file whose locator is reused


class Recipe(Schema):
    """A subclass for each method adds its own keys, and trains."""

    method: str
    sets: tuple[str, ...] = Field(min_length=1)  # dataset folders
    only: Literal["thumb", "finger", "palm", "forearm"] | None = None  # train this part against all else
    hand_classes: str | None = None  # as the option of `eval`, for sets from other tools
    seed: int = Field(0, ge=0)
    forest: ForestRecipe = Field(default_factory=ForestRecipe)
    defaults: Settings = Field(default_factory=Settings)

    def train(self, work: Work) -> tuple[Method, Forest]:
        raise NotImplementedError


class WristRecipe(Recipe):
    """For a model whose mask ends at the wrist, unless the recipe says otherwise."""

    defaults: Settings = Field(default_factory=lambda: Settings(forearm=False))

    @field_validator("defaults", mode="before")
    @classmethod
    def _ends_at_the_wrist(cls, given: Any) -> Any:
        return {"forearm": False} | given if isinstance(given, dict) else given
