"""`handforest train`: from a recipe to a model file."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from handforest.data.labels import Part
from handforest.datasets.listing import list_samples
from handforest.datasets.samples import Sample, check_samples
from handforest.errors import InputError
from handforest.model.file import write_model
from handforest.model.model import Model
from handforest.model.registry import METHODS, method_named
from handforest.model.store import SUFFIX, check_target, load_model, model_path
from handforest.support.files import StrPath, data_folder
from handforest.support.progress import Progress, silent
from handforest.support.schema import read_yaml
from handforest.training.recipe import Recipe, Work


def train(
    recipe: StrPath,
    data: StrPath | None = None,
    out: StrPath | None = None,
    *,
    locator: StrPath | None = None,
    hand_classes: str | None = None,
    progress: Progress = silent,
) -> Model:
    """Train the model that a YAML recipe describes, and save it as `out`, by default beside the recipe.

    The recipe's sets are found in `data`, else beside the recipe, else in `HANDFOREST_DATA`. `locator` names
    a model or an ONNX file whose locator is reused. A run that was interrupted resumes.
    """
    path = Path(recipe)
    parsed = parse_recipe(read_yaml(path), path)
    parsed = parsed.model_copy(update={"hand_classes": hand_classes or parsed.hand_classes})
    target = Path(out) if out else path.with_suffix(SUFFIX)
    check_target(target)
    return train_recipe(parsed, find_data(parsed, path, data), target, locator, progress)


def parse_recipe(values: Any, where: object) -> Recipe:
    if not isinstance(values, dict):
        raise InputError(f"{where}: a recipe is a list of keys and values, such as 'method: paper'")
    method = values.get("method", "paper")
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"{where}: method must be one of {', '.join(METHODS)}, not {method!r}")
    return method_named(method).recipe().check({"method": method} | values, where)


def find_data(recipe: Recipe, path: Path, data: StrPath | None) -> Path:
    if data:
        return Path(data)
    beside = not recipe.sets or any((path.parent / name).is_dir() for name in recipe.sets)
    return path.parent if beside or not data_folder().is_dir() else data_folder()


def train_recipe(
    recipe: Recipe, data: Path, out: Path, locator: StrPath | None = None, progress: Progress = silent
) -> Model:
    samples = _list_sets(recipe, data)
    if samples and check_samples(list(dict.fromkeys(samples)), progress) <= {Part.BACKGROUND, Part.UNKNOWN}:
        raise InputError(
            f"no pixel in {', '.join(recipe.sets)} is labelled as hand; in a folder named labels 255 means "
            "unknown, and black-and-white masks go in one named mask"
        )
    all_checkpoints = out.with_name(out.name + ".checkpoints")
    checkpoints = all_checkpoints / fingerprint(recipe, data, locator)
    checkpoints.mkdir(parents=True, exist_ok=True)
    method, forest = recipe.train(
        Work(samples, data, checkpoints, all_checkpoints, progress, str(locator) if locator else None)
    )
    defaults = recipe.defaults.model_copy(update={"stride": min(recipe.defaults.stride, forest.patch_size)})
    write_model(out, Model(method, forest, defaults, recipe.model_dump(mode="json")))
    shutil.rmtree(checkpoints)
    with suppress(OSError):  # another run's work, or a locator's hours of it, stays
        all_checkpoints.rmdir()
    return load_model(out)


def _list_sets(recipe: Recipe, data: Path) -> list[Sample]:
    samples = []
    for name in recipe.sets:
        listed = list_samples(data / name, recipe.only, recipe.hand_classes)
        for kind in sorted(set().union(*(method_named(recipe.method).needs - each.holds for each in listed))):
            raise InputError(
                f"{data / name} is a {listed[0].kind} dataset, but the method {recipe.method} "
                f"reads {kind} (a depth dataset has a camera.yaml)"
            )
        samples += listed
    return samples


def fingerprint(recipe: Recipe, data: Path, locator: StrPath | None) -> str:
    """Changes with the recipe, data or locator, so that stale work is never reused."""
    digest = hashlib.sha256(recipe.model_dump_json().encode())
    files: dict[Path, None] = {}
    if locator:
        digest.update(model_path(locator).read_bytes())
    for sample in _list_sets(recipe, data):
        digest.update(repr((sample.name, sample.annotations)).encode())
        files |= dict.fromkeys([sample.image_path, sample.labels_path])
    for path in filter(Path.is_file, files):  # an export's frames are in its source
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
