"""Rectangles of pixels."""

from collections.abc import Iterable
from typing import NamedTuple


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    def union(self, other: "Box") -> "Box":
        x, y = min(self.x, other.x), min(self.y, other.y)
        right = max(self.x + self.width, other.x + other.width)
        return Box(x, y, right - x, max(self.y + self.height, other.y + other.height) - y)

    def overlap(self, other: "Box") -> "Box | None":
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Box(x, y, right - x, bottom - y) if right > x and bottom > y else None

    def moved(self, right: int, down: int) -> "Box":
        return Box(self.x + right, self.y + down, self.width, self.height)

    def grown(self, by: int, shape: tuple[int, ...]) -> "Box":
        """Wider on every side, but within an array of `shape`."""
        x, y = max(self.x - by, 0), max(self.y - by, 0)
        right, bottom = min(self.x + self.width + by, shape[1]), min(self.y + self.height + by, shape[0])
        return Box(x, y, right - x, bottom - y)

    def mapped(self, shape: tuple[int, ...], onto: "Box") -> "Box":
        """The pixels, at least one, under this box when its array of `shape` is stretched over `onto`."""
        x, width = _stretch(self.x, self.width, shape[1], onto.width)
        y, height = _stretch(self.y, self.height, shape[0], onto.height)
        return Box(onto.x + x, onto.y + y, width, height)


def merged(boxes: Iterable[Box]) -> list[Box]:
    """Boxes that cover the given ones. Two become one where that is no larger than both together."""
    kept: list[Box] = []
    for box in boxes:
        while other := next((old for old in kept if old.union(box).area <= old.area + box.area), None):
            kept.remove(other)
            box = box.union(other)
        kept.append(box)
    return kept


def _stretch(start: int, length: int, old: int, new: int) -> tuple[int, int]:
    first = min(round(start * new / old), new - 1)
    return first, max(1, round((start + length) * new / old) - first)
