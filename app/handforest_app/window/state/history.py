"""One list of steps to undo, for strokes and for edits of tracks alike."""

from collections.abc import Callable
from typing import NamedTuple


class Step(NamedTuple):
    owner: object
    undo: Callable[[], object]
    redo: Callable[[], object]


class History:
    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def add(self, step: Step) -> None:
        self.done.append(step)
        self.undone.clear()

    def forget(self, owner: object) -> None:
        for steps in (self.done, self.undone):
            steps[:] = [step for step in steps if step.owner is not owner]

    def undo(self) -> None:
        if self.done:
            self.done[-1].undo()
            self.undone.append(self.done.pop())

    def redo(self) -> None:
        if self.undone:
            self.undone[-1].redo()
            self.done.append(self.undone.pop())
