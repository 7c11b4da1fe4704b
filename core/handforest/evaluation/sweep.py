"""Experiments: score a model for each combination of some values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from handforest.errors import InputError
from handforest.evaluation.evaluate import Scores, list_datasets, score_set, segmenter_for
from handforest.model.model import Model
from handforest.pipeline.segmenter import Segmenter
from handforest.support.files import StrPath
from handforest.support.progress import Progress, silent

LIVE_KEYS = ("stride", "scales", "k", "threshold", "trees")
MAX_TRIALS = 1000


@dataclass(frozen=True)
class Trial:
    values: dict[str, Any]  # of the swept keys
    scores: Scores


def combinations(grid: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    for count, values in enumerate(product(*grid.values()), 1):
        if count > MAX_TRIALS:
            raise InputError(f"a sweep has at most {MAX_TRIALS} combinations")
        yield dict(zip(grid, values, strict=True))


def sweep_settings(
    datasets: Sequence[StrPath],
    grid: Mapping[str, Sequence[Any]],
    model: StrPath | Model | Segmenter | None = None,
    *,
    hand_classes: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> list[Trial]:
    """Score one model at each combination in `grid`, whose keys are among `LIVE_KEYS`."""
    if unknown := set(grid) - set(LIVE_KEYS):
        raise InputError(f"cannot sweep {', '.join(sorted(unknown))}: the keys are {', '.join(LIVE_KEYS)}")
    plans = []
    for dataset in list_datasets(datasets, hand_classes):
        base = segmenter_for(dataset, model, settings)
        plans += [(dataset, values, _varied(base, values)) for values in combinations(grid)]
    trials = []
    for dataset, values, segment in plans:
        trials.append(Trial(values, score_set(dataset, segment, progress)))
        if grid:
            progress("Sweeping", len(trials), len(plans))
    return trials


def _varied(base: Segmenter, values: Mapping[str, Any]) -> Segmenter:
    settings, forest = base.settings.model_dump() | dict(values), base.model.forest
    n_trees = settings.pop("trees", len(forest.roots))
    if not isinstance(n_trees, int) or not 1 <= n_trees <= len(forest.roots):
        raise InputError(f"trees: the model '{base.model.name}' takes 1 to {len(forest.roots)}")
    if isinstance(settings["scales"], int | float):
        settings["scales"] = (settings["scales"],)
    return Segmenter(replace(base.model, forest=forest.with_trees(slice(n_trees))), **settings)
