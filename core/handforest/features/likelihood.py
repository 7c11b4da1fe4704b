"""Channels that sharpen a coarse guess at a hand, by the colours that it covers.

`luv` is (3, H, W) and `guess` (H, W), both uint8; `colour_likelihood` takes them flattened.
"""

import numpy as np
from numba import njit

from handforest.features.window import window_means

BLOCK = 4  # the guided filter is fitted on blocks of this side
_SHIFTS = (4, 3, 3)  # a colour's bin leaves out these low bits of L, U and V
_BINS = (16, 32, 32)
_RIDGE = 12.0  # keeps the guided filter from following noise, in squared levels


@njit(nogil=True, cache=True, error_model="numpy")
def colour_likelihood(luv: np.ndarray, guess: np.ndarray, likelihood: np.ndarray) -> None:
    """Give each pixel the mean guess of the pixels in its colour's bin, with one more that is undecided."""
    keys = np.empty(len(guess), np.uint16)
    light, u, v = luv[0], luv[1], luv[2]
    for i in range(len(keys)):
        keys[i] = ((light[i] >> _SHIFTS[0]) * _BINS[1] + (u[i] >> _SHIFTS[1])) * _BINS[2] + (
            v[i] >> _SHIFTS[2]
        )
    sums = np.empty((_BINS[0] * _BINS[1] * _BINS[2], 2), np.float32)  # only the bins in use are touched
    for key in keys:
        sums[key, 0], sums[key, 1] = 128, 1
    for i in range(len(keys)):
        sums[keys[i], 0] += np.float32(guess[i])
        sums[keys[i], 1] += np.float32(1)
    for i in range(len(keys)):
        likelihood[i] = np.int32(sums[keys[i], 0] / sums[keys[i], 1])


@njit(nogil=True, cache=True)
def guided_filter(luv: np.ndarray, guess: np.ndarray, radii: tuple[int, ...], guided: np.ndarray) -> None:
    """Fit the guess as a local linear function of colour, once for each radius, which is in blocks."""
    height, width = guess.shape
    moments = np.empty((-(-height // BLOCK), -(-width // BLOCK), 13), np.float32)
    _block_moments(luv, guess, moments)
    fits = np.empty((moments.shape[0], moments.shape[1], 4), np.float32)
    for i, radius in enumerate(radii):
        _solve(window_means(moments, radius).reshape(-1, 13), fits.reshape(-1, 4))
        _apply_fits(luv, window_means(fits, radius // 2), guided[i])


@njit(nogil=True, cache=True)
def _block_moments(luv: np.ndarray, guess: np.ndarray, moments: np.ndarray) -> None:
    """The means of L, U, V, the guess and their products, over every other row and column of each block."""
    height, width = guess.shape
    moments[:] = 0
    for row in range(moments.shape[0]):
        for column in range(moments.shape[1]):
            for sample in range(4):
                y = np.uint64(min(row * BLOCK + (sample & 2), height - 1))
                x = np.uint64(min(column * BLOCK + (sample & 1) * 2, width - 1))
                a, b, c = (
                    np.int32(luv[0, y, x]) - 128,
                    np.int32(luv[1, y, x]) - 128,
                    np.int32(luv[2, y, x]) - 128,
                )
                p = np.int64(guess[y, x])
                terms = (a, b, c, p, a * a, a * b, a * c, b * b, b * c, c * c, a * p, b * p, c * p)
                for i in range(13):
                    moments[row, column, i] += np.float32(terms[i]) * np.float32(0.25)


@njit(nogil=True, cache=True, error_model="numpy")
def _solve(moments: np.ndarray, fits: np.ndarray) -> None:
    """Ridge regression in each row: three slopes and an intercept."""
    for i in range(len(moments)):
        m = moments[i]
        a, b, c, p = np.float64(m[0]), np.float64(m[1]), np.float64(m[2]), np.float64(m[3])
        aa, ab, ac = m[4] - a * a + 8 * _RIDGE, m[5] - a * b, m[6] - a * c  # shading makes L the least sure
        bb, bc, cc = m[7] - b * b + _RIDGE, m[8] - b * c, m[9] - c * c + _RIDGE
        ap, bp, cp = m[10] - a * p, m[11] - b * p, m[12] - c * p
        slope_a, slope_b, slope_c = solve3(aa, ab, ac, bb, bc, cc, ap, bp, cp)
        fits[i, 0], fits[i, 1], fits[i, 2] = slope_a, slope_b, slope_c
        fits[i, 3] = p - slope_a * (a + 128) - slope_b * (b + 128) - slope_c * (c + 128)


@njit(nogil=True, cache=True, error_model="numpy")
def solve3(
    aa: float, ab: float, ac: float, bb: float, bc: float, cc: float, a: float, b: float, c: float
) -> tuple[float, float, float]:
    """Three linear equations with a symmetric matrix, by Cramer's rule."""
    minor_aa, minor_ab, minor_ac = bb * cc - bc * bc, ac * bc - ab * cc, ab * bc - ac * bb
    minor_bb, minor_bc, minor_cc = aa * cc - ac * ac, ab * ac - aa * bc, aa * bb - ab * ab
    scale = 1 / (aa * minor_aa + ab * minor_ab + ac * minor_ac)
    return (
        (minor_aa * a + minor_ab * b + minor_ac * c) * scale,
        (minor_ab * a + minor_bb * b + minor_bc * c) * scale,
        (minor_ac * a + minor_bc * b + minor_cc * c) * scale,
    )


@njit(nogil=True, cache=True, fastmath=True)
def _apply_fits(luv: np.ndarray, fits: np.ndarray, guided: np.ndarray) -> None:
    """The fits vary slowly, so each pixel takes its own block's."""
    height, width = guided.shape
    spread = np.empty((4, width), np.float32)
    slope_a, slope_b, slope_c, intercept = spread[0], spread[1], spread[2], spread[3]
    for y in range(height):
        if y % BLOCK == 0:
            for x in range(width):
                for i in range(4):
                    spread[i, x] = fits[y // BLOCK, np.uint64(x // BLOCK), i]
        a, b, c, row = luv[0, y], luv[1, y], luv[2, y], guided[y]
        for x in range(width):
            value = slope_a[x] * np.float32(a[x]) + slope_b[x] * np.float32(b[x])
            value += slope_c[x] * np.float32(c[x]) + intercept[x]
            row[x] = min(max(np.int32(value), np.int32(0)), np.int32(255))
