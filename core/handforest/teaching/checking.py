"""Whether a lesson helped, by frames that it was not shown."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from handforest.data.labels import Part, is_hand
from handforest.datasets.samples import Sample
from handforest.model.model import Model
from handforest.pipeline.segmenter import Segmenter
from handforest.threads import thread_map

_MOST_LEFT_OUT = 20
_FEWEST = 3  # frames, from which one can be spared
_TRIALS = 5


class Trial(NamedTuple):
    shown: list[Sample]
    left_out: list[Sample]


def trials(samples: Sequence[Sample]) -> list[Trial]:
    """Each leaves out another fifth, evenly spread. There are no more than it takes to judge well."""
    if len(samples) < _FEWEST:
        return []
    count = min(max(len(samples) // _TRIALS, 1), _MOST_LEFT_OUT)
    first = np.array([int((n + 0.5) * len(samples) / count) for n in range(count)])
    shifts = range(min(_TRIALS, len(samples), _MOST_LEFT_OUT // count))
    return [
        Trial([each for n, each in enumerate(samples) if n not in places], [samples[n] for n in places])
        for places in (((first + shift) % len(samples)).tolist() for shift in shifts)
    ]


def confusions(models: Sequence[Model], samples: Sequence[Sample]) -> np.ndarray:
    """For each model, how many labelled pixels are hand to neither, to it, to the labels, and to both."""

    def count(sample: Sample) -> list[np.ndarray]:
        frame, labels = sample.read()
        known, truth = labels != int(Part.UNKNOWN), is_hand(labels, models[0].defaults.forearm)
        return [np.bincount((2 * truth + Segmenter(each)(frame).mask)[known], minlength=4) for each in models]

    return np.sum(thread_map(count, samples), axis=0)


def scores(counts: np.ndarray) -> list[float]:
    """F from each row of `confusions`. If no pixel is hand, the share that the model leaves alone."""
    return [
        200 * both / (2 * both + false + missed) if both + missed else 100 * neither / max(neither + false, 1)
        for neither, false, missed, both in counts.tolist()
    ]


def report(model: Model) -> str:
    """What `teach` noted in a model."""
    lesson = model.recipe["lesson"]
    count = lesson["left_out"]
    frames = (
        f"{count} {'frame' if count == 1 else 'frames'} left out in trials"
        if count
        else "the frames it was shown"
    )
    return f"On {frames}, the score goes from {lesson['before']:.1f} to {lesson['after']:.1f}."
