"""Resize at a cost that does not grow with the input."""

import cv2
import numpy as np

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
    width, height = (max(1, round(side * factor / multiple)) * multiple for side in size)
    return width, height


def pad(image: np.ndarray, margin: int, out: np.ndarray | None = None) -> np.ndarray:
    return cv2.copyMakeBorder(image, margin, margin, margin, margin, cv2.BORDER_REPLICATE, out)
