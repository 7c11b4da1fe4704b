"""Save and load models."""

import hashlib
from pathlib import Path
from typing import Any

from handforest.data.frames import Kind
from handforest.data.settings import Settings
from handforest.errors import HandforestError, ModelError
from handforest.forest.trees import Forest
from handforest.model.archive import read_archive, read_description, write_archive
from handforest.model.method import Method
from handforest.model.model import Model
from handforest.model.registry import METHODS, method_named
from handforest.support.schema import Schema


class _Description(Schema):
    method: str
    options: dict[str, Any]
    defaults: Settings
    recipe: dict[str, Any]

    @property
    def method_type(self) -> type[Method]:
        if self.method not in METHODS:
            raise ModelError(f"this release has no method {self.method!r}: upgrade handforest")
        return method_named(self.method)


def write_model(path: Path, model: Model) -> None:
    options, arrays = model.method.dump()
    description = _Description(
        method=model.method.name, options=options, defaults=model.defaults, recipe=model.recipe
    )
    write_archive(path, description.model_dump(mode="json"), model.forest.to_arrays("forest/") | arrays)


def read_model(path: Path) -> Model:
    stored, arrays = read_archive(path)
    try:
        description = _Description.check(stored)
        method = description.method_type.load(description.options, arrays)
        forest = Forest.from_arrays(arrays, len(method.channels), "forest/")
        if description.defaults.stride > forest.patch_size:
            raise ModelError("its stride is wider than its patches")
    except HandforestError as error:
        raise ModelError(f"{path}: {error}") from None
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Model(method, forest, description.defaults, description.recipe, path, digest)


def read_needs(path: Path) -> frozenset[Kind]:
    """What the model reads, without loading its arrays."""
    return _Description.check(read_description(path), path).method_type.needs
