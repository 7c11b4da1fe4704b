"""Where there is too little light for colour to be believed."""

import cv2
import numpy as np

from handforest.data.boxes import Box
from handforest.data.frames import Frame
from handforest.data.settings import Settings
from handforest.model.method import Region

_DARK = 22  # of 255, in the brightest of red, green and blue
_SAMPLES = 48, 36
_LEAST_SHARE = 0.004  # of the frame


def _brightness(rgb: np.ndarray, size: tuple[int, int] = _SAMPLES) -> np.ndarray:
    red, green, blue = cv2.split(cv2.resize(rgb, size))
    return cv2.max(red, cv2.max(green, blue))


def is_black(rgb: np.ndarray) -> bool:
    return bool(_brightness(rgb).max() < _DARK / 2)


def has_dark_things(frame: Frame, settings: Settings) -> bool:
    """Whether anything in the working range is too dark to see."""
    assert frame.depth
    height, width = frame.shape
    rows, columns = (
        (np.arange(n) + 0.5) * side // n for n, side in zip(_SAMPLES[::-1], (height, width), strict=True)
    )
    metres = frame.depth.array[np.ix_(rows.astype(int), columns.astype(int))] * frame.depth.metres_per_unit
    in_range = (metres > 0) & (metres >= settings.near) & (metres <= settings.far)
    return bool(np.mean(in_range & (_brightness(frame.colour) < _DARK)) > _LEAST_SHARE)


def is_dark(rgb: np.ndarray, region: Region) -> bool:
    """Whether the middle of a region's hand is."""
    assert region.sighting
    (x, y), shape = region.sighting.palm, rgb.shape
    middle = Box(min(max(int(x), 0), shape[1] - 1), min(max(int(y), 0), shape[0] - 1), 1, 1)
    return (
        cv2.mean(_brightness(rgb[middle.grown(round(0.3 * region.sighting.size), shape).slices], (8, 8)))[0]
        < _DARK
    )
