"""Share out a mask among seeds, by the distance within the mask."""

import numpy as np
from numba import njit


@njit(nogil=True, cache=True)
def spread(owners: np.ndarray, within: np.ndarray) -> None:
    """Give each pixel of `within` the number of the nearest seed that it is joined to.

    `owners` is (H, W) uint8, and 0 where there is no seed. It is changed in place.
    """
    height, width = owners.shape
    queue, n_queued, head = np.empty((owners.size, 2), np.int32), 0, 0
    for y in range(height):
        for x in range(width):
            if owners[y, x]:
                queue[n_queued, 0], queue[n_queued, 1] = y, x
                n_queued += 1
    while head < n_queued:
        y, x = queue[head, 0], queue[head, 1]
        head += 1
        for v in range(max(y - 1, 0), min(y + 2, height)):
            for u in range(max(x - 1, 0), min(x + 2, width)):
                if within[v, u] and not owners[v, u]:
                    owners[v, u] = owners[y, x]
                    queue[n_queued, 0], queue[n_queued, 1] = v, u
                    n_queued += 1
