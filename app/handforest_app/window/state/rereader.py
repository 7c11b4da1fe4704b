"""The frames just before a paused one, which its labels depend on."""

import threading
from collections import OrderedDict
from collections.abc import Callable

from handforest.data.frames import Frame
from handforest.errors import SourceError
from handforest.sources import Source

MOST_FRAMES = 64
MOST_PIXELS = 60_000_000  # in all


class Rereader:
    """Keeps the last frames that were shown, and reads any other from a second copy of the source."""

    sequence = True

    def __init__(self, open_source: Callable[[], Source]) -> None:
        self._open = open_source
        self._source: Source | None = None
        self._frames: OrderedDict[int, Frame] = OrderedDict()
        self._lock = threading.Lock()
        self._closed = False

    def keep(self, frame: Frame) -> None:
        with self._lock:
            self._frames[frame.index] = frame
            self._frames.move_to_end(frame.index)
            while len(self._frames) > min(MOST_FRAMES, 1 + MOST_PIXELS // (frame.shape[0] * frame.shape[1])):
                self._frames.popitem(last=False)

    def frame_at(self, index: int) -> Frame:
        if not (frame := self._frames.get(index)):
            if self._closed:
                raise SourceError("the source was closed")
            self._source = self._source or self._open()
            try:
                frame = self._source.frame_at(index)
            finally:
                if self._closed:
                    self._source.close()
        self.keep(frame)
        return frame

    def close(self) -> None:
        """From any thread."""
        self._closed = True
        with self._lock:
            self._frames.clear()  # a picture of this source may outlive it
        if self._source:
            self._source.close()
