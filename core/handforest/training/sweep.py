"""Train a recipe once for each combination of some of its values, and score each model."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from handforest.errors import InputError
from handforest.evaluation.evaluate import list_datasets, score_set
from handforest.evaluation.sweep import Trial, combinations
from handforest.model.store import SUFFIX
from handforest.pipeline.segmenter import Segmenter
from handforest.support.files import StrPath
from handforest.support.progress import Progress, silent
from handforest.support.schema import read_yaml
from handforest.training.train import find_data, fingerprint, parse_recipe, train_recipe


def sweep_recipe(
    recipe: StrPath,
    grid: Mapping[str, Sequence[Any]],
    datasets: Sequence[StrPath],
    folder: StrPath,
    data: StrPath | None = None,
    *,
    locator: StrPath | None = None,
    progress: Progress = silent,
) -> list[Trial]:
    """A key of `grid` is one of the recipe's, such as `forest.patch_size`.

    The models go in `folder`, each named for what it was made from, so that none is made twice.
    """
    path = Path(recipe)
    base = read_yaml(path)
    parse_recipe(base, path)
    plans = [(values, parse_recipe(_changed(base, values), path)) for values in combinations(grid)]
    tests = list_datasets(datasets, base.get("hand_classes"))
    Path(folder).mkdir(parents=True, exist_ok=True)
    trials = []
    for values, variant in plans:
        sets = find_data(variant, path, data)
        model = Path(folder, f"{variant.method}-{fingerprint(variant, sets, locator)}{SUFFIX}")
        if not model.exists():
            train_recipe(variant, sets, model, locator, progress)
        trials += [Trial(values, score_set(test, Segmenter(model), silent)) for test in tests]
        progress("Sweeping", len(trials), len(plans) * len(datasets))
    return trials


def _changed(recipe: dict[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    recipe = copy.deepcopy(recipe)
    for key, value in values.items():
        *sections, last = key.split(".")
        place = recipe
        for section in sections:
            place = place.setdefault(section, {})
            if not isinstance(place, dict):
                raise InputError(f"cannot sweep {key}: '{section}' has no keys inside it")
        place[last] = value
    return recipe
