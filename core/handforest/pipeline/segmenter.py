"""The pipeline as its users call it: one picture, a stream, or any frame of a recording."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from handforest.data.frames import Frame, Image, as_frame
from handforest.data.settings import Settings
from handforest.errors import InputError, ModelError
from handforest.model.model import Model
from handforest.model.store import load_model
from handforest.pipeline.replay import Recording, Replay
from handforest.pipeline.stream import Stream, first_needed, label_frame, locate
from handforest.results.segmentation import Segmentation
from handforest.support.files import StrPath
from handforest.threads import map_ahead, thread_count

_READ_AHEAD = 6  # frames
_LACKING = {
    "depth": "a colour picture or a bare array: choose a model such as 'hands', or give it depth with its "
    "unit and focal length",
    "colour": "depth: choose one such as 'depth'",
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
        return label_frame(self, locate(self, self.frame(image)))

    def stream(self, frames: Iterable[Image]) -> Iterator[Segmentation]:
        """Label consecutive frames, steadily, and give each hand an id and a side that last.

        A list or a recorded source is read a few frames ahead, so that two cores share the work.
        """
        if isinstance(frames, np.ndarray) and frames.ndim < 4 and frames.shape[-1:] <= (4,):
            raise InputError("stream takes many frames, but this is one picture: call the Segmenter on it")
        if not getattr(frames, "sequence", True):  # a source of unrelated stills
            return map(self, frames)
        stream = self.follow()
        is_recorded = isinstance(frames, Sequence | np.ndarray) or not getattr(frames, "live", True)
        if is_recorded and thread_count() > 1:
            return map(
                partial(stream.finish, reading_ahead=True), map_ahead(stream.locate, frames, _READ_AHEAD)
            )
        return map(stream.push, frames)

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
