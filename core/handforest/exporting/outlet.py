"""Handing live results to a reader that may be slow, without ever building up delay."""

import errno
import os
import stat
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from typing import Self

from handforest.data.frames import Frame
from handforest.errors import HandforestError
from handforest.results.segmentation import Segmentation

STALE_SECONDS = 0.1  # a result that waited longer is dropped, unless it is the newest
CLOSE_SECONDS = 2.0


class ReaderGone(HandforestError):
    """The program at the other end has closed it."""


class Outlet(ABC):
    """Writes on a thread of its own, and drops what its reader was too slow for."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[float, Frame, Segmentation]] = deque()
        self._changed = threading.Condition()
        self._closing = False
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="outlet", daemon=True)
        self._thread.start()

    def send(self, frame: Frame, result: Segmentation) -> None:
        """Never waits. Raises whatever stopped the outlet, such as `ReaderGone`."""
        if self._error:
            raise self._error
        with self._changed:
            self._waiting.append((time.monotonic(), frame, result))
            self._drop_stale()
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(CLOSE_SECONDS)  # a reader that has stopped reading must not hold up the end
        if self._error and not isinstance(self._error, ReaderGone):
            raise self._error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abstractmethod
    def _write(self, frame: Frame, result: Segmentation) -> None: ...

    def _is_ready(self) -> bool:
        """Whether the reader has taken all that was written."""
        return True

    def _finish(self) -> None:  # noqa: B027
        """Let go of the other end."""

    def _run(self) -> None:
        try:
            try:
                while item := self._next():
                    self._write(*item)
            finally:
                self._finish()
        except ConnectionError:
            self._error = ReaderGone("the reader has closed the pipe")
        except Exception as error:  # raised again on the sender's thread
            self._error = error

    def _next(self) -> tuple[Frame, Segmentation] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closing)
            while not (self._closing or self._is_ready()):
                self._changed.wait(0.002)
            self._drop_stale()
            return self._waiting.popleft()[1:] if self._waiting else None

    def _drop_stale(self) -> None:
        while len(self._waiting) > 1 and time.monotonic() - self._waiting[0][0] > STALE_SECONDS:
            self._waiting.popleft()


class Pipe:
    """An unbuffered file descriptor that can tell whether its reader has caught up."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        mode = os.fstat(descriptor).st_mode
        self._is_fifo = stat.S_ISFIFO(mode)
        self._is_socket = stat.S_ISSOCK(mode) and sys.platform == "linux"  # as Node.js gives its children

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[os.write(self.descriptor, rest) :]
        except OSError as error:
            if error.errno == errno.EINVAL and sys.platform == "win32":  # its word for a closed pipe
                raise BrokenPipeError from None
            raise

    def is_drained(self) -> bool:
        """The system would buffer minutes of small writes, so nothing more is written until this is true."""
        if sys.platform == "win32" or not (self._is_fifo or self._is_socket):
            return True
        import fcntl
        import select
        import termios

        poll = select.poll()
        poll.register(self.descriptor, select.POLLERR)
        if poll.poll(0):  # no reader is left, as the next write will find
            return True
        count_unread = termios.FIONREAD if self._is_fifo else termios.TIOCOUTQ
        return not any(fcntl.ioctl(self.descriptor, count_unread, bytes(4)))
