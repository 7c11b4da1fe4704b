"""CIELUV in eight bits.

L is scaled from 0..100 to 0..255. Skin and its surroundings differ by only a few units of u and v, so
these are kept in half units, from -48 and from -56; vivid colours are clipped.
"""

import cv2
import numpy as np
from numba import njit

_WHITE_U, _WHITE_V = 0.197833, 0.468331  # D65
_FINE = 16  # steps of the table to one level
_CODED = np.arange(255 * _FINE + 1) / (255 * _FINE)
_DECODED = np.where(_CODED <= 0.04045, _CODED / 12.92, ((_CODED + 0.055) / 1.055) ** 2.4).astype(np.float32)
_LEVELS = np.arange(256) * _FINE


def _linear_light(gains: np.ndarray) -> np.ndarray:
    """(3, 256) float32: sRGB's decoding of each level of red, green and blue."""
    return _DECODED.take((gains[:, None] * _LEVELS + 0.5).astype(np.intp), mode="clip")


LINEAR = _linear_light(np.ones(3))


def luv_channels(rgb: np.ndarray, channels: np.ndarray, gains: np.ndarray | None = None) -> None:
    """Fill (3, h, w) `channels` from an sRGB image that is a whole number of times their size.

    Red, green and blue are first multiplied by their `gains`.
    """
    linear = LINEAR if gains is None else _linear_light(gains)
    if rgb.shape[:2] != channels.shape[1:]:
        rgb = cv2.resize(rgb, channels.shape[:0:-1], interpolation=cv2.INTER_AREA)
    fill_luv(np.ascontiguousarray(rgb), linear, channels)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def fill_luv(rgb: np.ndarray, linear: np.ndarray, channels: np.ndarray) -> None:
    """`luv_channels` as a kernel, for a picture of their size. `linear` is as `LINEAR`."""
    f, width = np.float32, rgb.shape[1]
    red, green, blue = np.empty(width, f), np.empty(width, f), np.empty(width, f)
    for row in range(len(rgb)):
        for x in range(width):
            red[x] = linear[0, rgb[row, x, 0]]
            green[x] = linear[1, rgb[row, x, 1]]
            blue[x] = linear[2, rgb[row, x, 2]]
        for x in range(width):
            big_x = f(0.412453) * red[x] + f(0.357580) * green[x] + f(0.180423) * blue[x]
            big_y = f(0.212671) * red[x] + f(0.715160) * green[x] + f(0.072169) * blue[x]
            big_z = f(0.019334) * red[x] + f(0.119193) * green[x] + f(0.950227) * blue[x]
            # The cube root, by Newton's method, since a call to the maths library would not vectorise.
            square_root = np.sqrt(big_y + f(1e-9))
            root = f(0.43) * square_root + f(0.57) * np.sqrt(square_root)
            root = (f(2) * root + big_y / (root * root)) * f(1 / 3)
            light = f(116) * root - f(16) if big_y > f(0.008856) else f(903.3) * big_y
            scale = f(1) / (big_x + f(15) * big_y + f(3) * big_z + f(1e-9))
            u = f(13) * light * (f(4) * big_x * scale - f(_WHITE_U))
            v = f(13) * light * (f(9) * big_y * scale - f(_WHITE_V))
            channels[0, row, x] = np.int32(min(light * f(2.55) + f(0.5), f(255)))
            channels[1, row, x] = np.int32(min(max(f(2) * u + f(96.5), f(0)), f(255)))
            channels[2, row, x] = np.int32(min(max(f(2) * v + f(112.5), f(0)), f(255)))
