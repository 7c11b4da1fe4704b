import threading

import pytest

from handforest.threads import map_ahead, thread_map


def test_a_failure_in_any_thread_is_raised_after_all_have_stopped():
    started, finished = [], []

    def work(item):
        started.append(item)
        threading.Event().wait(0.01 * item)
        finished.append(item)
        return 1 / item

    with pytest.raises(ZeroDivisionError):
        thread_map(work, [3, 0, 5, 1])
    assert sorted(started) == sorted(finished)
    assert thread_map(work, [2, 1, 4]) == [0.5, 1, 0.25]


def test_reading_ahead_keeps_the_order_and_what_came_before_a_fault():
    def items():
        yield from range(9)
        raise OSError("damaged")

    assert list(map_ahead(str, range(5), 2)) == list("01234")
    results = []
    with pytest.raises(OSError, match="damaged"):
        results.extend(map_ahead(abs, items(), 3))
    assert results == list(range(9))
