"""Is a region's blob a hand? A small network decides, from figures that describe the blob as a whole.

Each tree sees one patch, and a patch of an elbow or a leaf can look just like a patch of a hand.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from handforest.data.labels import Part
from handforest.errors import ModelError
from handforest.methods.depth.sampling import HOLE, OUTSIDE
from handforest.nets.perceptron import Perceptron, sigmoid

AREAS = ("thumb", "finger", "palm", "forearm", "rest of the fill", "hand")
_MEANS = ("sureness", "found hand", "found digit", "found forearm", "thickness", "along", "across")
_OF_AREA = ("size", *_MEANS, "length", "width")
_BORDERS = ("forearm", "rest of the fill", "out of view", "hidden", "open")  # what lies beside the hand
FIGURES = (
    *(f"{area}: {figure}" for area in AREAS for figure in _OF_AREA),
    *(f"border: {border}" for border in _BORDERS),
    "outline",
    "seed area",
    "share of the strongest seed",
    "elbow",
)
_FOREARM, _REST, _HAND = (AREAS.index(area) for area in ("forearm", "rest of the fill", "hand"))
_FIRST_PART, _PALM = int(Part.THUMB), AREAS.index("palm")
_N_AREAS, _N_OF_AREA, _N_BORDERS, _N_FIGURES = map(len, (AREAS, _OF_AREA, _BORDERS, FIGURES))
_ON_FOREARM, _ON_REST, _OUT_OF_VIEW, _HIDDEN, _OPEN = range(_N_BORDERS)
_IN_FRONT = 40  # millimetres by which something must be nearer to hide the hand
_NAMES = ("check/hidden", "check/output")


class Check(NamedTuple):
    network: Perceptron

    @classmethod
    def plain(cls) -> Self:
        """For a model with no fitted check: the odds are even when the hand's mean probability is 2 / 3."""
        output = np.zeros(len(FIGURES) + 1, np.float32)
        output[FIGURES.index("hand: sureness")], output[-1] = 30, -20
        return cls.from_arrays(
            dict(zip(_NAMES, (np.zeros((0, len(output)), np.float32), output), strict=True))
        )

    def chance(self, figures: np.ndarray) -> float:
        return float(sigmoid(self.network(figures.astype(np.float32)))[0])

    def to_arrays(self) -> dict[str, np.ndarray]:
        """A row for each unit, with its bias last; and the weights on the units, on the figures and on 1."""
        hidden, bias, *outputs = self.network
        arrays = np.column_stack([hidden.T, bias]), np.concatenate([array.ravel() for array in outputs])
        return dict(zip(_NAMES, arrays, strict=True)) if len(bias) else {}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        if not any(name in arrays for name in _NAMES):
            return cls.plain()
        hidden, output = (arrays.get(name, np.empty(0)) for name in _NAMES)
        if hidden.shape[1:] != (len(FIGURES) + 1,) or output.ndim != 1:
            raise ModelError("the check on regions is misshapen")
        on_units, on_figures = output[: len(hidden), None], output[len(hidden) : -1, None]
        network = Perceptron(hidden[:, :-1].T.copy(), hidden[:, -1], on_units, on_figures, output[-1:])
        return cls(network.checked(len(FIGURES), 1, "the check on regions"))


@njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
def blob_figures(
    millimetres: np.ndarray,
    filled: np.ndarray,
    thickness: np.ndarray,
    found: np.ndarray,
    probability: np.ndarray,
    parts: np.ndarray,
    cut: int,
    seed: tuple[float, float, float],
) -> np.ndarray:
    """The `FIGURES` of the cells above `cut`. `seed` is its area, share and elbow.

    Lengths are in sides of the square, so that any working size will do.
    """
    side = len(filled)
    sums, borders = np.zeros((_N_AREAS, _N_OF_AREA), np.int64), np.zeros(_N_BORDERS)
    for y in range(side):
        for x in range(side):
            if not filled[y, x]:
                continue
            area = parts[y, x] - _FIRST_PART
            if probability[y, x] <= cut:
                area = _REST
            elif area < 0 or area > _FOREARM:  # a forest without parts
                area = _PALM
            row, column = 2 * y + 1 - side, 2 * x + 1 - side
            sums[area, 0] += 1  # in the order of `_OF_AREA`
            sums[area, 1] += probability[y, x]
            for i in range(3):
                sums[area, 2 + i] += found[y, x, i]
            sums[area, 5] += thickness[y, x]
            sums[area, 6] += row
            sums[area, 7] += column
            sums[area, 8] += row * row
            sums[area, 9] += column * column
            if area >= _FOREARM or not (0 < y < side - 1 and 0 < x < side - 1):
                continue
            for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                z = millimetres[v, u]
                if not filled[v, u]:
                    hidden = HOLE < z < millimetres[y, x] - _IN_FRONT
                    borders[_OUT_OF_VIEW if z == OUTSIDE else _HIDDEN if hidden else _OPEN] += 1
                elif probability[v, u] <= cut:
                    borders[_ON_REST] += 1
                elif parts[v, u] - _FIRST_PART == _FOREARM:
                    borders[_ON_FOREARM] += 1

    figures = np.zeros(_N_FIGURES)
    for area in range(_N_AREAS):
        total, out = sums[area], figures[area * _N_OF_AREA :]
        count = max(total[0], 1)
        out[0] = math.sqrt(total[0]) / side
        for i in range(1, 6):
            out[i] = total[i] / count / 255
        for i in (6, 7):  # the mean position, and its deviation as length and width
            out[i] = total[i] / count / side
            out[i + 2] = math.sqrt(max(total[i + 2] / count / side**2 - out[i] ** 2, 0))
        out[7] = abs(out[7])  # left and right hands are alike
        if area < _FOREARM:  # the hand comes last, and is the sum of its parts
            for i in range(len(total)):
                sums[_HAND, i] += total[i]
    outline = max(borders.sum(), 1)
    for i in range(len(borders)):
        figures[sums.size + i] = borders[i] / outline
    figures[-4] = outline / math.sqrt(max(sums[_HAND, 0], 1))
    figures[-3], figures[-2], figures[-1] = math.log(seed[0]), seed[1], seed[2]
    return figures
