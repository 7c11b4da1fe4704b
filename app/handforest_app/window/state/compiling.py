"""Knowing when Numba compiles. Importing this imports Numba, so do it off the interface's thread."""

from collections.abc import Callable

# The package comes first: importing its submodule, while another thread imports it, leaves both half made.
import numba  # noqa: F401
from numba.core import event

KIND = "numba:compile"  # not sent for a kernel that loads from the cache


class CompileWatch(event.Listener):
    """Calls `report(True)` when compiling begins and `report(False)` when it ends, on that thread."""

    def __init__(self, report: Callable[[bool], None]) -> None:
        self._report = report
        self._depth = 0  # one kernel compiles those that it calls, all under Numba's global lock
        event.register(KIND, self)

    def close(self) -> None:
        event.unregister(KIND, self)

    def on_start(self, _: event.Event) -> None:
        self._depth += 1
        if self._depth == 1:
            self._report(True)

    def on_end(self, _: event.Event) -> None:
        self._depth = max(0, self._depth - 1)
        if self._depth == 0:
            self._report(False)
