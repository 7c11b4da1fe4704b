"""Working ahead in a recorded source, without using up frames that the caller may never ask for."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeVar

from handforest.data.frames import Frame
from handforest.sources.base import Source
from handforest.threads import map_ahead

Result = TypeVar("Result")


def map_source(function: Callable[[Frame], Result], source: Source, depth: int) -> Iterator[Result]:
    """Map the frames, up to `depth` ahead on another thread. The source stays at the last one yielded."""
    begun: deque[Frame] = deque()

    def upcoming() -> Iterator[Frame]:
        while (not begun or source.peek() is begun[0]) and (frame := source.peek(len(begun))):
            begun.append(frame)
            yield frame

    while source.peek():
        begun.clear()
        for result in map_ahead(function, upcoming(), depth) if depth else map(function, upcoming()):
            if source.peek() is not begun.popleft():  # meanwhile, the caller read, sought or closed it
                break
            source.read()
            yield result
    source.check_open()
    source.read()  # raises any fault that ended the frames
