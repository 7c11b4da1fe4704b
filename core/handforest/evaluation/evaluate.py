"""`handforest eval`: score a model on datasets."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from handforest.data.labels import LabelledHand, Part, is_hand
from handforest.datasets.listing import list_samples
from handforest.datasets.samples import Sample, held_by
from handforest.evaluation.hand_scores import HandCounts, count_hands, gap_fill
from handforest.evaluation.scores import boundary_f_score, confusion, f_score, part_accuracy
from handforest.model.model import Model
from handforest.model.registry import default_model
from handforest.pipeline.segmenter import Segmenter
from handforest.support.files import StrPath
from handforest.support.progress import Progress, silent


class Dataset(NamedTuple):
    folder: Path
    name: str  # the end of its path that tells it from the others
    samples: list[Sample]


@dataclass(frozen=True, eq=False)
class FrameScore:
    sample: Sample
    f: float | None  # None in a frame with no hand
    boundary_f: float | None
    marked: float  # the percentage of its known pixels that are in the predicted mask
    seconds: float
    confusion: np.ndarray  # see `scores.confusion`
    levels: np.ndarray  # (2, 256): how many background and hand pixels got each level of probability
    hands: HandCounts | None  # None unless the frame's hands are labelled apart
    gap_fill: float | None
    n_hands: int  # that were found

    @property
    def error(self) -> float:
        return self.marked if self.f is None else 100 - self.f


@dataclass(frozen=True, eq=False)
class Scores:
    """One dataset's scores, from 0 to 100. Each is `None` where the set cannot give it."""

    dataset: Path
    name: str  # as in `Dataset`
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
    def false_hands(self) -> float | None:
        """The share of the frames with no hand in which one is found."""
        return _mean(
            [100.0 * (frame.n_hands > 0) for frame in self.frames if frame.f is None and frame.levels.any()]
        )

    @property
    def hands(self) -> HandCounts:
        """Summed over the frames whose hands are labelled apart."""
        return HandCounts.total([frame.hands for frame in self.frames if frame.hands])

    @property
    def hand_f(self) -> float | None:
        return self.hands.f

    @property
    def side_accuracy(self) -> float | None:
        return self.hands.side_accuracy

    @property
    def fingertips(self) -> float | None:
        return self.hands.tip_accuracy

    @property
    def gap_fill(self) -> float | None:
        return _mean([frame.gap_fill for frame in self.frames])

    @property
    def milliseconds(self) -> float:
        return 1000 * float(np.median([frame.seconds for frame in self.frames]))


def evaluate(
    datasets: StrPath | Sequence[StrPath],
    model: StrPath | Model | Segmenter | None = None,
    *,
    hand_classes: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> list[Scores]:
    """Score `model`, by default the shipped one of each dataset's kind. `settings` are `Segmenter`'s."""
    listed = list_datasets([datasets] if isinstance(datasets, str | os.PathLike) else datasets, hand_classes)
    return [score_set(dataset, segmenter_for(dataset, model, settings), progress) for dataset in listed]


def list_datasets(folders: Sequence[StrPath], hand_classes: str | None = None) -> list[Dataset]:
    """All are listed before any is scored, so that a wrong name fails at once."""
    paths = [Path(folder).absolute().parts for folder in folders]

    def name(own: tuple[str, ...]) -> str:
        others = set(paths) - {own}
        length = next(n for n in count(1) if all(other[-n:] != own[-n:] for other in others))
        return "/".join(own[-length:])

    return [
        Dataset(folder, name(path), list_samples(folder, None, hand_classes))
        for folder, path in zip(map(Path, folders), paths, strict=True)
    ]


def score_set(dataset: Dataset, segment: Segmenter, progress: Progress) -> Scores:
    """A model that was trained on one part against all else is scored on that part."""
    frames = []
    for sample in dataset.samples:
        frames.append(score_frame(segment, replace(sample, only=segment.model.recipe.get("only"))))
        progress(dataset.name, len(frames), len(dataset.samples))
    return Scores(dataset.folder, dataset.name, segment, frames)


def segmenter_for(
    dataset: Dataset, model: StrPath | Model | Segmenter | None, settings: dict[str, Any]
) -> Segmenter:
    if isinstance(model, Segmenter):
        return Segmenter(model.model, **(model.settings.model_dump() | settings))
    return Segmenter(model or default_model(held_by(dataset.samples)), **settings)


def score_frame(segment: Segmenter, sample: Sample) -> FrameScore:
    """The forearm counts as hand in the labels exactly when it does in the mask."""
    frame, labels = sample.read()
    start = time.perf_counter()
    result = segment(frame)
    mask = result.mask
    seconds = time.perf_counter() - start
    known, truth = labels != int(Part.UNKNOWN), is_hand(labels, result.settings.forearm)
    levels = (result.probability * 255 + 0.5).astype(np.uint16) + truth * np.uint16(256)
    truths = sample.read_hands(labels)
    found = [
        LabelledHand(hand.mask, hand.side, hand.landmarks) for hand in result.hands if truths is not None
    ]
    counts = None if truths is None else count_hands(found, result.parts, truths, labels)
    if counts and truths and sample.may_hold_forearms:
        whole = count_hands(found, np.zeros_like(labels), truths, labels)
        counts = max(counts, whole, key=lambda each: each.matched)
    return FrameScore(
        sample,
        f_score(mask, truth, known) if truth.any() else None,
        boundary_f_score(mask, truth, known) if truth.any() else None,
        100 * float(mask[known].mean()) if known.any() else 0.0,
        seconds,
        confusion(result.parts, labels),
        np.bincount(levels[known], minlength=512).reshape(2, 256),
        counts,
        gap_fill(mask, truths, labels) if truths else None,
        len(result.hands),
    )


def _mean(values: list[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return float(np.mean(present)) if present else None
