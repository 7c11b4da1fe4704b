"""Find models by name: the shipped ones, and the user's own."""

import re
from collections.abc import Callable
from functools import lru_cache
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from handforest.data.frames import Kind
from handforest.errors import HandforestError, ModelError
from handforest.model.archive import read_description
from handforest.model.file import read_model, read_needs
from handforest.model.model import Model
from handforest.model.registry import METHODS
from handforest.nets.runtime import trusting
from handforest.support.files import StrPath, user_folder

SUFFIX = ".hforest"
SHIPPED = METHODS


class ModelEntry(NamedTuple):
    name: str
    needs: frozenset[Kind]
    path: Path
    shipped: bool


def shipped_folder() -> Path:
    return Path(str(resources.files("handforest_models")))


def user_model_path(name: str) -> Path:
    """Where the user's model of this name is kept."""
    if name.casefold() in SHIPPED:
        raise ModelError(f"'{name}' is the name of a shipped model: choose another")
    if not re.fullmatch(r"\w([\w .+-]{0,62}\w)?", name):
        raise ModelError(
            f"{name!r} cannot name a model: use up to 64 letters, digits, spaces, dots and dashes"
        )
    return user_folder() / "models" / (name + SUFFIX)


def check_target(path: Path) -> None:
    """Refuse to write a model over anything but another model."""
    if path.exists():
        try:
            read_description(path)
        except (ModelError, OSError):
            raise ModelError(
                f"{path} is not a model file, and would be replaced: choose another name"
            ) from None


def list_models(report: Callable[[Exception], object] = lambda error: None) -> list[ModelEntry]:
    """The shipped models, then the user's. Each that this release cannot read goes to `report`."""
    entries = []
    for name, path in _paths_by_name().items():
        try:
            entries.append(ModelEntry(name, read_needs(path), path, name in SHIPPED))
        except (HandforestError, OSError) as error:
            report(error)
    return entries


def model_path(model: StrPath) -> Path:
    """The file of the model of this name, else the file at this path. A `Path` tries the file first."""
    paths = _paths_by_name()
    if model not in paths and Path(model).is_file():
        return Path(model)
    if str(model) not in paths:
        raise ModelError(f"no model file or model named '{model}'; the names are {', '.join(paths)}")
    return paths[str(model)]


def load_model(model: StrPath) -> Model:
    """A file that has not changed is read only once."""
    path = model_path(model)
    status = path.stat()
    return _load(path.resolve(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=4)
def _load(path: Path, *version: int) -> Model:
    with trusting(path.parent == shipped_folder().resolve()):
        return read_model(path)


def _paths_by_name() -> dict[str, Path]:
    shipped = {name: shipped_folder() / (name + SUFFIX) for name in SHIPPED}
    own = sorted((user_folder() / "models").glob("*" + SUFFIX))
    return {name: path for name, path in shipped.items() if path.exists()} | {
        path.stem: path for path in own if path.stem not in SHIPPED
    }
