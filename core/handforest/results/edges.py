"""The picture's own edges along an outline, at the frame's full size.

Near its edge, a pixel is a mix of the hand's colour and the background's. Both are known a few pixels away,
where the forest is sure, so the share of hand is a linear function of the pixel's colour. It is fitted for
each block of the working size that the outline passes, and only those blocks' pixels are visited.
"""

import numpy as np
from numba import njit

from handforest.features.likelihood import solve3
from handforest.features.window import window_means

BLOCK = 3  # working pixels along a block's side
# A fit: the slopes on red, green and blue; the intercept; how far to trust it; and the two mean colours.
INTERCEPT, TRUST, HAND, BEHIND, _N_FIT = 3, 4, 5, 8, 11
_DOUBT = 110  # a pixel this far from both 0 and 255 counts as neither hand nor background
_RIDGE = 40.0  # keeps a fit from following noise, in squared levels
_HALF_TRUST = 3.0  # the squared distance between the two colours, in standard deviations, that earns it
_RADIUS = 2  # blocks each way that a fit for `snap` reads
_PULL = 1.2  # how far a trusted colour moves the probability, from end to end...
_SETTLED = 12  # a level this near 0 or 255 would hardly move
_REACH = 8.0  # ...which this times the variance of the probability may lessen


@njit(nogil=True, cache=True, fastmath=True)
def snap(
    rgb: np.ndarray,
    small: np.ndarray,
    soft: np.ndarray,
    places: np.ndarray,
    bounds: np.ndarray,
    levels: np.ndarray,
) -> None:
    """Move the edges of `levels` onto those of `rgb`, which `soft` and `small` are at the working size."""
    fits = fit_blocks(small, soft, places, _RADIUS)
    for n in range(len(bounds)):
        fit = fits[n]
        for y in range(bounds[n, 0], bounds[n, 1]):
            for x in range(bounds[n, 2], bounds[n, 3]):
                if _SETTLED < levels[y, x] < 255 - _SETTLED:
                    chance = levels[y, x] * (1 / 255)
                    opinion = min(max(share(rgb, y, x, fit), 0.0), 1.0) - 0.5
                    chance += _PULL * fit[TRUST] * min(_REACH * chance * (1 - chance), 1.0) * opinion
                    levels[y, x] = np.int32(min(max(chance, 0.0), 1.0) * 255 + 0.5)


@njit(nogil=True, cache=True)
def fit_blocks(small: np.ndarray, soft: np.ndarray, places: np.ndarray, radius: int) -> np.ndarray:
    """(N, 11) float32: each block's fit, to the sure pixels of the blocks within `radius` of it."""
    moments = np.zeros((-(-len(soft) // BLOCK), -(-soft.shape[1] // BLOCK), 14), np.float32)
    _gather(small, soft, moments)
    return _solve(window_means(moments, radius), places)


@njit(cache=True)
def band(soft: np.ndarray) -> np.ndarray:
    """The (N, 2) rows and columns of the blocks in which a uint8 map is in any doubt."""
    in_doubt = np.zeros((-(-len(soft) // BLOCK), -(-soft.shape[1] // BLOCK)), np.bool_)
    for y in range(len(soft)):
        for x in range(soft.shape[1]):
            in_doubt[y // BLOCK, x // BLOCK] |= 12 < soft[y, x] < 243
    places, n = np.empty((in_doubt.size, 2), np.int64), 0
    for row in range(len(in_doubt)):
        for column in range(in_doubt.shape[1]):
            places[n, 0], places[n, 1] = row, column
            n += in_doubt[row, column]
    return places[:n]


@njit(cache=True)
def pixels_of(places: np.ndarray, working: tuple[int, int], full: tuple[int, int]) -> np.ndarray:
    """(N, 4) uint32: each block's top, bottom, left and right at the full size."""
    bounds = np.empty((len(places), 4), np.uint32)
    for n in range(len(places)):
        for i in range(4):
            axis = i // 2
            bounds[n, i] = min(
                int((places[n, axis] + i % 2) * BLOCK * full[axis] / working[axis] + 0.5), full[axis]
            )
    return bounds


@njit(nogil=True, cache=True, inline="always", fastmath=True)
def share(rgb: np.ndarray, y: int, x: int, fit: np.ndarray) -> float:
    """How much of a pixel is hand, by its colour and a little by its neighbours': about 0 to 1."""
    up, down = np.uint64(max(y, 1) - 1), np.uint64(min(y + 1, len(rgb) - 1))
    left, right = np.uint64(max(x, 1) - 1), np.uint64(min(x + 1, rgb.shape[1] - 1))
    total = np.float32(0)
    for i in range(3):
        around = np.int32(rgb[up, x, i]) + rgb[down, x, i] + rgb[y, left, i] + rgb[y, right, i]
        total += fit[i] * np.float32(around + 2 * np.int32(rgb[y, x, i]))
    return total * np.float32(1 / 6) + fit[INTERCEPT]


@njit(nogil=True, cache=True, fastmath=True)
def _gather(small: np.ndarray, soft: np.ndarray, moments: np.ndarray) -> None:
    """Sum each block's sure pixels: the count and colour of hand and of background, and all squares."""
    for y in range(len(soft)):
        for x in range(soft.shape[1]):
            level, sums = soft[y, x], moments[y // BLOCK, x // BLOCK]
            if _DOUBT < level < 255 - _DOUBT:
                continue
            r, g, b = np.float32(small[y, x, 0]), np.float32(small[y, x, 1]), np.float32(small[y, x, 2])
            first = 0 if level > 127 else 4
            for i, term in enumerate((np.float32(1), r, g, b)):
                sums[first + i] += term
            for i, term in enumerate((r * r, r * g, r * b, g * g, g * b, b * b)):
                sums[8 + i] += term


@njit(nogil=True, cache=True, error_model="numpy")
def _solve(moments: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Fisher's discriminant, scaled to give 0 for the background's mean colour and 1 for the hand's."""
    fits = np.zeros((len(places), _N_FIT), np.float32)
    for n in range(len(places)):
        m, fit = moments[places[n, 0], places[n, 1]], fits[n]
        if min(m[0], m[4]) < 1e-3:
            continue
        for i in range(3):
            fit[HAND + i], fit[BEHIND + i] = m[1 + i] / m[0], m[5 + i] / m[4]
        rr, rg, rb = _scatter(m, 8, 0, 0) + _RIDGE, _scatter(m, 9, 0, 1), _scatter(m, 10, 0, 2)
        gg, gb, bb = _scatter(m, 11, 1, 1) + _RIDGE, _scatter(m, 12, 1, 2), _scatter(m, 13, 2, 2) + _RIDGE
        r, g, b = _contrast(fit, 0), _contrast(fit, 1), _contrast(fit, 2)
        on_r, on_g, on_b = solve3(rr, rg, rb, gg, gb, bb, r, g, b)
        distance = on_r * r + on_g * g + on_b * b + 1e-6  # squared, in standard deviations
        for i, slope in enumerate((on_r, on_g, on_b)):
            fit[i] = slope / distance
            fit[INTERCEPT] -= slope / distance * fit[BEHIND + i]
        fit[TRUST] = distance / (distance + _HALF_TRUST)
    return fits


@njit(nogil=True, cache=True, inline="always")
def _contrast(fit: np.ndarray, channel: int) -> float:
    return np.float64(fit[HAND + channel] - fit[BEHIND + channel])


@njit(nogil=True, cache=True, error_model="numpy")
def _scatter(m: np.ndarray, product: int, i: int, j: int) -> float:
    """The covariance of two channels within hand and within background."""
    between = np.float64(m[1 + i]) * m[1 + j] / m[0] + np.float64(m[5 + i]) * m[5 + j] / m[4]
    return float((m[product] - between) / (m[0] + m[4]))
