"""What the locator gives for each cell. Its trainer and its users both read this."""

import numpy as np

CELL = 8  # input pixels to one cell
FINE_CELL = 4  # and to one cell of the outline

HAND = 0  # the probability of hand or forearm
PARTS = slice(1, 5)  # of thumb, finger, palm and forearm, given that
CENTRE = 5  # near 1 at the centre of a hand
OFFSET = slice(6, 8)  # x and y from the cell to the centre of its hand, in `UNIT`s
SIZE = 8  # the log of the root of that hand's area, in `UNIT`s
SIDE = 9  # the log odds that it is a right hand
UP = slice(10, 12)  # x and y of the direction from its wrist to its middle knuckle
N_MAPS = 12
N_PLAIN_MAPS = 5  # a locator of format 1 ends here, and knows no hand from another

UNIT = 32.0  # input pixels


def cell_places(shape: tuple[int, ...]) -> np.ndarray:
    """(2, h, w) float32: the x and y of the middle of each cell, in input pixels."""
    return (np.mgrid[: shape[0], : shape[1]][::-1] * CELL + (CELL - 1) / 2).astype(np.float32)


def centre_map(shape: tuple[int, ...], middle: np.ndarray, size: float) -> np.ndarray:
    """What `CENTRE` should be for one hand: a bell with a flat top, since a centre is no sharp thing."""
    distance = np.hypot(*(middle[:, None, None] - cell_places(shape)))
    return np.minimum(1.4 * np.exp(-0.5 * (distance / max(0.22 * size, 0.6 * CELL)) ** 2), 1)
