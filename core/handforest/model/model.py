"""A model: a way of locating, a forest, and default settings."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from handforest.data.frames import Kind, main_kind
from handforest.data.settings import Settings
from handforest.forest.trees import Forest
from handforest.model.method import Labeller, Method, Region


@dataclass(frozen=True, eq=False)
class Model:
    method: Method
    forest: Forest
    defaults: Settings
    recipe: dict[str, Any] = field(default_factory=dict)  # how it was made
    path: Path | None = None  # the file that it was read from
    digest: str = ""  # that file's SHA-256

    @property
    def name(self) -> str:
        return self.path.stem if self.path else "unsaved"

    @property
    def needs(self) -> frozenset[Kind]:
        return self.method.needs

    @property
    def kind(self) -> Kind:
        return main_kind(self.needs)

    @property
    def patch_size(self) -> int:
        return self.forest.patch_size

    def labeller_of(self, region: Region) -> Labeller:
        return region.labeller or Labeller(self.forest, self.method.channels)

    @property
    def has_parts(self) -> bool:
        return self.forest.has_parts
