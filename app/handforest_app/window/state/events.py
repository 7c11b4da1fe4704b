"""How state tells widgets that it changed."""

from collections.abc import Callable
from typing import Generic, ParamSpec

P = ParamSpec("P")

# Runs a function on the interface's thread, soon. It may be called from any thread.
Post = Callable[[Callable[[], object]], None]


class Event(Generic[P]):
    def __init__(self) -> None:
        self._listeners: list[Callable[P, object]] = []

    def connect(self, listener: Callable[P, object]) -> None:
        self._listeners.append(listener)

    def emit(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for listener in self._listeners:
            listener(*args, **kwargs)
