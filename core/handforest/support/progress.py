"""How long work reports on itself."""

from collections.abc import Callable

# Called with (what is being done, steps done, steps in all). It may raise `Cancelled`.
Progress = Callable[[str, int, int], None]


def silent(task: str, done: int, total: int) -> None:
    """The default `Progress`: report nothing."""
