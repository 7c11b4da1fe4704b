"""Progress bars for the commands."""

from collections.abc import Iterator
from contextlib import contextmanager

from handforest.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Yield a `Progress` that draws one bar for each task, with the time left, on standard error."""
    import rich.console
    import rich.progress

    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with rich.progress.Progress(*columns, console=rich.console.Console(stderr=True)) as bars:
        ids: dict[str, rich.progress.TaskID] = {}

        def report(task: str, done: int, total: int) -> None:
            if task not in ids:
                ids[task] = bars.add_task(task)
            bars.update(ids[task], completed=done, total=total)

        yield report
