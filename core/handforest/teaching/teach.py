"""`handforest teach`."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from handforest.data.frames import in_words
from handforest.data.labels import Part
from handforest.datasets.listing import list_samples
from handforest.datasets.samples import Outlined, Sample, check_samples, held_by
from handforest.errors import InputError, ModelError
from handforest.model.file import write_model
from handforest.model.model import Model
from handforest.model.registry import default_model
from handforest.model.store import SHIPPED, check_target, load_model
from handforest.pipeline.segmenter import Segmenter
from handforest.support.files import StrPath
from handforest.support.progress import Progress, silent
from handforest.teaching.checking import Trial, confusions, report, scores, trials
from handforest.threads import thread_map

_MOST_FRAMES = 400
_USELESS, _LEARNT = 20, 80  # F on the frames that were left out, and on those that were shown
_BAD_LUCK = 10  # points of F that a good lesson can lose on a frame or two


def teach(
    dataset: StrPath,
    out: StrPath,
    model: StrPath | Model | None = None,
    *,
    hand_classes: str | None = None,
    overwrite: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """Adapt `model`, by default the shipped one for what the dataset holds, and save the result as `out`.

    A few strokes a frame are enough: where a label is unknown, the model keeps its own opinion.
    Beside it, a twin is taught with some frames left out. `recipe["lesson"]` has the score on those, before
    and after. If that falls, nothing is saved. A small fall is first checked on the other frames.
    """
    target = Path(out)
    if target.stem.casefold() in SHIPPED:
        raise ModelError(f"{target}: '{target.stem}' is the name of a shipped model: choose another")
    check_target(target)
    _check_is_free(target, overwrite)
    samples = list_samples(Path(dataset), None, hand_classes)
    base = model if isinstance(model, Model) else load_model(model or default_model(held_by(samples)))
    if not base.needs <= held_by(samples):
        held = in_words(held_by(samples))
        raise ModelError(f"the model '{base.name}' reads {in_words(base.needs)}, but {dataset} holds {held}")
    samples = samples[:: -(-len(samples) // _MOST_FRAMES)]
    _check_has_hands(dataset, base, samples, check_samples(samples, progress))

    def forearms(sample: Sample) -> np.ndarray:
        return Segmenter(base)(sample.read()[0]).parts == int(Part.FOREARM)

    samples = [
        replace(each, forearms=partial(forearms, each)) if isinstance(each, Outlined) else each
        for each in samples
    ]
    taught = _taught_and_tried(base, samples, seed, progress)
    before, after = (taught.recipe["lesson"][key] for key in ("before", "after"))
    if after < before:
        raise InputError(
            f"teaching made the model worse, so nothing was saved. {report(taught)} "
            "Check the labels, or label more frames like those that it gets wrong"
        )
    if after < _USELESS and scores(confusions([taught], samples))[0] < _LEARNT:
        raise InputError(
            f"the model could not learn these labels, so nothing was saved. {report(taught)} "
            "Check that each lies on its hand"
        )
    _check_is_free(target, overwrite)
    write_model(target, taught)
    return load_model(target)


def _taught_and_tried(base: Model, samples: Sequence[Sample], seed: int, progress: Progress) -> Model:
    planned, counts = trials(samples), list[np.ndarray]()

    def rivals(taught: Model) -> list[Model]:
        """Before, after, and after with only the new forest, which gains less and risks less."""
        return [base, taught, replace(taught, method=base.method)]

    def attempt(trial: Trial) -> None:
        def tell(*_: object) -> None:
            if counts:  # the first runs beside the lesson, which has the say
                progress("Trying it on the other frames", len(counts), len(planned))

        counts.append(confusions(rivals(base.method.teach(base, trial.shown, seed, tell)), trial.left_out))

    jobs: list[Callable[[], Any]] = [partial(base.method.teach, base, samples, seed, progress)]
    taught = thread_map(operator.call, jobs + [partial(attempt, trial) for trial in planned[:1]])[0]
    before, after, _ = scores(counts[0] if planned else confusions(rivals(taught), samples))
    if planned and before - _BAD_LUCK < after < before:
        thread_map(attempt, planned[1:])
        before, after, cautious = scores(np.sum(counts, axis=0))
        if after < before < cautious:
            taught, after = rivals(taught)[-1], cautious
    lesson = {
        "before": before,
        "after": after,
        "left_out": sum(len(trial.left_out) for trial in planned[: len(counts)]),
    }
    return replace(taught, recipe=taught.recipe | {"lesson": lesson})


def _check_is_free(target: Path, overwrite: bool) -> None:
    if target.exists() and not overwrite:
        raise ModelError(f"{target} already exists: choose another name, or replace it with --overwrite")


def _check_has_hands(dataset: StrPath, model: Model, samples: Sequence[Sample], labels: set[int]) -> None:
    """Strokes of background alone will do, if they leave the model a hand that it finds."""
    if labels == {Part.UNKNOWN}:
        raise InputError(f"{dataset}: every pixel is unknown, so there is nothing to learn: paint some first")

    def keeps_a_hand(sample: Sample) -> bool:
        frame, labels = sample.read()
        return any(
            (labels[hand.box.slices][hand.pixels] == 0).mean() < 0.05
            for hand in Segmenter(model)(frame).hands
        )

    if labels <= {Part.BACKGROUND, Part.UNKNOWN} and not any(map(keeps_a_hand, samples)):
        raise InputError(
            f"{dataset}: no hand is labelled or left in any frame, so the model would learn to find none: "
            "add a frame with a hand. In a folder named labels, 255 means unknown"
        )
