"""`handforest eval`: score a model on datasets."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from handforest.datasets import Sample, list_samples
from handforest.evaluation.scores import boundary_f_score, confusion, f_score, part_accuracy
from handforest.files import StrPath
from handforest.labels import Part, is_hand
from handforest.model.model import Model
from handforest.model.store import default_model
from handforest.progress import Progress, silent
from handforest.segmenter import Segmenter


@dataclass(frozen=True, eq=False)
class FrameScore:
    sample: Sample
    f: float | None  # None in a frame with no hand
    boundary_f: float | None
    marked: float  # the percentage of its known pixels that are in the predicted mask
    seconds: float
    confusion: np.ndarray  # see `scores.confusion`
    levels: np.ndarray  # (2, 256): how many background and hand pixels got each level of probability

    @property
    def error(self) -> float:
        return self.marked if self.f is None else 100 - self.f


@dataclass(frozen=True, eq=False)
class Scores:
    """One dataset's scores, from 0 to 100. Each is `None` where the set cannot give it."""

    dataset: Path
    segmenter: Segmenter = field(repr=False)
    frames: list[FrameScore] = field(repr=False)

    @property
    def f(self) -> float | None:
        return _mean([frame.f for frame in self.frames])

    @property
    def boundary_f(self) -> float | None:
        return _mean([frame.boundary_f for frame in self.frames])

    @property
    def confusion(self) -> np.ndarray:
        return np.sum([frame.confusion for frame in self.frames], axis=0)

    @property
    def part_accuracy(self) -> float | None:
        return None if self.confusion[:, Part.HAND].any() else part_accuracy(self.confusion)

    @property
    def false_area(self) -> float | None:
        """Over the frames with no hand."""
        return _mean([frame.marked for frame in self.frames if frame.f is None and frame.levels.any()])

    @property
    def milliseconds(self) -> float:
        return 1000 * float(np.median([frame.seconds for frame in self.frames]))


def evaluate(
    datasets: StrPath | Sequence[StrPath],
    model: StrPath | Model | Segmenter | None = None,
    *,
    progress: Progress = silent,
    **settings: Any,
) -> list[Scores]:
    """Score `model`, by default the shipped one of each dataset's kind. `settings` are `Segmenter`'s."""
    names = [datasets] if isinstance(datasets, str | os.PathLike) else datasets
    listed = [(Path(name), list_samples(Path(name))) for name in names]  # so that a wrong name fails at once
    return [
        score_set(folder, samples, segmenter_for(samples[0], model, settings), progress)
        for folder, samples in listed
    ]


def score_set(folder: Path, samples: Sequence[Sample], segment: Segmenter, progress: Progress) -> Scores:
    """A model that was trained on one part against all else is scored on that part."""
    frames = []
    for sample in samples:
        frames.append(score_frame(segment, replace(sample, only=segment.model.recipe.get("only"))))
        progress(folder.name, len(frames), len(samples))
    return Scores(folder, segment, frames)


def segmenter_for(
    sample: Sample, model: StrPath | Model | Segmenter | None, settings: dict[str, Any]
) -> Segmenter:
    if isinstance(model, Segmenter):
        return Segmenter(model.model, **(model.settings.model_dump() | settings))
    return Segmenter(model or default_model(sample.kind), **settings)


def score_frame(segment: Segmenter, sample: Sample) -> FrameScore:
    """The forearm counts as hand in the labels exactly when it does in the mask."""
    image, labels = sample.read()
    start = time.perf_counter()
    result = segment(image)
    mask = result.mask
    seconds = time.perf_counter() - start
    known, truth = labels != int(Part.UNKNOWN), is_hand(labels, result.settings.forearm)
    levels = (result.probability * 255 + 0.5).astype(np.uint16) + truth * np.uint16(256)
    return FrameScore(
        sample,
        f_score(mask, truth, known) if truth.any() else None,
        boundary_f_score(mask, truth, known) if truth.any() else None,
        100 * float(mask[known].mean()) if known.any() else 0.0,
        seconds,
        confusion(result.parts, labels),
        np.bincount(levels[known], minlength=512).reshape(2, 256),
    )


def _mean(values: list[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return float(np.mean(present)) if present else None
