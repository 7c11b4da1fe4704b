"""Map a long list on all cores, with progress."""

from collections.abc import Callable, Iterator, Sequence

from handforest.support.progress import Progress
from handforest.threads import Item, Result, thread_count, thread_map

_FOR_EACH_THREAD = 16  # items in a batch


def map_batches(
    function: Callable[[Item], Result], items: Sequence[Item], task: str, progress: Progress
) -> Iterator[Result]:
    """The results in order. Only one batch of them is held at a time."""
    size = _FOR_EACH_THREAD * thread_count()
    for start in range(0, len(items), size):
        yield from thread_map(function, items[start : start + size])
        progress(task, min(start + size, len(items)), len(items))
