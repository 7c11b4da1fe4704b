"""Whether a lesson helped, by frames that it was not shown."""

from collections.abc import Sequence

import numpy as np

from handforest.data.labels import Part, is_hand
from handforest.datasets.samples import Sample
from handforest.model.model import Model
from handforest.pipeline.segmenter import Segmenter
from handforest.threads import thread_map

_MOST_LEFT_OUT = 20
_FEWEST = 3  # frames, from which one can be spared


def split(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Those to teach, and about a fifth, evenly spread, to leave out."""
    count = min(max(len(samples) // 5, 1), _MOST_LEFT_OUT) * (len(samples) >= _FEWEST)
    places = {int((n + 0.5) * len(samples) / count) for n in range(count)}
    return [each for n, each in enumerate(samples) if n not in places], [samples[n] for n in sorted(places)]


def scores(models: Sequence[Model], samples: Sequence[Sample]) -> list[float]:
    """Each model's F over all labelled pixels together. If none is hand, the share it leaves alone."""

    def count(sample: Sample) -> list[np.ndarray]:
        frame, labels = sample.read()
        known, truth = labels != int(Part.UNKNOWN), is_hand(labels, models[0].defaults.forearm)
        return [np.bincount((2 * truth + Segmenter(each)(frame).mask)[known], minlength=4) for each in models]

    return [
        200 * both / (2 * both + false + missed) if both + missed else 100 * neither / max(neither + false, 1)
        for neither, false, missed, both in np.sum(thread_map(count, samples), axis=0).tolist()
    ]


def report(model: Model) -> str:
    """What `teach` noted in a model."""
    lesson = model.recipe["lesson"]
    count = lesson["left_out"]
    frames = (
        f"{count} {'frame' if count == 1 else 'frames'} left out of a trial lesson"
        if count
        else "the frames it was shown"
    )
    return f"On {frames}, the score goes from {lesson['before']:.1f} to {lesson['after']:.1f}."
