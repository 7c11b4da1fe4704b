"""Telling the user, on standard error, that a command is at work."""

import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from handforest.support.progress import Progress


@contextmanager
def compile_notice() -> Iterator[None]:
    """Explain the wait on a terminal, once, if kernels are compiled within the block."""
    from handforest_app.window.state.compiling import CompileWatch

    unsaid = ["Compiling for this computer's processor. This happens only once."]

    def report(compiling: bool) -> None:
        if unsaid and sys.stderr.isatty():
            print(unsaid.pop(), file=sys.stderr)

    with closing(CompileWatch(report)):
        yield


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Yield a `Progress` that draws one bar for each task, with the time left."""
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
        with compile_notice():
            yield report
    finally:
        if ids:
            bars.stop()
