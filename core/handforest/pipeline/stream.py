"""A frame's way through the pipeline, alone or after others: locate, label, steady, paint and track."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from handforest.data.frames import Frame, Image
from handforest.model.method import Method, Region
from handforest.pipeline.predict import Stopwatch, label_region
from handforest.pipeline.steadying import HISTORY, Steadier, cell_colours
from handforest.pipeline.tracking import Tracker
from handforest.results.segmentation import Segmentation
from handforest.results.tile import Layer, Tile
from handforest.sources.base import DEFAULT_FPS
from handforest.threads import thread_map

if TYPE_CHECKING:
    from handforest.pipeline.segmenter import Segmenter

_WORTH_CROWDING = 4000  # patches in all regions; with fewer, more threads only hinder reading ahead


class Located(NamedTuple):
    """A frame halfway through the pipeline."""

    frame: Frame
    regions: list[Region]
    seconds: float
    cells: np.ndarray | None = None  # in a stream that is steadied
    follows: bool = False  # whether the stream's last frame came shortly before it


def locate(segmenter: "Segmenter", frame: Frame) -> Located:
    start = time.perf_counter()
    return Located(
        frame, segmenter.model.method.regions(frame, segmenter.settings), time.perf_counter() - start
    )


def label_frame(
    segmenter: "Segmenter", located: Located, steadier: Steadier | None = None, reading_ahead: bool = False
) -> Segmentation:
    model, settings, frame, watch = segmenter.model, segmenter.settings, located.frame, Stopwatch()
    steady = (
        steadier.steadying(frame.shape, located.cells) if steadier and located.cells is not None else None
    )

    def label(region: Region) -> tuple[Tile, Layer]:
        tile = label_region(model.labeller_of(region).forest, region, settings, watch)
        start = time.perf_counter()
        if region.rgb is not None:  # for the matte, which may be made after the caller has reused its array
            tile = replace(tile, rgb=region.rgb.copy())
        layer = region.revise(Layer.of(steady(tile) if steady and region.rgb is not None else tile))
        watch.lap("fuse", start)
        return tile, layer

    area = sum(region.size[0] * region.size[1] for region in located.regions)
    alone = reading_ahead and area < _WORTH_CROWDING * settings.stride**2
    labelled = list((map if alone else thread_map)(label, located.regions))
    if steadier and located.cells is not None:
        steadier.keep(frame.shape, located.cells, [tile for tile, _ in labelled])
    timings = {"locate": located.seconds} | watch.totals()
    depth = frame.depth and replace(frame.depth, array=frame.depth.array.copy())
    return Segmentation(frame.shape, [layer for _, layer in labelled], settings, timings, depth)


def first_steadying(method: Method, index: int) -> int:
    """The earliest frame whose tiles count in frame `index`."""
    return max(0, index - HISTORY * ("colour" in method.needs))


def first_needed(method: Method, index: int) -> int:
    first = first_steadying(method, index)
    return max(first - first % method.period - method.lead, 0)


class Stream:
    """Consecutive frames of one video."""

    def __init__(self, segmenter: "Segmenter", tracker: Tracker | None = None) -> None:
        self._segmenter, self._tracker = segmenter, tracker or Tracker()
        self._index = -1  # of the last frame that was located
        self._trail: object = None
        self._steadier = Steadier()

    def push(self, image: Image) -> Segmentation:
        """Label the next frame. A `Frame`'s index may jump, as after a seek or a dropped frame."""
        return self.finish(self.locate(image))

    def locate(self, image: Image) -> Located:
        """The first half of `push`. It may run on another thread, some frames ahead of `finish`."""
        frame, method, start = self._segmenter.frame(image), self._segmenter.model.method, time.perf_counter()
        if not isinstance(image, Frame):
            frame = replace(frame, index=self._index + 1, time=(self._index + 1) / DEFAULT_FPS)
        follows = 0 < frame.index - self._index <= HISTORY
        trail = self._trail if follows else None
        if trail is not None and frame.index // method.period != self._index // method.period:
            trail = method.handed_over(trail)
        regions, self._trail = method.follow(frame, self._segmenter.settings, trail)
        self._index = frame.index
        cells = cell_colours(frame.colour) if "colour" in method.needs else None
        return Located(frame, regions, time.perf_counter() - start, cells, follows)

    def finish(self, located: Located, reading_ahead: bool = False) -> Segmentation:
        result = self.label(located, reading_ahead)
        result.hands = self._tracker.assign(result.hands, located.frame.time)
        return result

    def label(self, located: Located, reading_ahead: bool = False) -> Segmentation:
        """As `finish`, but the hands get no ids."""
        if not located.follows:
            self._steadier.forget()
        return label_frame(self._segmenter, located, self._steadier, reading_ahead)
