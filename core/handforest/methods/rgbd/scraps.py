"""Give a hand the scraps of its own surface that both models left out, which are most often fingertips."""

import numpy as np
from numba import njit

LARGEST = 400  # square millimetres. What a hand holds or rests on runs on for more than this
_STEP = 8  # millimetres between two pixels of one surface
_HAND, _GIVEN = 127, 200  # levels
_NEW, _OPEN, _LARGE = range(3)


@njit(nogil=True, cache=True)
def add_scraps(levels: np.ndarray, millimetres: np.ndarray, most: int) -> None:
    """Raise each run of surface that leads off the hand and ends within `most` pixels."""
    height, width = levels.shape
    states, queue = np.zeros((height, width), np.uint8), np.empty((most + 4, 2), np.int64)
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            if levels[y, x] > _HAND or states[y, x] != _NEW:
                continue
            for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                if levels[v, u] > _HAND and _are_joined(millimetres, y, x, v, u):
                    queue[0, 0], queue[0, 1], states[y, x] = y, x, _OPEN
                    _settle(levels, millimetres, states, queue)
                    break


@njit(nogil=True, cache=True)
def _settle(levels: np.ndarray, millimetres: np.ndarray, states: np.ndarray, queue: np.ndarray) -> None:
    """Flood from the first pixel of `queue`. A large run fills that, or meets the border or another."""
    done, count, is_large = 0, 1, False
    while done < count and not is_large:
        y, x, done = queue[done, 0], queue[done, 1], done + 1
        is_large = count + 4 > len(queue) or not (0 < y < len(levels) - 1 and 0 < x < levels.shape[1] - 1)
        for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
            if not is_large and levels[v, u] <= _HAND and _are_joined(millimetres, y, x, v, u):
                is_large = states[v, u] == _LARGE
                if states[v, u] == _NEW:
                    queue[count, 0], queue[count, 1], states[v, u], count = v, u, _OPEN, count + 1
    for n in range(count):
        if is_large:
            states[queue[n, 0], queue[n, 1]] = _LARGE
        else:
            levels[queue[n, 0], queue[n, 1]] = _GIVEN


@njit(nogil=True, cache=True, inline="always")
def _are_joined(millimetres: np.ndarray, y: int, x: int, v: int, u: int) -> bool:
    return millimetres[v, u] > 0 and abs(millimetres[y, x] - millimetres[v, u]) < _STEP
