"""Where tasks run: on this machine's cores, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection

from handforest.errors import InputError
from handforest.threads import thread_count, work_alone

# Threads start at once and share one model. Processes take two seconds to start, but do not queue for the
# GIL. They pay from this many frames with two workers, and from fewer with more.
FRAMES_FOR_PROCESSES = 10_000
CONNECT_SECONDS = 10


class Workers(ExitStack):
    """`count` tasks run at once. Leaving the `with` block waits for them."""

    def __init__(self, count: int | None, scheduler: str | None) -> None:
        super().__init__()
        self._executor: Executor | None = None  # of the cluster, or of the processes once they have started
        if scheduler:
            self._executor, n_threads = self.enter_context(_cluster(scheduler))
            count = count or n_threads
        self.count = count or thread_count()
        self._threads = self.enter_context(
            ThreadPoolExecutor(self.count, "export", work_alone if self.count > 1 else None)
        )

    def executor(self, n_frames: int) -> Executor:
        """Where to send tasks when about `n_frames` are left to do."""
        if self._executor is None and n_frames * (self.count - 1) >= FRAMES_FOR_PROCESSES:
            self._executor = self.enter_context(_processes(self.count))
        return self._executor or self._threads


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    import loky  # unlike the standard pool, it does not run the caller's script again in each worker

    far_end, lifeline = multiprocessing.Pipe(duplex=False)
    with (
        lifeline,
        far_end,
        loky.ProcessPoolExecutor(count, initializer=_start_process, initargs=(far_end,)) as pool,
    ):
        yield pool


def _start_process(lifeline: Connection) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the tasks in good order
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a cluster needs Dask: install the extra with pip install '.[cluster]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {address}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no workers") from None
        yield client.get_executor(pure=False), sum(client.nthreads().values())
