"""Which frame to label next."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from handforest.data.frames import Frame
from handforest.inspection import uncertainty
from handforest.pipeline.segmenter import Segmenter
from handforest.sources import Source
from handforest.support.progress import Progress, silent

CANDIDATES = 48


def spread_frames(source: Source, progress: Progress = silent) -> Iterator[Frame]:
    """Up to `CANDIDATES` evenly spaced frames of a file or folder."""
    length = source.length or 0
    indices = np.linspace(0, length - 1, min(length, CANDIDATES)).round().astype(int).tolist()
    for done, index in enumerate(indices):
        progress("Looking for the least sure frame", done, len(indices))
        source.seek(index)
        if (frame := source.read()) is not None:
            yield frame


def least_sure(frames: Iterable[Frame], segmenter: Segmenter, skip: Callable[[Frame], bool]) -> Frame | None:
    """The frame with the highest mean uncertainty, among those not skipped."""
    candidates = (frame for frame in frames if not skip(frame))
    return max(candidates, key=lambda frame: float(uncertainty(segmenter(frame)).mean()), default=None)
