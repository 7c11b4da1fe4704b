"""The thread that reads a source: it paces files, and reconnects to cameras and streams."""

import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from handforest import sources
from handforest.data.frames import Frame
from handforest.data.images import is_image
from handforest.errors import SourceError
from handforest.sources import Source, Spec
from handforest.sources.address import is_address
from handforest_app.window.state.memory import release_freed_memory

if TYPE_CHECKING:
    from handforest.exporting.record import Origin

RETRY_SECONDS = 1.0
STALL_SECONDS = 3.0
SLIDESHOW_FPS = 2.0  # for a folder of unrelated stills


class Listener(Protocol):
    """Called on the capture thread."""

    def opened(self, source: Source, first: Frame) -> None: ...
    def captured(self, frame: Frame, playing: bool) -> None: ...
    def ended(self) -> None: ...
    def skipped(self, error: Exception) -> None: ...
    def failed(self, error: Exception, retrying: bool) -> None: ...


@dataclass
class Controls:
    playing: bool | None = None  # None: play, unless the source turns out to be stills
    speed: float = 1.0
    loop: bool = True
    seek: int | None = None
    stop: bool = False


class Capture(threading.Thread):
    def __init__(self, spec: Spec, options: dict[str, Any], listener: Listener) -> None:
        super().__init__(name="window-capture", daemon=True)
        self.after: threading.Thread | None = None  # the thread that must first let go of the same device
        self._spec = spec
        self._options = options
        self._listener = listener
        self._controls = Controls()
        self._changed = threading.Condition()
        self._source: Source | None = None

    def control(self, **values: Any) -> None:
        """Set fields of `Controls`, from any thread."""
        with self._changed:
            vars(self._controls).update(values)
            self._changed.notify()

    def stop(self) -> None:
        self.control(stop=True)
        if source := self._source:
            source.close()

    def run(self) -> None:
        if self.after:
            self.after.join()
            self.after = None
        controls = self._controls
        reconnects = not (isinstance(self._spec, Path) or is_demo(self._spec))
        while not controls.stop:
            try:
                self._read_source()
            except Exception as error:
                self._listener.failed(error, reconnects)
                if not reconnects:
                    return
                with self._changed:
                    self._changed.wait_for(lambda: controls.stop, RETRY_SECONDS)
            self._wait_while_paused()
        self._source = None
        release_freed_memory()

    def _read_source(self) -> None:
        with sources.open(self._spec, timeout=STALL_SECONDS, **self._options) as source:
            self._source = source
            first = self._next_readable(source)
            if first is None:
                raise SourceError(f"{source.name}: there is no frame to show")
            with self._changed:
                if self._controls.playing is None:
                    self._controls.playing = plays_at_once(source)
            self._listener.opened(source, first)
            self._listener.captured(first, False)
            if source.live:
                self._follow(source)
            else:
                self._replay(source, first)

    def _wait_while_paused(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._controls.playing is not False or self._controls.stop)

    def _follow(self, source: Source) -> None:
        while not self._controls.stop:
            if not self._controls.playing and is_address(self._spec):
                return  # unread frames would queue up in the network, so hang up until playing resumes
            self._wait_while_paused()
            if (frame := source.read()) is None:
                raise SourceError(f"{source.name}: the stream ended")
            with self._changed:
                if self._controls.playing:
                    self._listener.captured(frame, True)

    def _replay(self, source: Source, shown: Frame) -> None:
        """Hand over each frame at its own time. While playing, the next is decoded as the last is shown."""
        controls, shown_at = self._controls, time.perf_counter()
        upcoming: Frame | None = None
        while not controls.stop:
            with self._changed:
                self._changed.wait_for(lambda: controls.playing or controls.seek is not None or controls.stop)
                target, controls.seek = controls.seek, None
            if target is not None:
                if not (upcoming and upcoming.index == target):
                    source.seek(target)
                    upcoming = self._next_readable(source)
                if upcoming:
                    shown, shown_at, upcoming = upcoming, time.perf_counter(), None
                    self._listener.captured(shown, False)
                continue
            upcoming = upcoming or self._next_or_first(source)
            with self._changed:
                if not controls.playing or controls.seek is not None or controls.stop:
                    continue
                if upcoming is None:
                    controls.playing = False
                    self._listener.ended()
                    continue
                gap = _seconds_between(source, shown, upcoming) / controls.speed
                if (late := time.perf_counter() - (shown_at + gap)) < 0:
                    self._changed.wait(-late)
                    continue
                shown_at += gap + (late if late > gap else 0)  # after a hitch, go on; do not race
                shown, upcoming = upcoming, None
                self._listener.captured(shown, True)

    def _next_or_first(self, source: Source) -> Frame | None:
        if (frame := self._next_readable(source)) or not (self._controls.loop and (source.length or 0) > 1):
            return frame
        source.seek(0)
        return self._next_readable(source)

    def _next_readable(self, source: Source) -> Frame | None:
        """The next frame. In a file, damage is reported and skipped."""
        while not self._controls.stop:
            try:
                return source.read()
            except SourceError as error:
                if source.live or source.length == 1:
                    raise
                self._listener.skipped(error)
        return None


def first_export(folder: Path) -> Path | None:
    """In a job's folder of results, which has no pictures of its own."""
    record = min(folder.glob("*/record.json"), default=None)
    return record.parent if record and not any(map(is_image, folder.iterdir())) else None


def try_export(folder: Path, options: dict[str, Any]) -> "tuple[Spec, dict[str, Any], Origin | None]":
    """The source that a folder holds the results of, how to open it, and how they were made."""
    from handforest.datasets.exports import source_of
    from handforest.exporting.reopening import origin_of

    origin = origin_of(folder)
    spec, options = (source_of(folder, origin.source), origin.options) if origin else (folder, options)
    try_source(spec, options)
    return spec, options, origin


def try_source(spec: Spec, options: dict[str, Any]) -> None:
    """Raise unless a file or folder has a frame to show."""
    with sources.open(spec, **options) as source:
        next(source.readable(range(source.length or 0)))


def is_demo(spec: Spec | None) -> bool:
    return isinstance(spec, str) and spec.partition(":")[0] == "demo"


def plays_at_once(source: Source) -> bool:
    return source.live or (source.sequence and source.length != 1)


def _seconds_between(source: Source, before: Frame, after: Frame) -> float:
    if not source.sequence:
        return 1 / SLIDESHOW_FPS
    return after.time - before.time if after.time > before.time else 1 / source.fps
