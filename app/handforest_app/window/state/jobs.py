"""Work that runs in the background, with progress and cancel."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from handforest.errors import Cancelled
from handforest.support.progress import Progress
from handforest_app.window.state.events import Event, Post
from handforest_app.window.state.memory import release_freed_memory
from handforest_app.window.state.notices import Notices

T = TypeVar("T")


@dataclass(eq=False)
class Job:
    title: str  # empty for work that the user need not see
    task: str = ""  # the step under way
    done: int = 0
    total: int = 0  # 0 while unknown
    cancelled: bool = False


class Jobs:
    """One job on each topic: a new one cancels the one before, whose result is then dropped."""

    def __init__(self, post: Post, notices: Notices) -> None:
        self.changed: Event[[]] = Event()  # a job began or ended; progress is polled
        self.running: dict[str, Job] = {}
        self.threads: list[threading.Thread] = []
        self._post = post
        self._notices = notices

    @property
    def shown(self) -> Job | None:
        """The latest job that the user should see."""
        return next((job for job in reversed(self.running.values()) if job.title), None)

    def start(
        self,
        topic: str,
        work: Callable[[Progress], T],
        then: Callable[[T], object] = lambda result: None,
        title: str = "",
    ) -> None:
        """Run `work` on a thread, and `then` on the interface's. An error becomes a notice on `topic`."""
        self.cancel(topic)
        self._notices.clear(topic)
        job = self.running[topic] = Job(title)

        def progress(task: str, done: int, total: int) -> None:
            if job.cancelled:
                raise Cancelled("cancelled")
            job.task, job.done, job.total = task, done, total

        def finish(outcome: Callable[[], object]) -> None:
            if self.running.get(topic) is job:
                del self.running[topic]
            if not job.cancelled:
                outcome()
            self.changed.emit()

        def run() -> None:
            try:
                result = work(progress)
            except Exception as error:
                failure = error
                self._post(lambda: finish(lambda: self._notices.fail(topic, failure)))
            else:
                self._post(lambda: finish(lambda: then(result)))
            if title:  # the large jobs
                release_freed_memory()

        self.adopt(threading.Thread(target=run, name=f"window-{topic}", daemon=True))
        self.changed.emit()

    def adopt(self, thread: threading.Thread) -> None:
        """Start `thread`, and have the window wait for it on closing."""
        self.threads = [*filter(threading.Thread.is_alive, self.threads), thread]
        thread.start()

    def cancel_shown(self) -> None:
        if job := self.shown:
            job.cancelled = True
            self.changed.emit()

    def cancel(self, topic: str) -> None:
        """The job stays in `running` until it has stopped."""
        if job := self.running.get(topic):
            job.cancelled = True
            self.changed.emit()
