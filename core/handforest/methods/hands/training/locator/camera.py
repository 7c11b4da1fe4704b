"""Changes of light, lens and sensor. All take and give (B, 3, H, W) RGB from 0 to 1."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from handforest.methods.hands.training.locator.chance import axes, field, log_uniform, sometimes, uniform

BLUR_SIZE = 9


def photograph(rgb: Tensor) -> Tensor:
    rgb = rgb.clone()
    sometimes(rgb, 0.3, _light_unevenly)
    sometimes(rgb, 0.8, _develop)
    sometimes(rgb, 0.12, _cast_colour)
    sometimes(rgb, 0.25, _blur)
    sometimes(rgb, 0.3, _add_noise)
    return rgb.clamp_(0, 1)


def _light_unevenly(rgb: Tensor) -> Tensor:
    shadow = torch.sigmoid(field(rgb, 5, 5) * log_uniform(rgb, 2, 30)) - 0.3
    return rgb * (field(rgb, 3, 3) * 0.2 - shadow * uniform(rgb, 0, 0.7)).exp()


def _develop(rgb: Tensor) -> Tensor:
    """Saturation, white balance, exposure, gamma and haze."""
    rgb = rgb.mean(1, keepdim=True).lerp(rgb, log_uniform(rgb, 0.5, 1.6))
    rgb = rgb * (log_uniform(rgb, 0.88, 1.13, 3) * log_uniform(rgb, 0.55, 1.45))
    haze = uniform(rgb, -0.08, 0.14)
    return rgb.clamp(1e-4, 1) ** log_uniform(rgb, 0.7, 1.45) * (1 - haze) + haze


def _cast_colour(rgb: Tensor) -> Tensor:
    """Coloured light, or hardly any colour at all."""
    faded = rgb.mean(1, keepdim=True).lerp(rgb, uniform(rgb, -0.2, 1.2).clamp(0, 1))
    return faded * log_uniform(rgb, 0.7, 1.3, 3)


def _blur(rgb: Tensor) -> Tensor:
    """Defocus and motion; or, a quarter of the time, the sharpening that cheap cameras add."""
    x, y = axes(rgb, uniform(rgb, 0, math.pi), BLUR_SIZE)
    kernel = (-((x / log_uniform(rgb, 0.15, 1)) ** 2) - (y / log_uniform(rgb, 0.1, 0.35)) ** 2).exp()
    kernel = (kernel / kernel.sum((2, 3), keepdim=True)).expand(-1, 3, -1, -1).flatten(0, 1)[:, None]
    padded = functional.pad(rgb, (BLUR_SIZE // 2,) * 4, "replicate").flatten(0, 1)
    blurred = functional.conv2d(padded[None], kernel, groups=len(kernel)).view_as(rgb)
    return rgb.lerp(blurred, torch.where(uniform(rgb) < 0.25, -0.8, 1.0))


def _add_noise(rgb: Tensor) -> Tensor:
    return rgb + (torch.randn_like(rgb) / 2 + torch.randn_like(rgb[:, :1])) * log_uniform(rgb, 0.004, 0.04)
