"""A soft matte for a mask, and the hand's own colour along its edge."""

from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from handforest.data.boxes import Box
from handforest.features.resample import scale_size
from handforest.results.edges import BEHIND, BLOCK, HAND, TRUST, band, fit_blocks, pixels_of, share

_SHARP, _SMEARED = 1.8, 3.0  # the widths of an edge, in working pixels, between which it turns soft
# Pairs are for a sharp edge and for a smeared one.
_SOFTENING = 1.0, 2.5  # working pixels from the outline over which colours are not taken as pure
_RADII = 2, 3  # blocks each way that their fits read
_GAINS = 1.6, 1.15  # on the share of hand, so that shading does not make skin translucent
_LEEWAY = 3.2  # how many times its nearness to the mask a pixel's alpha may be, and likewise from inside


class Matte(NamedTuple):
    box: Box
    alpha: np.ndarray  # uint8, over the box
    rgb: np.ndarray | None  # the picture there, less what showed through of the background

    @classmethod
    def of(cls, box: Box, mask: np.ndarray, rgb: np.ndarray | None, step: float) -> "Matte":
        """`mask` is 0 or 255, and was drawn at a working size with pixels of `step`."""
        if rgb is None:
            return cls(box, cv2.GaussianBlur(mask, (3, 3), 0), None)
        size = scale_size(box.size, 1 / max(step, 1))
        coarse, small = cv2.resize(mask, size), cv2.resize(rgb, size)
        narrow, wide = (cv2.GaussianBlur(coarse, (0, 0), sigma) for sigma in _SOFTENING)
        places, reach = band(wide), 1 + 2 * max(1, round(step))
        fits = np.stack(
            [fit_blocks(small, narrow, places, _RADII[0]), fit_blocks(small, wide, places, _RADII[1])], 1
        )
        bounds, blurs = pixels_of(places, wide.shape, mask.shape), _blurs(small, narrow, places, fits)
        nearness = cv2.blur(mask, (reach, reach)), cv2.resize(wide, box.size)
        alpha, own = mask.copy(), rgb.copy()
        _soften(rgb, bounds, fits, blurs, *nearness, reach, alpha, own)
        return cls(box, alpha, own)


def _blurs(small: np.ndarray, soft: np.ndarray, places: np.ndarray, fits: np.ndarray) -> np.ndarray:
    """For each block: 0 where the edge is sharp, up to 1 where it is smeared over several working pixels."""
    steps = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    on_edge = (soft > 20) & (soft < 235)
    steepest = cv2.dilate(cv2.transform(steps, np.full((1, 3), 1 / 3)) * on_edge, np.ones((7, 7), np.uint8))
    rows, columns = np.minimum(BLOCK * places + BLOCK // 2, np.array(soft.shape) - 1).T
    slopes = cv2.blur(cv2.dilate(steepest, np.ones((5, 5), np.uint8)), (5, 5))[rows, columns]
    contrasts = np.abs(fits[:, 1, HAND : HAND + 3] - fits[:, 1, BEHIND : BEHIND + 3]).mean(axis=1)
    widths = contrasts / (slopes + np.float32(2))
    return ((widths - _SHARP) / (_SMEARED - _SHARP)).clip(0, 1) * (slopes > 0)


@njit(nogil=True, cache=True, inline="always", fastmath=True)
def _ramp(value: float, gain: float) -> float:
    return min(max(0.5 + gain * (value - 0.5), 0.0), 1.0)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _soften(
    rgb: np.ndarray,
    bounds: np.ndarray,
    fits: np.ndarray,
    blurs: np.ndarray,
    near: np.ndarray,
    far: np.ndarray,
    reach: int,
    alpha: np.ndarray,
    colours: np.ndarray,
) -> None:
    """A pixel's alpha is its share of hand by colour, within what its distance from the outline allows.

    `near` is the mask blurred over `reach` pixels, and `far` the same over more.
    """
    fit = np.empty(fits.shape[2], np.float32)
    for n in range(len(bounds)):
        blur = blurs[n]
        weight = blur if fits[n, 0, TRUST] > 0 else 1.0
        for i in range(len(fit)):
            fit[i] = fits[n, 0, i] + weight * (fits[n, 1, i] - fits[n, 0, i])
        trust, gain = fit[TRUST] ** 2, _GAINS[0] + blur * (_GAINS[1] - _GAINS[0])
        for y in range(bounds[n, 0], bounds[n, 1]):
            for x in range(bounds[n, 2], bounds[n, 3]):
                if blur == 0 and near[y, x] % 255 == 0:
                    continue
                inside = (near[y, x] + blur * (np.float32(far[y, x]) - near[y, x])) / 255
                by_place = _ramp(inside, 1 + (1 - blur) * (reach / 3 - 1))
                by_colour = min(
                    max(_ramp(share(rgb, y, x, fit), gain), 1 - _LEEWAY * (1 - inside)), _LEEWAY * inside
                )
                level = by_place + trust * (by_colour - by_place)
                alpha[y, x] = np.int32(255 * level + 0.5)
                if 0 < alpha[y, x] < 255 and fit[TRUST] > 0:
                    for channel in range(3):
                        own = fit[HAND + channel]
                        rest = rgb[y, x, channel] - level * own - (1 - level) * fit[BEHIND + channel]
                        colours[y, x, channel] = np.int32(min(max(own + level * rest, 0.0), 255.0))
