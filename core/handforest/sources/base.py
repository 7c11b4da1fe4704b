"""What every source of frames has in common."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from handforest.data.frames import Frame, Kind
from handforest.errors import SourceError

DEFAULT_FPS = 30.0


class Source(ABC):
    """A camera, file, folder or stream. One thread reads it; any thread may close it.

    A subclass calls `super().__init__` and writes `_read`, and `_seek` and `_release` if it needs them.
    """

    kind: Kind = "colour"
    has_both = False  # whether each depth frame comes with colour
    live = False  # frames arrive at their own pace, and there is no seeking
    sequence = True  # each frame follows the one before; false for unrelated stills
    fps = DEFAULT_FPS
    length: int | None = None  # in frames; None if live
    files: Sequence[Path] = ()  # what it reads from the disk
    names: Sequence[str] = ()  # each `Frame.name`, where frames are image files
    damage: str | None = None  # a loss that is known from the start, such as a missing end

    def __init__(self, name: str) -> None:
        self.name = name  # for people: a title, never a password
        self._closed = False
        self._released = False
        self._expected: int | None = 0  # the index of the next frame, if that is known
        self._peeked: deque[Frame | SourceError | None] = deque()  # only the last may be other than a frame
        self._busy = threading.Lock()

    @property
    def closed(self) -> bool:
        return self._closed

    @property
    def holds(self) -> frozenset[Kind]:
        """What each of its frames holds."""
        return frozenset({"colour", "depth"} if self.has_both else {self.kind})

    @property
    def own_files(self) -> Sequence[Path]:
        """The `files` by which its labels know it."""
        return self.files

    def read(self) -> Frame | None:
        """The next frame, or None at the end or once closed.

        Raises `SourceError` when frames are lost. A file can be read on, from the next frame.
        """
        try:
            with self._busy:
                self._expected = None
                frame = None if self._closed else self._peeked.popleft() if self._peeked else self._read()
                if isinstance(frame, SourceError):
                    raise frame
                self._expected = frame.index + 1 if frame else None
                return frame
        finally:
            self._release_if_closed()

    def peek(self, skip: int = 0) -> Frame | None:
        """What `read` will give after `skip` other frames, or None if the end or a fault comes first."""
        try:
            with self._busy:
                peeked = self._peeked
                while (
                    len(peeked) <= skip and not self._closed and (not peeked or isinstance(peeked[-1], Frame))
                ):
                    try:
                        peeked.append(self._read())
                    except SourceError as error:
                        peeked.append(error)
                frame = peeked[skip] if skip < len(peeked) and not self._closed else None
                return frame if isinstance(frame, Frame) else None
        finally:
            self._release_if_closed()

    def seek(self, index: int) -> None:
        """Make frame `index` the next one read. An index past either end stops at that end."""
        if self.length is None:
            raise SourceError(f"{self.name}: a live source cannot seek")
        try:
            with self._busy:
                if not self._closed:
                    self._expected = None
                    self._peeked.clear()
                    self._seek(min(max(index, 0), self.length))
        finally:
            self._release_if_closed()

    def frame_at(self, index: int) -> Frame:
        """Read one frame of a recorded source, which then goes on from the next."""
        if index != self._expected:
            self.seek(index)
        frame = self.read()
        if frame is None or frame.index != index:
            raise SourceError(f"{self.name}: frame {index} is missing")
        return frame

    def readable(self, indices: range) -> Iterator[Frame]:
        """Those of these frames that can be read. If none can, the first one's error is raised."""
        errors = []
        for index in indices:
            try:
                yield self.frame_at(index)
            except SourceError as error:
                errors.append(str(error))
        if errors and len(errors) == len(indices):
            raise SourceError(errors[0])

    def time_of(self, index: int) -> float:
        """The `Frame.time` of frame `index`, without reading it."""
        return index / self.fps

    def close(self) -> None:
        """Let go of the source without waiting. A read that is under way does so when it ends."""
        self._closed = True
        self._release_if_closed()

    def check_open(self) -> None:
        if self._closed:
            raise SourceError(f"{self.name}: the source is closed; read its frames inside the `with` block")

    def __iter__(self) -> Iterator[Frame]:
        self.check_open()
        while (frame := self.read()) is not None:
            yield frame

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abstractmethod
    def _read(self) -> Frame | None: ...

    def _seek(self, index: int) -> None:
        raise NotImplementedError

    def _release(self) -> None:  # noqa: B027
        """Free the device or file. Called once, and never during a read."""

    def _release_if_closed(self) -> None:
        if self._closed and self._busy.acquire(blocking=False):
            try:
                if not self._released:
                    self._released = True
                    self._peeked.clear()
                    self._release()
            finally:
                self._busy.release()


class Numbered(Source):
    """A source that can make any frame from its index. A subclass sets `length` and writes `_frame`."""

    _position = 0

    @abstractmethod
    def _frame(self, index: int) -> Frame: ...

    def _read(self) -> Frame | None:
        if self._position == self.length:
            return None
        self._position += 1  # first, so that reading goes on past a frame that fails
        return self._frame(self._position - 1)

    def _seek(self, index: int) -> None:
        self._position = index
