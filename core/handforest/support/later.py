"""A value that is made when it is first asked for."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Later(Generic[Value]):
    """Call it for the value. Threads may share it, and it is pickled as the value."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make: Callable[[], Value] | None = make
        self._lock = threading.Lock()

    @classmethod
    def of(cls, value: Value) -> "Later[Value]":
        return cls(lambda: value)

    def __call__(self) -> Value:
        with self._lock:
            if self._make:
                self._value, self._make = self._make(), None
        return self._value

    def __reduce__(self) -> tuple[Any, ...]:
        return Later.of, (self(),)
