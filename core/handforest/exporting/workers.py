"""Where tasks run: on this machine's cores, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from handforest.errors import InputError
from handforest.threads import thread_count, work_alone

# Threads start at once and share one model, but more than this would queue for the GIL.
MAX_THREADS = 4
CONNECT_SECONDS = 10


@contextmanager
def open_workers(count: int | None, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    """Yield an executor, and how many tasks it runs at once."""
    if scheduler:
        with _cluster(scheduler) as (executor, n_threads):
            yield executor, count or n_threads
        return
    count = count or thread_count()
    with _threads(count) if count <= MAX_THREADS else _processes(count) as executor:
        yield executor, count


def _threads(count: int) -> Executor:
    return ThreadPoolExecutor(count, "export", work_alone if count > 1 else None)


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
