"""Recording pictures as they are shown."""

import queue
import threading
from pathlib import Path
from typing import Self

import numpy as np

from handforest.exporting.encoding import H264, Encoder, create_video
from handforest.sources.base import DEFAULT_FPS
from handforest.support.files import atomic

BACKLOG = 30  # pictures that may wait for the encoder


class Recorder:
    """Writes an H.264 MP4 on a thread of its own. The file appears on `close`, if anything was added."""

    def __init__(self, path: str | Path, fps: float = DEFAULT_FPS) -> None:
        self.path = Path(path)
        self.dropped = 0  # pictures left out because the encoder was behind
        self._fps = fps
        self._waiting: queue.SimpleQueue[tuple[np.ndarray, float] | None] = queue.SimpleQueue()
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._record, name="recorder", daemon=True)
        self._thread.start()

    def add(self, rgb: np.ndarray, time: float) -> None:
        """Show `rgb` from `time` seconds on any clock. This never waits; it raises if the file has failed."""
        if self._error:
            raise self._error
        if self._waiting.qsize() < BACKLOG:
            self._waiting.put((rgb.copy(), time))
        else:
            self.dropped += 1

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join()
        if self._error:
            raise self._error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _record(self) -> None:
        if (first := self._waiting.get()) is None:
            return
        rgb, previous = first
        try:
            with atomic(self.path) as partial, create_video(partial, H264.container) as container:
                encoder = Encoder(container, H264, (rgb.shape[1], rgb.shape[0]), self._fps, threads=0)
                encoder.add(rgb, elapsed := 0.0)
                for rgb, time in iter(self._waiting.get, None):
                    elapsed += time - previous if time > previous else 1 / self._fps  # a loop, or a seek back
                    previous = time
                    encoder.add(rgb, elapsed)
                encoder.finish()
        except Exception as error:  # raised again on the caller's thread
            self._error = error
