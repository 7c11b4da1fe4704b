"""One pool of threads for kernels that release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")

_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_pool: ThreadPoolExecutor
_busy: threading.Lock
_local = threading.local()


def thread_count() -> int:
    """How many threads the calling one may use."""
    return 1 if getattr(_local, "alone", False) else _count


def work_alone() -> None:
    """Mark the calling thread as one of several that each take a whole frame, so that it uses no others."""
    _local.alone = True


def set_threads(count: int) -> None:
    """Limit the threads that this process uses for one frame. Call it before loading a model."""
    global _count
    _count = max(1, count)
    cv2.setNumThreads(_count)


def thread_map(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Map on the calling thread and, unless another call has it, on the pool."""
    if min(thread_count(), len(items)) < 2 or not _busy.acquire(blocking=False):
        return [function(item) for item in items]
    waiting = list(range(len(items)))[::-1]
    results: dict[int, Result] = {}

    def work() -> None:
        try:
            while True:
                try:
                    index = waiting.pop()
                except IndexError:
                    return
                results[index] = function(items[index])
        finally:
            waiting.clear()  # after a failure, the other threads stop too

    others = []
    try:
        others = [_pool.submit(work) for _ in range(min(_count, len(items)) - 1)]
        work_alone()
        work()
    finally:
        _local.alone = False
        _busy.release()
        failures = [other.exception() for other in others if not other.cancel()]  # waits for them
    for failure in filter(None, failures):
        raise failure
    return [results[index] for index in range(len(items))]


def in_background(work: Callable[[], object]) -> bool:
    """Start it on the pool and say so, unless this thread may use no other. Its outcome is dropped."""
    if thread_count() > 1:
        _pool.submit(work)
    return thread_count() > 1


def map_ahead(function: Callable[[Item], Result], items: Iterable[Item], depth: int) -> Iterator[Result]:
    """Map in order on another thread, which works up to `depth` items ahead of the caller."""
    pending: deque[Future[Result]] = deque()
    remaining = iter(items)
    with ThreadPoolExecutor(1, "handforest-ahead", work_alone) as worker:
        while True:
            try:
                pending.append(worker.submit(function, next(remaining)))
            except Exception as error:  # the items before the end, or before a fault, still count
                yield from (future.result() for future in pending)
                if isinstance(error, StopIteration):
                    return
                raise
            if len(pending) > depth:
                yield pending.popleft().result()


def _renew_pool() -> None:
    global _pool, _busy
    _pool, _busy = ThreadPoolExecutor(_count, "handforest", work_alone), threading.Lock()


_renew_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_pool)  # threads do not survive a fork
