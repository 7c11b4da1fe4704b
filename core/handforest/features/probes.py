"""Banks of probes: the features that a tree's nodes choose among. See `Forest.probes`."""

from collections.abc import Iterable
from itertools import combinations, product

import numpy as np

N_CELLS = 5  # self-similarity divides the window into this many cells each way


def channel_probes(channels: Iterable[int], reach: int, step: int = 1) -> np.ndarray:
    """Each channel's value at every `step`-th pixel within `reach` of the centre."""
    span = _span(reach, step)
    return _bank([(point, (0, 0, 0)) for point in product(channels, span, span)])


def contrast_probes(channels: Iterable[int], reach: int, step: int = 1) -> np.ndarray:
    """The same pixels as `channel_probes`, each less the channel's value at the centre."""
    probes = channel_probes(channels, reach, step)
    probes[:, 1, 0] = probes[:, 0, 0]
    return probes[probes[:, 0, 1:].any(axis=1)]


def rival_probes(channels: Iterable[int], reach: int, step: int = 1) -> np.ndarray:
    """The difference between each pair of channels, at the same pixels as `channel_probes`."""
    span = _span(reach, step)
    return _bank([((a, y, x), (b, y, x)) for (a, b), y, x in product(combinations(channels, 2), span, span)])


def cell_side(reach: int) -> int:
    """The odd side of a self-similarity cell in a window of this reach."""
    return (2 * reach + 1) // N_CELLS | 1


def similarity_probes(channels: Iterable[int], reach: int) -> np.ndarray:
    """The difference between each pair of cells, in channels that hold cell means."""
    last = reach - cell_side(reach) // 2
    centres = np.unique(np.rint(np.linspace(-last, last, N_CELLS)).astype(int))
    pairs = list(combinations(product(centres, centres), 2))
    return _bank([((channel, *first), (channel, *second)) for channel in channels for first, second in pairs])


def _span(reach: int, step: int) -> range:
    return range(-(reach // step) * step, reach + 1, step)


def _bank(probes: list) -> np.ndarray:
    return np.array(probes, np.int16).reshape(-1, 2, 3)
