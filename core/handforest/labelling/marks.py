"""What is painted on a pixel: a part and, if the user said so, the side of its hand. Both fit one byte."""

from collections.abc import Iterator

import numpy as np

from handforest.data.labels import Part, Side, is_hand

_SIDE = 8  # a mark is its part, plus this times the side's number
_NUMBERS: dict[Side | None, int] = {None: 0, "left": 1, "right": 2}
_PARTS = np.append(np.arange(255) % _SIDE, Part.UNKNOWN).astype(np.uint8)
_SIDES = np.append(np.arange(255) // _SIDE, 0).astype(np.uint8)


def mark_of(part: Part, side: Side | None) -> int:
    return part if part in (Part.BACKGROUND, Part.UNKNOWN) else part + _SIDE * _NUMBERS[side]


def parts_in(marks: np.ndarray) -> np.ndarray:
    return _PARTS[marks]


def sides_in(marks: np.ndarray) -> np.ndarray:
    """uint8: 0 for none, 1 for left and 2 for right."""
    return _SIDES[marks]


def with_sides(parts: np.ndarray, sides: np.ndarray) -> np.ndarray:
    return np.where(is_hand(parts) & (sides <= 2), parts + _SIDE * sides, parts)


def side_of_marks(marks: np.ndarray, within: np.ndarray) -> Iterator[tuple[Side | None, np.ndarray]]:
    """Each side, last none, with the pixels of `within` that have it."""
    sides = sides_in(marks)
    return ((side, within & (sides == number)) for side, number in reversed(_NUMBERS.items()))
