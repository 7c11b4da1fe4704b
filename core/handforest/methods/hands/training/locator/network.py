"""The locator: MobileNetV4's layers at any widths, and a feature pyramid that comes back up to stride 8."""

from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from handforest.data.labels import PARTS
from handforest.methods.hands.training.locator.recipe import Widths

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
N_MAPS = 1 + len(PARTS)
PYRAMID_CHANNELS = 64
MEAN, DEVIATION = 0.45, 0.226  # of the pixels in ImageNet

# The backbone's blocks at each stride: (kernel before widening, inner channels, kernel after). 0 is none.
BLOCKS = {
    16: [(5, 192, 5), (0, 192, 3), (0, 192, 3), (0, 192, 3), (0, 192, 3), (3, 384, 0)],
    32: [(3, 576, 3), (5, 512, 5), (0, 512, 5), (0, 384, 5), (0, 512, 3), (0, 512, 3)],
}


class Space(NamedTuple):
    """Channels that layers share, and that must therefore be thinned as one."""

    name: str
    width: int


class Output(NamedTuple):
    logits: Tensor  # (B, 5, H/8, W/8): hand, then the parts
    features: Tensor  # (B, n_features, H/8, W/8)
    deep: tuple[Tensor, Tensor]  # the backbone at strides 16 and 32


class Layer(nn.Module):
    """Convolution, batch normalisation and ReLU. It is depthwise if it reads the space that it writes."""

    def __init__(self, reads: Space, writes: Space, kernel: int = 1, stride: int = 1, relu: bool = True):
        super().__init__()
        self.reads, self.writes, self.relu = reads, writes, relu
        self.depthwise = reads == writes
        groups = reads.width if self.depthwise else 1
        self.conv = nn.Conv2d(reads.width, writes.width, kernel, stride, kernel // 2, 1, groups, bias=False)
        self.norm = nn.BatchNorm2d(writes.width)

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.norm(self.conv(maps))
        return maps.relu_() if self.relu else maps


class Residual(nn.Sequential):
    def forward(self, maps: Tensor) -> Tensor:
        return maps + super().forward(maps)


class Locator(nn.Module):
    def __init__(self, widths: Widths, n_features: int) -> None:
        super().__init__()
        at2, at4a, at4b = Space("2", widths.stride2), Space("4a", widths.stride4), Space("4b", widths.stride4)
        inner8, at8 = Space("8a", widths.inner8), Space("8", widths.stride8)
        at16, at32 = Space("16", widths.stride16), Space("32", widths.stride32)
        self.to8 = nn.Sequential(
            Layer(Space("rgb", 3), at2, 3, 2),
            Layer(at2, at4a, 3, 2),
            Layer(at4a, at4b),
            Layer(at4b, inner8, 3, 2),
            Layer(inner8, at8),
        )
        self.to16 = _blocks(at8, at16, widths.inner16, BLOCKS[16])
        self.to32 = _blocks(at16, at32, widths.inner32, BLOCKS[32])

        up16 = Space("up16", PYRAMID_CHANNELS)
        up8, middle, features = (Space(name, n_features) for name in ("up8", "middle", "features"))
        self.from32, self.from16 = Layer(at32, up16, relu=False), Layer(at16, up16, relu=False)
        self.from8 = Layer(at8, up8, relu=False)
        self.merge16 = nn.Sequential(Layer(up16, up16, 5), Layer(up16, up8, relu=False))
        self.merge8 = nn.Sequential(
            Layer(up8, up8, 3), Layer(up8, middle), Layer(middle, middle, 3), Layer(middle, features)
        )
        self.head = map_head(n_features)

    def forward(self, rgb: Tensor) -> Output:
        return self.read(standardise(rgb))

    def read(self, standardised: Tensor) -> Output:
        at8 = self.to8(standardised)
        at16 = self.to16(at8)
        at32 = self.to32(at16)
        up16 = self.merge16((self.from16(at16) + double(self.from32(at32))).relu())
        features = self.merge8((self.from8(at8) + double(up16)).relu())
        return Output(self.head(features), features, (at16, at32))

    def load_imagenet(self) -> None:
        """Take the backbone's weights from timm. The widths must be the whole network's."""
        source = timm.create_model(BACKBONE, pretrained=True)
        backbone = nn.ModuleList([self.to8, self.to16, self.to32])
        for kind in (nn.Conv2d, nn.BatchNorm2d):
            ours = [module for module in backbone.modules() if isinstance(module, kind)]
            theirs = [module for module in source.modules() if isinstance(module, kind)]
            for our, their in zip(ours, theirs[: len(ours)], strict=True):
                our.load_state_dict(their.state_dict())


def _blocks(reads: Space, writes: Space, most: int, blocks: list[tuple[int, int, int]]) -> nn.Sequential:
    """Inverted bottlenecks, of which the first halves the resolution."""
    stage = nn.Sequential()
    for index, (before, width, after) in enumerate(blocks):
        inner = Space(f"{writes.name}.{index}", min(width, most))
        layers = [Layer(reads, reads, before, relu=False)] if before else []
        layers.append(Layer(reads, inner))
        if after:
            layers.append(Layer(inner, inner, after, 1 if index else 2))
        layers.append(Layer(inner, writes, relu=False))
        stage.append(Residual(*layers) if index else nn.Sequential(*layers))
        reads = writes
    return stage


def map_head(n_channels: int) -> nn.Conv2d:
    """The last layer, which starts out knowing that hands are rare."""
    head = nn.Conv2d(n_channels, N_MAPS, 1)
    assert head.bias is not None
    nn.init.constant_(head.bias[:1], -2.5)
    return head


def standardise(rgb: Tensor) -> Tensor:
    """From 0..1 to the range that ImageNet networks expect."""
    return (rgb - MEAN) / DEVIATION


def double(maps: Tensor) -> Tensor:
    with torch.autocast(maps.device.type, enabled=False):  # which would make it float32, and slow
        return functional.interpolate(maps, scale_factor=2.0, mode="bilinear")


def probabilities(logits: Tensor) -> Tensor:
    """The probability of hand, then of each part given that it is hand."""
    return torch.cat([logits[:, :1].sigmoid(), logits[:, 1:].softmax(1)], 1)
