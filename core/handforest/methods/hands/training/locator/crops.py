"""Random square crops of the bank's frames, at any angle and scale."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from handforest.methods.hands.training.locator.bank import HAND, PART, RGB, Bank
from handforest.methods.hands.training.locator.chance import axes, log_uniform, uniform

ANY_ANGLE = 0.35  # the share turned by any angle; the rest lean a little
MOST_ZOOM = 4.0  # beyond this a stored frame is only blur
N_CELLS = 32  # hands are aimed at on a grid of this side


class Cropper:
    """Crops like whole frames. Each public method gives (n, 9, size, size) float32 layers.

    A zoom of 1 is the scale of a frame that has been resized to `area`.
    """

    zoom = (0.55, 1.7)
    on_hand = 0.55  # the share aimed at a hand, where there is one
    on_decoy = 0.3  # the share of the rest aimed at something of the colour of skin
    close_ups = 0.15  # the share of those on a hand that are zoomed to fit it...
    filling = (0.35, 0.8)  # ...so that the frame's hands cover a square of this share of the crop's side
    off_centre = 0.7  # how far what is aimed at may be from the centre, where the edge is 1
    crowding = 1.0  # scales how often things are pasted in

    def __init__(self, bank: Bank, size: int, area: int) -> None:
        self.bank, self.size = bank, size
        self._reach = size / math.sqrt(area)
        cells = torch.cat(
            [functional.adaptive_avg_pool2d(some / 255, N_CELLS) for some in bank.layers.split(64)]
        )
        hand, (red, green, blue) = cells[:, HAND].flatten(1), cells[:, RGB].flatten(2).unbind(1)
        self._cover = hand.mean(1)
        self._hand_cells = (hand - 0.8 * cells[:, PART][:, -1].flatten(1)).clamp(min=0)  # less on forearms
        self._decoy_cells = torch.minimum(red - green, red - blue).clamp(1e-3, 0.12) * (hand == 0)

    def any(self, n: int) -> Tensor:
        return self._crop(n, self.bank.weight, self.on_hand)

    def hands(self, n: int) -> Tensor:
        return self._crop(n, self.bank.weight * (self._cover > 0), 1.0)

    def scenery(self, n: int) -> Tensor:
        return self._crop(n, self.bank.weight * self.bank.scenery, 0.0)

    def _crop(self, n: int, weights: Tensor, share_on_hand: float) -> Tensor:
        frames = _choose(weights.expand(n, -1))
        cover = self._cover[frames].view(n, 1, 1, 1)
        on_hand = (uniform(frames) < share_on_hand) & (cover > 0)
        fitted = (uniform(frames, *self.filling) * self._reach / cover.sqrt()).clamp(0.6, MOST_ZOOM)
        close = on_hand & (uniform(frames) < self.close_ups)
        zoom = torch.where(close, fitted, log_uniform(frames, *self.zoom))

        # Half the crop's width and height, where the frame runs from -1 to 1 both ways.
        stretch = self.bank.aspect[frames].sqrt().view(n, 1, 1, 1) * log_uniform(frames, 0.9, 1.1)
        half = torch.cat([1 / stretch, stretch], 1) * self._reach / zoom
        slack = (1 - half).abs() + 0.15
        cell = _choose(torch.where(on_hand.view(n, 1), self._hand_cells[frames], self._decoy_cells[frames]))
        aim = (torch.stack([cell % N_CELLS, cell // N_CELLS], 1).view(n, 2, 1, 1) + 0.5) * (2 / N_CELLS) - 1
        aim = (aim + uniform(frames, -1, 1, 2) * self.off_centre * half).clamp(-slack, slack)
        aimed = on_hand | (uniform(frames) < self.on_decoy)
        centre = torch.where(aimed, aim, uniform(frames, -1, 1, 2) * slack)

        angle = uniform(frames, -1, 1) * torch.where(uniform(frames) < ANY_ANGLE, math.pi, 0.3)
        x, y = axes(frames, angle, self.size)
        grid = torch.cat([x * torch.where(uniform(frames) < 0.5, -1, 1), y], 1) * half + centre
        layers = self.bank.layers.index_select(0, frames) / 255
        return functional.grid_sample(layers, grid.permute(0, 2, 3, 1), "bilinear", "reflection", False)


class TightCropper(Cropper):
    """Crops like those of the closer look: close around one hand, or around what might be taken for one."""

    zoom = (1.2, 3.2)
    on_hand = 0.85
    on_decoy = 1.0
    close_ups = 0.8
    filling = (0.28, 0.62)
    off_centre = 0.3
    crowding = 0.5


def _choose(weights: Tensor) -> Tensor:
    """One index from each row, in proportion to its weight: the winner of a race of exponential clocks."""
    return (weights / torch.empty(weights.shape, device=weights.device).exponential_()).argmax(1)
