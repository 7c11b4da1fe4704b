"""One source's export from start to finish, as the coordinating process sees it."""

import secrets
from collections.abc import Callable
from concurrent.futures import Executor, Future, wait
from dataclasses import replace
from typing import Any

from handforest.exporting.destination import Destination
from handforest.exporting.job import SourceChanged
from handforest.exporting.planning import Plan
from handforest.exporting.reopening import point_to
from handforest.exporting.tasks import SegmenterHandle, Ticket, join_pieces, write_pieces
from handforest.support.fingerprints import fingerprint

TASK_PIECES = 32  # a task this long makes up for opening and seeking its source
TASKS_PER_WORKER = 4  # at most, for one source; more than one evens out workers of unequal speed
STOP_SECONDS = 10


class Run:
    def __init__(self, plan: Plan, executor: Executor) -> None:
        self._plan, self._executor, self._job = plan, executor, plan.job
        self._handle = SegmenterHandle(plan.segmenter)
        self._destination = Destination(plan.job.work.parent, plan.origin, plan.stems)
        self.folder = self._destination.folder
        self.n_frames = len(plan.job.frames)
        self.tasks: dict[Future[Any], Ticket] = {}
        self._n_waiting: dict[Future[Any], int] = {}  # frames in each unfinished task
        self._joining = False

    def start(self, n_workers: int, alone: bool) -> None:
        """Share out what is left. The source is `alone` if too few others wait to keep the workers busy."""
        formats = self._destination.prepare(self._plan.outputs)
        self._job = job = replace(self._job, formats=formats)
        if not formats:
            return
        if (changed := self._destination.changes()) is not None:
            spans = ((piece, job.frames_of(piece)) for piece in job.pieces)
            reused = (
                n for n, own in spans if all(last < own[0] or own[-1] < first for first, last in changed)
            )
            self._job = job = replace(job, reused=frozenset(reused))
        pieces = [piece for piece in job.pieces if not job.is_done(piece)]
        n_tasks = min(_count_tasks(len(pieces), n_workers, alone), len(pieces))
        for task in range(n_tasks):
            share = pieces[len(pieces) * task // n_tasks : len(pieces) * (task + 1) // n_tasks]
            future = self._submit(write_pieces, share, self._handle)
            self._n_waiting[future] = sum(len(job.frames_of(piece)) for piece in share)

    def advance(self) -> bool:
        """Take in finished tasks and start what follows them. Return whether the source is finished."""
        for future in [future for future in self.tasks if future.done()]:
            self.tasks.pop(future).withdraw()
            self._n_waiting.pop(future, None)
            outcome = future.result()
            if self._joining:
                if fingerprint(self._plan.files) != self._plan.origin.fingerprint:
                    raise SourceChanged
                self._destination.publish(self._describe_loss(*outcome[:2]), outcome[2])
                point_to(self._plan.home, self.folder)
                return True
        if not self.tasks and self._job.formats:
            self._joining = True
            self._submit(join_pieces)
        return not self.tasks

    @property
    def n_done(self) -> int:
        return self.n_frames - sum(
            count - self.tasks[future].n_done() for future, count in self._n_waiting.items()
        )

    @property
    def loss(self) -> str | None:
        return self._destination.loss

    def stop(self) -> None:
        """Ask the tasks to stop. The pieces that are done stay for the next export."""
        for future, ticket in self.tasks.items():
            future.cancel()
            ticket.withdraw()

    def close(self) -> None:
        self.stop()
        wait([future for future in self.tasks if not future.done()], STOP_SECONDS)
        self._destination.release()

    def _submit(self, task: Callable[..., Any], *arguments: object) -> Future[Any]:
        ticket = Ticket(self._job.work / "tickets" / secrets.token_hex(8))
        future = self._executor.submit(task, self._job, ticket, *arguments)
        self.tasks[future] = ticket
        return future

    def _describe_loss(self, n_lost: int, first_loss: str | None) -> str | None:
        cause = self._plan.damage or first_loss
        counts = f"{self.n_frames - n_lost} frames exported" + (f", {n_lost} unreadable" if n_lost else "")
        return f"{cause} ({counts})" if cause else None


def _count_tasks(n_pieces: int, n_workers: int, alone: bool) -> int:
    """A long source gives every worker as many. A short one is split only so that no worker idles."""
    if n_each := min(n_pieces // (n_workers * TASK_PIECES), TASKS_PER_WORKER):
        return n_workers * n_each
    return n_workers if alone else n_pieces // TASK_PIECES + 1
