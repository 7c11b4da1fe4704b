"""What the networks are built of."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Layer(nn.Conv2d):
    """A convolution and a ReLU. It is depthwise if `writes` is left out."""

    def __init__(self, reads: int, writes: int = 0, kernel: int = 1, stride: int = 1, relu: bool = True):
        super().__init__(reads, writes or reads, kernel, stride, kernel // 2, groups=1 if writes else reads)
        self.relu = relu
        nn.init.kaiming_normal_(self.weight, nonlinearity="relu" if relu else "linear")

    def forward(self, maps: Tensor) -> Tensor:
        maps = super().forward(maps)
        return maps.relu_() if self.relu else maps

    def quiet(self) -> "Layer":
        """Start near zero, so that a new layer does not upset those that are trained."""
        with torch.no_grad():
            for parameter in self.parameters():
                parameter.mul_(0.02)
        return self


def double(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0, mode="bilinear")
