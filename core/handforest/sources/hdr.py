"""HDR and wide-gamut video as an ordinary screen shows it. The curves are those of ITU-R BT.2100."""

from functools import cache

import numba
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc

WHITE_NITS = 203.0  # HDR's diffuse white, and the unit of light here
PQ_PEAK, HLG_PEAK = 10_000 / WHITE_NITS, 1000 / WHITE_NITS  # the most light that each can hold
SDR_GAMMA = 2.4
_STEPS = 4096

_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_RAMP = np.linspace(0, 1, _STEPS)
# Indexed by the square root of linear light, which spends the steps where the eye needs them.
_SDR_LEVELS = np.round(255 * _RAMP ** (2 / SDR_GAMMA)).astype(np.uint8)


def to_sdr(rgb: np.ndarray, curve: int, primaries: int) -> np.ndarray:
    """(H, W, 3) uint16 with FFmpeg's codes for its transfer curve and primaries, to uint8 BT.709."""
    gamut = np.eye(3, dtype=np.float32) if primaries == ColorPrimaries.BT709 else _BT2020_TO_BT709
    out = np.empty(rgb.shape, np.uint8)
    pixels = np.ascontiguousarray(rgb).reshape(-1, 3)
    _map_pixels(pixels, *_tables(curve), gamut, _SDR_LEVELS, out.reshape(-1, 3))
    return out


@cache
def _tables(curve: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Signal to light from 0 to 1; the root of luminance to the gain that puts white at 1; and the peak."""
    if curve == ColorTrc.SMPTE2084:
        power = _RAMP ** (1 / 78.84375)
        light = (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
        gain = np.full(_STEPS, PQ_PEAK)
    elif curve == ColorTrc.ARIB_STD_B67:
        light = np.where(
            _RAMP <= 0.5, _RAMP**2 / 3, (np.exp((_RAMP - 0.55991073) / 0.17883277) + 0.28466892) / 12
        )
        gain = HLG_PEAK * (_RAMP**2) ** 0.2  # the system gamma of a 1000-nit screen
    else:
        light, gain = _RAMP**SDR_GAMMA, np.ones(_STEPS)
    return light.astype(np.float32), gain.astype(np.float32), float(gain[-1])


@numba.njit(nogil=True, cache=True, fastmath=True)
def _map_pixels(
    pixels: np.ndarray,
    light: np.ndarray,
    gain: np.ndarray,
    peak: float,
    gamut: np.ndarray,
    levels: np.ndarray,
    out: np.ndarray,
) -> None:
    for i in range(len(pixels)):
        r, g, b = light[pixels[i, 0] >> 4], light[pixels[i, 1] >> 4], light[pixels[i, 2] >> 4]
        scale = gain[_step(0.2627 * r + 0.6780 * g + 0.0593 * b)]
        red = gamut[0, 0] * r + gamut[0, 1] * g + gamut[0, 2] * b
        green = gamut[1, 0] * r + gamut[1, 1] * g + gamut[1, 2] * b
        blue = gamut[2, 0] * r + gamut[2, 1] * g + gamut[2, 2] * b
        # Reinhard's curve takes `peak` to 1. One factor for all three keeps the hue.
        most = max(scale * max(red, green, blue), 1e-9)
        scale *= min((1 + most / peak**2) / (1 + most), 1 / most)
        out[i, 0] = levels[_step(red * scale)]
        out[i, 1] = levels[_step(green * scale)]
        out[i, 2] = levels[_step(blue * scale)]


@numba.njit(inline="always")
def _step(light: float) -> int:
    return int(np.sqrt(np.float32(min(max(light, 0.0), 1.0))) * (_STEPS - 1) + 0.5)
