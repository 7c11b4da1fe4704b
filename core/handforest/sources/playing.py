"""Any source as a live feed."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from handforest import sources
from handforest.data.frames import Frame
from handforest.errors import SourceError
from handforest.sources.base import Source
from handforest.sources.devices import first_device
from handforest.sources.newest import Newest
from handforest.sources.pacing import Pacer

RETRY_SECONDS = 1.0


class Playing(Source):
    """A camera or stream gives only its newest frame, and a file plays at its own speed.

    spec: None is the first camera.
    on_loss: if given, it is told when a live source is lost, which is then opened again until it returns.
    """

    live = True

    def __init__(
        self, spec: sources.Spec | None, on_loss: Callable[[str], None] | None, **options: Any
    ) -> None:
        self._spec = first_device() if spec is None else spec
        self._on_loss, self._options = on_loss, options
        self._source = source = self._open()
        super().__init__(source.name)
        self.kind, self.fps, self.sequence = source.kind, source.fps, source.sequence
        self.has_both = source.has_both
        self._pacer = Pacer()
        self._first_loss: SourceError | None = None
        self._started = time.monotonic()
        self._next_index = self._index_shift = 0  # so that indices and times keep rising after a loss
        self._time_shift = 0.0

    def _open(self) -> Source:
        source = sources.open(self._spec, **self._options)
        return Newest(source) if source.live else source

    def _read(self) -> Frame | None:
        return self._read_live() if self._source.live else self._read_file()

    def _read_file(self) -> Frame | None:
        """Play on past damage, and report it at the end."""
        while True:
            try:
                frame = self._source.read()
                break
            except SourceError as error:
                self._first_loss = self._first_loss or error
        if frame:
            self._pacer.wait(frame.time)
        elif self._first_loss:
            raise self._first_loss
        return frame

    def _read_live(self) -> Frame | None:
        while True:
            try:
                frame = self._source.read()
                break
            except SourceError as error:
                if self._on_loss is None:
                    raise
                self._on_loss(str(error))
                self._reconnect()
        if frame is None:
            return None
        frame = replace(frame, index=frame.index + self._index_shift, time=frame.time + self._time_shift)
        self._next_index = frame.index + 1
        return frame

    def _reconnect(self) -> None:
        self._source.close()
        while not self._closed:
            time.sleep(RETRY_SECONDS)
            try:
                self._source = self._open()
            except SourceError:
                continue
            self._index_shift, self._time_shift = self._next_index + 1, time.monotonic() - self._started
            return

    def _release(self) -> None:
        self._source.close()
