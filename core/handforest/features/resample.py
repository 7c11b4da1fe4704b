"""Resize at a cost that does not grow with the input."""

import cv2
import numpy as np
from numba import njit

Size = tuple[int, int]  # width, height


def resize(image: np.ndarray, size: Size) -> np.ndarray:
    """Bilinear resizing, from four samples a pixel where one would alias."""
    if image.shape[1] > 2.5 * size[0]:
        image = cv2.resize(image, (2 * size[0], 2 * size[1]))
    return cv2.resize(image, size)


def resize_labels(labels: np.ndarray, size: Size) -> np.ndarray:
    return cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT)


def scale_size(size: Size, factor: float, multiple: int = 1) -> Size:
    """`size` times `factor`, with each side a positive multiple of `multiple`."""
    width, height = round(size[0] * factor / multiple), round(size[1] * factor / multiple)
    return max(1, width) * multiple, max(1, height) * multiple


def pad(image: np.ndarray, margin: int) -> np.ndarray:
    return cv2.copyMakeBorder(image, margin, margin, margin, margin, cv2.BORDER_REPLICATE)


@njit(nogil=True, cache=True, fastmath=True)
def enlarge(coarse: np.ndarray, margin: int, fine: np.ndarray) -> None:
    """`resize` and `pad` the (C, h, w) uint8 planes into `fine`. For tiny ones, this beats OpenCV."""
    above, below, down = _taps(coarse.shape[1], fine.shape[1], margin)
    left, right, across = _taps(coarse.shape[2], fine.shape[2], margin)
    rows = np.empty((coarse.shape[1], fine.shape[2]), np.float32)
    for plane in range(len(coarse)):
        for y in range(len(rows)):
            old, new = coarse[plane, y], rows[y]
            for x in range(len(new)):
                first = np.float32(old[left[x]])
                new[x] = first + across[x] * (np.float32(old[right[x]]) - first) + np.float32(0.5)
        for y in range(fine.shape[1]):
            upper, lower, share, row = rows[above[y]], rows[below[y]], down[y], fine[plane, y]
            for x in range(len(row)):
                row[x] = np.int32(upper[x] + share * (lower[x] - upper[x]))


@njit(nogil=True, cache=True)
def _taps(old: int, new: int, margin: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each `new` pixel, margins included: the two `old` ones that it lies between, and how far along."""
    before, after, along = np.empty(new, np.uint32), np.empty(new, np.uint32), np.empty(new, np.float32)
    inner = new - 2 * margin
    for i in range(new):
        place = max((min(max(i - margin, 0), inner - 1) + 0.5) * old / inner - 0.5, 0)
        before[i], after[i], along[i] = int(place), min(int(place) + 1, old - 1), place - int(place)
    return before, after, along
