"""Any frame of a recorded source, as a straight run labels it."""

from contextlib import suppress
from typing import TYPE_CHECKING, Protocol

from handforest.data.frames import Frame
from handforest.errors import SourceError
from handforest.pipeline.stream import first_steadying
from handforest.results.segmentation import Segmentation

if TYPE_CHECKING:
    from handforest.pipeline.segmenter import Segmenter


class Recording(Protocol):
    """What is needed of a `Source`."""

    sequence: bool

    def frame_at(self, index: int) -> Frame: ...


class Replay:
    """It reads the few earlier frames that a frame depends on. Rising indices cost the least."""

    def __init__(self, segmenter: "Segmenter", source: Recording) -> None:
        self._segmenter, self._source = segmenter, source
        self._stream = segmenter.follow()
        self._next = 0  # the frame after the last one tried

    def label(self, index: int, frame: Frame | None = None) -> tuple[Frame, Segmentation]:
        """The frame, read unless it is given, and its result. Ids need the whole run, so there are none."""
        if not self._source.sequence:
            frame = frame or self._source.frame_at(index)
            return frame, self._segmenter(frame)
        first = self._segmenter.first_needed(index)
        if not first <= self._next <= index:
            self._stream, self._next = self._segmenter.follow(), first
        for earlier in range(self._next, index):
            with suppress(SourceError):
                located = self._stream.locate(self._read(earlier))
                if earlier >= first_steadying(self._segmenter.model.method, index):
                    self._stream.label(located)
        frame, self._next = frame or self._read(index), index + 1
        return frame, self._stream.label(self._stream.locate(frame))

    def _read(self, index: int) -> Frame:
        self._next = index + 1
        try:
            return self._source.frame_at(index)
        except SourceError:
            self._stream = self._segmenter.follow()  # or what follows would depend on where the run began
            raise
