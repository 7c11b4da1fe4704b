"""Progress bars for the commands."""

import threading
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
    bars = rich.progress.Progress(*columns, console=rich.console.Console(stderr=True))
    ids: dict[str, rich.progress.TaskID] = {}
    lock = threading.Lock()

    def report(task: str, done: int, total: int) -> None:
        with lock:
            if task not in ids:
                bars.start()
                ids[task] = bars.add_task(task)
        bars.update(ids[task], completed=done, total=total)

    try:
        yield report
    finally:
        if ids:
            bars.stop()
