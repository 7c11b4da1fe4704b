"""`handforest teach`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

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
from handforest.teaching.checking import report, scores, split
from handforest.threads import thread_map

_MOST_FRAMES = 400
_USELESS, _LEARNT = 20, 80  # F on the frames that were left out, and on those that were shown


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
    and after. If that falls, nothing is saved.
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
    shown, left_out = split(samples)
    lessons = [(samples, progress), *[(shown, silent)] * bool(left_out)]
    taught, *trial = thread_map(lambda lesson: base.method.teach(base, lesson[0], seed, lesson[1]), lessons)
    before, after = scores([base, *(trial or [taught])], left_out or shown)
    lesson = {"before": before, "after": after, "left_out": len(left_out)}
    taught = replace(taught, recipe=taught.recipe | {"lesson": lesson})
    if after < before:
        raise InputError(
            f"teaching made the model worse, so nothing was saved. {report(taught)} "
            "Check the labels, or label more frames like those that it gets wrong"
        )
    if after < _USELESS and scores([taught], samples)[0] < _LEARNT:
        raise InputError(
            f"the model could not learn these labels, so nothing was saved. {report(taught)} "
            "Check that each lies on its hand"
        )
    _check_is_free(target, overwrite)
    write_model(target, taught)
    return load_model(target)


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
