"""Changes to what is in a crop, each aimed at one way in which colour misleads. All take and give layers."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from handforest.methods.hands.training.locator.bank import HAND, KNOWN, PART, RGB
from handforest.methods.hands.training.locator.chance import axes, field, log_uniform, sometimes, uniform
from handforest.methods.hands.training.locator.crops import Cropper
from handforest.methods.hands.training.locator.recipe import Mixing


def mixed_crops(cropper: Cropper, n: int, shares: Mixing) -> Tensor:
    crops = cropper.any(n)
    sometimes(crops, shares.tint, tint)
    sometimes(
        crops, shares.clutter * cropper.crowding, lambda some: clutter(some, cropper.scenery(len(some)))
    )
    sometimes(crops, shares.paste * cropper.crowding, lambda some: paste(some, cropper.hands(len(some))))
    sometimes(crops, shares.skin, change_skin)
    sometimes(crops, shares.sleeves, add_sleeves)
    return crops


def change_skin(crops: Tensor) -> Tensor:
    """Make the hands darker, or a little paler, and keep their highlights."""
    rgb, melanin = crops[:, RGB], uniform(crops, -0.25, 1)
    absorbed = melanin * (0.55 + _blueness(crops) * uniform(crops, -0.1, 0.4))
    skin = rgb.clamp(min=1e-3) ** (1 + melanin * uniform(crops, 0, 0.6)) * (-absorbed).exp()
    rgb.lerp_((skin * log_uniform(crops, 0.93, 1.07, 3)).clamp(0, 1), crops[:, HAND])
    return crops


def add_sleeves(crops: Tensor) -> Tensor:
    """Dress the forearms in cloth, often of a warm colour, which makes them background."""
    rgb, parts = crops[:, RGB], crops[:, PART]
    hand, forearm = parts[:, :3].sum(1, keepdim=True), parts[:, 3:]
    nearness = _spread(hand, 5)
    covered = forearm * ((log_uniform(crops, 0.1, 2) - nearness) * 30).clamp(0, 1)
    loose = (_spread(covered, 1) * uniform(crops, 2, 8) - 0.7).clamp(0, 1) * (1 - crops[:, HAND])
    sleeve = ((covered * 4 - 1.5).clamp(0, 1) + loose).clamp(max=1)

    skin = _mean_colour(rgb, crops[:, HAND])
    colour = torch.where(uniform(crops) < 0.5, _warm_colour(crops, 0.8, 2.5), uniform(crops, 0.05, 1, 3))
    colour = colour * log_uniform(crops, 0.35, 1.1)
    # Cloth of the very colour of this skin could not be told from it.
    colour = torch.where((colour - skin).norm(dim=1, keepdim=True) < 0.16, colour * 0.45, colour)
    shading = (rgb.mean(1, keepdim=True) + 0.05) / (skin.mean(1, keepdim=True) + 0.05)
    folds = field(crops, 40, 14) * uniform(crops, 0, 0.2) + field(crops, 14, 40) * uniform(crops, 0, 0.2)
    cloth = colour * shading.clamp(0.5, 1.4) ** uniform(crops, 0.3, 1) * folds.exp()
    return crops.lerp(_background(cloth.clamp(0, 1)), sleeve)


def tint(crops: Tensor) -> Tensor:
    """Give everything of one colour, such as a shirt or a door, a colour near that of skin."""
    rgb = crops[:, RGB]
    small = functional.avg_pool2d(rgb, 4)
    spot = torch.randint(small[0, 0].numel(), (len(crops), 1, 1), device=crops.device).expand(-1, 3, -1)
    chosen = small.flatten(2).gather(2, spot)[..., None]
    distance = (rgb - chosen).square().sum(1, keepdim=True).sqrt()
    alike = (2 - distance / uniform(crops, 0.07, 0.2)).clamp(0, 1) * (crops[:, KNOWN] - crops[:, HAND])
    shading = (rgb.mean(1, keepdim=True) + 0.1) / (chosen.mean(1, keepdim=True) + 0.1)
    rgb.lerp_((_warm_colour(crops, 0.2, 1.6) * uniform(crops, 0.35, 0.95) * shading).clamp(0, 1), alike)
    return crops


def clutter(crops: Tensor, scenery: Tensor) -> Tensor:
    """Lay a bar or a blob of scenery on top, so that no pasted edge or limb's shape means a hand."""
    size = crops.shape[-1]
    x, y = axes(crops, uniform(crops, 0, 2 * math.pi), size)
    along = ((x - uniform(crops, -0.8, 0.8)).abs() - uniform(crops, 0, 0.7)).clamp(min=0)
    across = torch.hypot(along, y - uniform(crops, -0.8, 0.8)) + field(crops, 8, 8) * uniform(crops, 0, 0.05)
    radius = log_uniform(crops, 0.05, 0.35)
    scenery[:, RGB] *= 1 - uniform(crops, 0, 0.5) * (across / radius).clamp(0, 1) ** 2
    return crops.lerp(scenery, ((radius - across) * size / 3).clamp(0, 1))


def paste(crops: Tensor, hands: Tensor) -> Tensor:
    """Put the hands and arms of other frames in front, in roughly this frame's light."""
    light = (crops[:, RGB].mean((2, 3), keepdim=True) + 0.1) / (
        hands[:, RGB].mean((2, 3), keepdim=True) + 0.1
    )
    alpha = (hands[:, HAND] * 2.5 - 1).clamp(0, 1)
    pasted = torch.cat([hands[:, RGB] * light ** uniform(crops, 0, 0.7), hands[:, RGB.stop :]], 1)
    pasted[:, RGB.stop :] /= hands[:, HAND].clamp(min=1e-3)
    return crops.lerp(pasted.clamp(0, 1), alpha)


def _background(rgb: Tensor) -> Tensor:
    layers = functional.pad(rgb, (0, 0, 0, 0, 0, PART.stop - RGB.stop))
    layers[:, KNOWN].fill_(1)
    return layers


def _blueness(crops: Tensor) -> Tensor:
    """0 for red, a half for green and 1 for blue."""
    return torch.arange(3, device=crops.device).view(1, 3, 1, 1) / 2


def _warm_colour(crops: Tensor, palest: float, deepest: float) -> Tensor:
    """Pink, beige, orange or brown, with red at 1."""
    return (-uniform(crops, palest, deepest) * _blueness(crops) ** log_uniform(crops, 0.3, 1.8)).exp()


def _mean_colour(rgb: Tensor, mask: Tensor) -> Tensor:
    return (rgb * mask).sum((2, 3), keepdim=True) / (mask.sum((2, 3), keepdim=True) + 1e-3)


def _spread(mask: Tensor, reach: int) -> Tensor:
    """Blur a mask over about `reach` cells of 4 pixels each way."""
    small = functional.avg_pool2d(functional.avg_pool2d(mask, 4), 2 * reach + 1, 1, reach)
    return functional.interpolate(small, mask.shape[2:], mode="bilinear")
