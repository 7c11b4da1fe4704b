"""Use the real window at random for a long time. Fail on a crash, a hang, or anything that keeps growing.

    python benchmarks/soak.py [--minutes 60] [--rounds N] [--actions 25] [--seed 0]

After each round of actions the window is brought to the same resting state, and what it holds is counted.
The seed fixes the actions, but not how threads interleave. On Linux with no display it runs under Xvfb.
"""

import argparse
import ctypes
import faulthandler
import gc
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil
from PyQt5.QtWidgets import QApplication
from random_user import RandomUser, local_stream

from handforest.data.frames import Frame
from handforest.model import store
from handforest.threads import thread_count
from handforest_app.window.launch import start_qt
from window import ensure_display, row

# How far the last third of the rounds may lie above the middle third. The first third fills caches.
SLACK = {
    "Memory, MB": 64,
    "Heap in use, MB": 16,
    "Python objects, thousands": 20,
    "Threads": thread_count(),  # pools start theirs on demand
    "Open files": 1,
    "Widgets": 10,
    "Frames held": 4,
}
MEMORY = list(SLACK)[:3]
ROUNDS_TO_JUDGE_MEMORY = 12  # in fewer, the allocator has not reached its working size


class MallocInfo(ctypes.Structure):
    """glibc's `mallinfo2`."""

    _fields_ = (("fields", ctypes.c_size_t * 10),)


def heap_bytes() -> int:
    """What has been allocated and not freed, or 0 without glibc. Resident memory also counts the gaps."""
    if sys.platform != "linux" or not (info := getattr(ctypes.CDLL(None), "mallinfo2", None)):
        return 0
    info.restype = MallocInfo
    fields = info().fields
    return fields[4] + fields[7]  # mapped on their own, and in the arenas


def stray_threads() -> list[threading.Thread]:
    """All but the main one, the window's one, the library's pool and the stream's server."""
    lasting = ("MainThread", "window-inference", "handforest_", "serve_forever")
    return [thread for thread in threading.enumerate() if not any(name in thread.name for name in lasting)]


def count_at_rest(user: RandomUser) -> list[float]:
    """One number for each row of `SLACK`."""
    user.rest()
    user.until("threads to end", lambda: not stray_threads())
    user.pause(0.3)
    store._load.cache_clear()  # which four models it last held is chance, and moves the heap by 100 MB
    gc.collect()
    process = psutil.Process()
    return [
        process.memory_info().rss / 1e6,
        heap_bytes() / 1e6,
        sys.getallocatedblocks() / 1e3,
        process.num_threads(),
        process.num_handles() if os.name == "nt" else process.num_fds(),
        len(QApplication.allWidgets()),
        sum(type(each) is Frame for each in gc.get_objects()),
    ]


def report(counts: list[list[float]]) -> list[str]:
    """Print the median of each third of the rounds, and return the names of what grew."""
    thirds = [np.median(third, axis=0) for third in np.array_split(counts, 3)]
    print("| At rest | First third | Middle third | Last third | Highest |\n|---|---|---|---|---|")
    grown = []
    for name, first, middle, last, highest in zip(SLACK, *thirds, np.max(counts, axis=0), strict=True):
        row(name, f"{first:.0f} | {middle:.0f} | {last:.0f} | {highest:.0f}")
        judged = len(counts) >= ROUNDS_TO_JUDGE_MEMORY or name not in MEMORY
        if judged and last > middle + SLACK[name]:
            grown.append(name)
    return grown


def soak(user: RandomUser, seconds: float, n_rounds: int, n_actions: int) -> None:
    start, counts = time.monotonic(), []
    user.try_everything()
    while len(counts) < 3 or (len(counts) < n_rounds and time.monotonic() < start + seconds):
        user.act(n_actions)
        counts.append(count_at_rest(user))
        print(f"{time.monotonic() - start:.0f} s:", *map(round, counts[-1]), file=sys.stderr, flush=True)
    if not (user.window.close() and user.session.join(10)):
        sys.exit("soak: the window did not close, or left threads behind")
    tally = ", ".join(f"{name} {count}" for name, count in user.done.most_common())
    print(f"{len(counts)} rounds in {(time.monotonic() - start) / 60:.1f} minutes: {tally}.\n")
    if grown := report(counts):
        sys.exit(f"soak: these kept growing: {'; '.join(grown)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--minutes", type=float, default=60, help="start no round after this time")
    parser.add_argument("--rounds", type=int, default=sys.maxsize, help="stop after this many; at least 3")
    parser.add_argument("--actions", type=int, default=25, help="in each round")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    ensure_display()
    faulthandler.enable()
    _app = start_qt()
    with tempfile.TemporaryDirectory() as folder, local_stream() as stream:
        os.environ["HANDFOREST_HOME"] = folder
        soak(RandomUser(Path(folder), stream, args.seed), 60 * args.minutes, args.rounds, args.actions)


if __name__ == "__main__":
    main()
