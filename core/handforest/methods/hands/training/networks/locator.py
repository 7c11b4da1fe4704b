"""The locator: a thinned MobileNetV4, a pyramid back up to the cells, and a branch that knows hands apart.

There is no batch normalisation: it is folded into the weights that training starts from.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from handforest.methods.hands.maps import CENTRE, HAND, N_MAPS, N_PLAIN_MAPS, PARTS
from handforest.training.networks.layers import Layer, double

MEAN = 0.45 * 255  # of the pixels in ImageNet
N_TRAINED_MAPS = N_MAPS + 4  # two more directions, which help it to learn the side


class Output(NamedTuple):
    maps: Tensor  # (B, 16, H/8, W/8), as in `maps.py`, with logits for probabilities
    features: Tensor  # (B, 48, H/8, W/8)
    outline: Tensor | None  # (B, 1, H/4, W/4): the logit of hand


class Bottleneck(nn.Sequential):
    """Widen, filter and narrow. `before` and `after` are depthwise kernels; 0 is none."""

    def __init__(self, reads: int, inner: int, writes: int, before: int, after: int, stride: int = 1):
        super().__init__(
            *([Layer(reads, kernel=before, relu=False)] if before else []),
            Layer(reads, inner),
            *([Layer(inner, kernel=after, stride=stride)] if after else []),
            Layer(inner, writes, relu=False).quiet(),
        )
        self.is_residual = stride == 1

    def forward(self, maps: Tensor) -> Tensor:
        return maps + super().forward(maps) if self.is_residual else super().forward(maps)


class LocatorNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = Layer(3, 16, 3, 2).requires_grad_(False)  # to learn it would take a seventh of the time
        self.to4 = nn.Sequential(Layer(16, 24, 3, 2), Layer(24, 24))
        self.to8 = nn.Sequential(Layer(24, 48, 3, 2), Layer(48, 48))
        self.to16 = nn.Sequential(
            Bottleneck(48, 128, 64, 5, 5, 2),
            *(Bottleneck(64, 128, 64, *kernels) for kernels in [(0, 3)] * 4 + [(3, 0)]),
        )
        self.to32 = nn.Sequential(
            Bottleneck(64, 256, 96, 3, 3, 2),
            *(Bottleneck(96, 256, 96, *kernels) for kernels in [(5, 5), (0, 5), (0, 5), (0, 3), (0, 3)]),
        )
        self.from16, self.from32 = Layer(64, 64, relu=False), Layer(96, 64, relu=False)
        self.merge16 = nn.Sequential(Layer(64, kernel=5), Layer(64, 48, relu=False))
        self.from8 = Layer(48, 48, relu=False)
        self.merge8 = nn.Sequential(Layer(48, kernel=3), Layer(48, 48), Layer(48, kernel=3), Layer(48, 48))
        self.head = Layer(48, N_PLAIN_MAPS, relu=False)

        # A locator of format 1 ends above.
        self.whole32 = nn.Sequential(
            *(Bottleneck(96, 256, 96, 0, 3) for _ in range(2)), Layer(96, 64, relu=False)
        )
        self.whole_from16 = Layer(64, 64, relu=False)
        self.whole16 = nn.Sequential(
            *(Bottleneck(64, 128, 64, 0, 3) for _ in range(2)), Layer(64, 48, relu=False)
        )
        self.whole8 = nn.Sequential(Layer(48, kernel=3), Layer(48, 48))
        self.whole_head = Layer(48, N_TRAINED_MAPS, relu=False).quiet()
        self.fine_from8, self.fine_from4 = Layer(48, 16, relu=False), Layer(24, 16, relu=False)
        self.fine = nn.Sequential(Layer(16, kernel=3), Layer(16, 16), Layer(16, 1, relu=False).quiet())
        self.sharpen = Bottleneck(16, 32, 16, 0, 3)
        with torch.no_grad():
            for layer in (self.whole32[-1], self.whole_from16):
                layer.get_parameter("weight").mul_(0.25)
            self.whole_head.get_parameter("bias")[CENTRE] = -3

    def forward(self, image: Tensor, with_outline: bool = True) -> Output:
        """`image` is (B, H, W, 3) uint8 RGB."""
        at4 = self.to4(self.stem(image.permute(0, 3, 1, 2).float() - MEAN))
        at8 = self.to8(at4)
        at16 = self.to16(at8)
        at32 = self.to32(at16)
        up16 = self.merge16((self.from16(at16) + double(self.from32(at32))).relu_())
        features = self.merge8((self.from8(at8) + double(up16)).relu_())
        plain = self.head(features)

        whole = self.whole16((double(self.whole32(at32)) + self.whole_from16(at16)).relu_())
        whole = self.whole_head(self.whole8(double(whole) + features))
        maps = torch.cat([plain + whole[:, :N_PLAIN_MAPS], whole[:, N_PLAIN_MAPS:]], 1)
        if not with_outline:
            return Output(maps, features, None)
        detail = self.fine(self.sharpen((double(self.fine_from8(features)) + self.fine_from4(at4)).relu_()))
        return Output(maps, features, double(maps[:, HAND : HAND + 1]) + detail)


class ShippedLocator(nn.Module):
    """With the outputs that `methods/hands/locator.py` reads."""

    def __init__(self, locator: LocatorNet) -> None:
        super().__init__()
        self.locator = locator

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        maps, features, outline = self.locator(image)
        hand, centre = (maps[:, index : index + 1].sigmoid() for index in (HAND, CENTRE))
        maps = torch.cat([hand, maps[:, PARTS].softmax(1), centre, maps[:, CENTRE + 1 : N_MAPS]], 1)
        return maps, features, outline.sigmoid()
