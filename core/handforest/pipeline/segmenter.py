"""The pipeline as its users call it: one picture, a stream, or any frame of a recording."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from handforest.data.frames import Depth, Frame, Image, as_frame
from handforest.data.reach import Reach
from handforest.data.settings import Settings
from handforest.errors import InputError, ModelError
from handforest.model.model import Model
from handforest.model.store import load_model
from handforest.pipeline.replay import Recording, Replay
from handforest.pipeline.stream import Located, Stream, first_needed, label_frame, locate
from handforest.results.segmentation import Segmentation
from handforest.sources.ahead import map_source
from handforest.sources.base import Source
from handforest.support.files import StrPath
from handforest.threads import map_ahead, thread_count

_READ_AHEAD = 6  # frames
_LACKING = {
    "depth": "a colour picture or a bare array: choose a model such as 'hands', or give it depth with its "
    "unit and focal length",
    "colour": "depth alone: choose one such as 'depth'",
}


class Segmenter:
    """Finds hands and labels their pixels. An option left as `None` takes the model's default."""

    def __init__(
        self,
        model: StrPath | Model = "hands",
        *,
        stride: int | None = None,
        scales: Sequence[float] | None = None,
        k: float | None = None,
        threshold: float | None = None,
        forearm: bool | None = None,
        near: float | None = None,
        far: float | None = None,
        mirrored: bool | None = None,
    ) -> None:
        self.model = model if isinstance(model, Model) else load_model(model)
        options: dict[str, Any] = {"stride": stride, "scales": scales, "k": k, "threshold": threshold}
        options |= {"forearm": forearm, "near": near, "far": far, "mirrored": mirrored}
        given = {name: value for name, value in options.items() if value is not None}
        self.settings = Settings.check(self.model.defaults.model_dump() | given)
        if self.settings.stride > self.model.patch_size:
            raise InputError(f"stride: the model '{self.model.name}' takes 1 to {self.model.patch_size}")

    def __call__(self, image: Image) -> Segmentation:
        """Label one (H, W, 3) uint8 RGB array, `Depth` or `Frame`. No state is kept, so threads may share."""
        frame = self.frame(image)
        if isinstance(image, Depth):  # a source's frame may be one of many, and rightly empty
            self.check_reach([frame])
        return label_frame(self, locate(self, frame))

    def stream(self, frames: Iterable[Image]) -> Iterator[Segmentation]:
        """Label consecutive frames, steadily, and give each hand an id and a side that last.

        A list or a recorded source is read a few frames ahead, so that two cores share the work.
        """
        if isinstance(frames, np.ndarray) and frames.ndim < 4 and frames.shape[-1:] <= (4,):
            raise InputError("stream takes many frames, but this is one picture: call the Segmenter on it")
        return self._stream(frames)

    def _stream(self, frames: Iterable[Image]) -> Iterator[Segmentation]:
        is_sequence = getattr(frames, "sequence", True)  # or else a source of unrelated stills
        is_recorded = isinstance(frames, Sequence | np.ndarray) or not getattr(frames, "live", True)
        ahead = is_sequence and is_recorded and thread_count() > 1
        stream, reach = self.follow(), self.reach()

        def begin(image: Image) -> Located:
            return stream.locate(image) if is_sequence else locate(self, self.frame(image))

        if isinstance(frames, Source) and is_recorded:
            begun = map_source(begin, frames, _READ_AHEAD if ahead else 0)
        else:
            begun = map_ahead(begin, frames, _READ_AHEAD) if ahead else map(begin, frames)
        for located in begun:
            reach.see(located.frame.depth)
            yield stream.finish(located, reading_ahead=ahead) if is_sequence else label_frame(self, located)
        reach.check()

    def reach(self) -> Reach:
        """A watch for depth in the working range. A model that reads none is content from the start."""
        reach = Reach(self.settings.near, self.settings.far)
        reach.is_met = "depth" not in self.model.needs
        return reach

    def check_reach(self, frames: Iterable[Frame]) -> None:
        """Refuse a unit or a range that leaves all of `frames` empty. It stops at the first that is not."""
        reach = self.reach()
        for frame in frames:
            reach.see(frame.depth)
            if reach.is_met:
                break
        reach.check()

    def follow(self) -> Stream:
        """Start a stream whose frames are pushed one by one."""
        return Stream(self)

    def replay(self, source: Recording) -> Replay:
        """Label any frames of a recorded source, in any order, as a straight run would."""
        return Replay(self, source)

    def first_needed(self, index: int) -> int:
        """The frame that a stream must start from to label frame `index` as a run from frame 0 does."""
        return first_needed(self.model.method, index)

    def frame(self, image: Image) -> Frame:
        """`image` as a frame, if it holds what this model needs."""
        frame = as_frame(image)
        for kind in sorted(self.model.needs - frame.holds):
            raise ModelError(f"the model '{self.model.name}' reads {kind}, but this is {_LACKING[kind]}")
        return frame
