"""Messages for the user, shown over the picture."""

import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from handforest.errors import HandforestError, describe
from handforest_app.window.state.events import Event

# "done" fades by itself; "waiting" stays until its cause is gone; "error" stays until it is dismissed.
Level = Literal["done", "waiting", "error"]


@dataclass(frozen=True, eq=False)
class Notice:
    text: str
    level: Level
    folder: Path | None = None  # offered for opening


class Notices:
    """At most one notice on each topic."""

    def __init__(self) -> None:
        self.changed: Event[[]] = Event()
        self.current: dict[str, Notice] = {}

    def show(self, topic: str, text: str, level: Level = "done", folder: Path | None = None) -> None:
        before = self.current.get(topic)
        if not (before and before.text == text):
            self.current[topic] = Notice(text, level, folder)
            self.changed.emit()

    def fail(self, topic: str, error: BaseException) -> None:
        self.show(topic, complaint(error), "error")

    def clear(self, topic: str) -> None:
        if self.current.pop(topic, None):
            self.changed.emit()

    def withdraw(self, *notices: Notice) -> None:
        self.current = {topic: notice for topic, notice in self.current.items() if notice not in notices}
        self.changed.emit()

    def dismiss(self) -> None:
        self.withdraw(*(notice for notice in self.current.values() if notice.level != "waiting"))


def complaint(error: BaseException) -> str:
    """One line for the user. A fault of the program also goes to standard error in full."""
    if isinstance(error, HandforestError | OSError):
        return describe(error)
    traceback.print_exception(error)
    return f"Unexpected {type(error).__name__}: {error}"
