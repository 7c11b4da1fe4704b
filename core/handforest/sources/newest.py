"""Reading a live source without falling behind it."""

import threading

from handforest.data.frames import Frame
from handforest.sources.base import Source


class Newest(Source):
    """Reads a live source on a thread of its own, and hands out only the newest frame.

    Frames that were passed over show as gaps in `Frame.index`.
    """

    live = True

    def __init__(self, source: Source) -> None:
        super().__init__(source.name)
        self.source, self.kind, self.fps = source, source.kind, source.fps
        self.has_both = source.has_both
        self._changed = threading.Condition()
        self._frame: Frame | None = None
        self._error: Exception | None = None
        self._ended = False
        threading.Thread(target=self._capture, name="capture", daemon=True).start()

    def close(self) -> None:
        self.source.close()
        self._end()
        super().close()

    def _capture(self) -> None:
        try:
            for frame in self.source:
                with self._changed:
                    self._frame = frame
                    self._changed.notify()
        except Exception as error:  # raised again on the reader's thread
            self._error = error
        self._end()

    def _end(self) -> None:
        with self._changed:
            self._ended = True
            self._changed.notify()

    def _read(self) -> Frame | None:
        with self._changed:
            self._changed.wait_for(lambda: self._frame or self._ended)
            frame, self._frame = self._frame, None
        if frame is None and self._error:
            raise self._error
        return frame
