"""The pipeline: frame, locate, regions, channels, forest, fuse."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from handforest.data.frames import Depth, Frame, as_rgb
from handforest.data.hand import Tracker
from handforest.data.segmentation import Segmentation
from handforest.data.settings import Settings
from handforest.errors import InputError, ModelError
from handforest.features.resample import preview
from handforest.model.method import Region
from handforest.model.model import Model
from handforest.model.store import load_model
from handforest.pipeline.predict import Stopwatch, label_region
from handforest.pipeline.steadying import HISTORY, Steadier
from handforest.support.files import StrPath
from handforest.threads import map_ahead, thread_count, thread_map

Image = np.ndarray | Depth | Frame
_WORTH_CROWDING = 4000  # patches in all regions; with fewer, more threads only hinder reading ahead
_READ_AHEAD = 6  # frames


class _Located(NamedTuple):
    """A frame halfway through the pipeline."""

    picture: np.ndarray | Depth
    regions: list[Region]
    seconds: float
    preview: np.ndarray | None = None  # in a stream of colour
    followed: bool = False  # whether the regions were carried over from an earlier frame


class Segmenter:
    """Labels hand pixels. An option left as `None` takes the model's default; see `Settings`."""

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
    ) -> None:
        self.model = model if isinstance(model, Model) else load_model(model)
        options = {"stride": stride, "scales": scales, "k": k, "threshold": threshold, "forearm": forearm}
        given = {
            name: value for name, value in {**options, "near": near, "far": far}.items() if value is not None
        }
        self.settings = Settings.check(self.model.defaults.model_dump() | given)
        if self.settings.stride > self.model.patch_size:
            raise InputError(f"stride: the model '{self.model.name}' takes 1 to {self.model.patch_size}")

    def __call__(self, image: Image) -> Segmentation:
        """Label one (H, W, 3) uint8 RGB array, `Depth` or `Frame`. No state is kept, so threads may share."""
        return self._label(self._locate(self.picture(image)))

    def stream(self, frames: Iterable[Image]) -> Iterator[Segmentation]:
        """Label consecutive frames, steadily, and give each hand an id that lasts.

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
                partial(stream._finish, reading_ahead=True), map_ahead(stream._locate, frames, _READ_AHEAD)
            )
        return map(stream.push, frames)

    def follow(self) -> "Stream":
        """Start a stream whose frames are pushed one by one."""
        return Stream(self)

    def first_needed(self, index: int) -> int:
        """The frame that a stream must start from to label frame `index` as a run from frame 0 does."""
        first = index if self.model.kind == "depth" else max(0, index - HISTORY)
        return first - first % self.model.method.period

    def picture(self, image: Image) -> np.ndarray | Depth:
        """What this model reads of `image`."""
        if isinstance(image, Frame):
            rgb, depth = image.rgb, image.depth
        else:
            rgb, depth = (None, image) if isinstance(image, Depth) else (image, None)
        if self.model.kind == "depth":
            if depth is None:
                raise ModelError(
                    f"the model '{self.model.name}' reads depth, but this is a colour picture or a bare "
                    "array: choose a model such as 'hands', or give it depth with its unit and focal length"
                )
            return depth
        if rgb is None and depth is not None:
            raise ModelError(
                f"the model '{self.model.name}' reads colour, but this is depth: choose one such as 'depth'"
            )
        return as_rgb(rgb)

    def _locate(self, picture: np.ndarray | Depth) -> _Located:
        start = time.perf_counter()
        regions = self.model.method.regions(picture, self.settings)
        return _Located(picture, regions, time.perf_counter() - start)

    def _label(self, located: _Located, reading_ahead: bool = False) -> Segmentation:
        picture, watch = located.picture, Stopwatch()
        label = partial(label_region, self.model.forest, settings=self.settings, watch=watch)
        area = sum(region.size[0] * region.size[1] for region in located.regions)
        alone = reading_ahead and area < _WORTH_CROWDING * self.settings.stride**2
        tiles = list((map if alone else thread_map)(label, located.regions))
        shape = picture.array.shape if isinstance(picture, Depth) else picture.shape
        return Segmentation(
            (shape[0], shape[1]), tiles, self.settings, {"locate": located.seconds} | watch.totals()
        )


class Stream:
    """Consecutive frames of one video."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._next_index = 0
        self._sighting: object = None
        self._steadier = Steadier()
        self._tracker = Tracker()

    def push(self, image: Image) -> Segmentation:
        """Label the next frame. A `Frame`'s index may jump, as after a seek or a dropped frame."""
        return self._finish(self._locate(image))

    def _locate(self, image: Image) -> _Located:
        segmenter, method = self._segmenter, self._segmenter.model.method
        picture, start = segmenter.picture(image), time.perf_counter()
        if isinstance(picture, Depth):
            return segmenter._locate(picture)
        index = image.index if isinstance(image, Frame) else self._next_index
        last = self._sighting if index == self._next_index and index % method.period else None
        self._next_index = index + 1
        small = preview(picture)
        regions, self._sighting = method.follow(picture, small, segmenter.settings, last)
        followed = last is not None and last is self._sighting
        return _Located(picture, regions, time.perf_counter() - start, small, followed)

    def _finish(self, located: _Located, reading_ahead: bool = False) -> Segmentation:
        result = self._segmenter._label(located, reading_ahead)
        if located.preview is not None:
            result = self._steadier.steady(located.preview, result, located.followed)
        result.hands = self._tracker.assign(result.hands)
        return result
