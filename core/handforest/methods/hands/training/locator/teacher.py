"""The teacher: a pretrained vision transformer that learns the task, then labels what nobody did."""

import math
from collections import defaultdict
from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from handforest.errors import InputError
from handforest.methods.hands.training.locator.bank import HAND, KNOWN, PART, RGB, Bank
from handforest.methods.hands.training.locator.loop import mixed_precision
from handforest.methods.hands.training.locator.network import double, map_head, probabilities, standardise
from handforest.support.progress import Progress

TOKEN = 16  # pixels of the image to one token, whatever the backbone's own patch size
N_TAPS = 3  # the blocks that the decoder reads, evenly spaced
BACKBONE_RATE = 0.04  # of the stage's learning rate: slow, so that its features stay general
LABELLING_ZOOMS = (1.1, 1.7)


class Teacher(nn.Module):
    def __init__(self, name: str, pretrained: bool, crop: int) -> None:
        super().__init__()
        if not timm.is_model(name) or "vit" not in name:
            raise InputError(f"locator.teacher_backbone: timm has no vision transformer called '{name}'")
        backbone: Any = timm.create_model(name, pretrained=pretrained, num_classes=0, dynamic_img_size=True)
        self.patch: int = backbone.patch_embed.patch_size[0]
        self.n_channels: int = backbone.embed_dim
        backbone.set_input_size((crop // TOKEN * self.patch,) * 2)
        self.backbone = backbone
        self.from16 = _conv(N_TAPS * self.n_channels, 128, 1)
        self.to4 = nn.Sequential(_conv(3, 16, stride=2), _conv(16, 32, stride=2))
        self.to8 = _conv(32, 64, stride=2)
        self.merge8 = nn.Sequential(_conv(128 + 64, 128), _conv(128, 64))
        self.merge4 = nn.Sequential(_conv(64 + 32, 48), map_head(48))

    def tokens(self, rgb: Tensor) -> list[Tensor]:
        """Feature maps at stride 16, from early to last."""
        size = [side // TOKEN * self.patch for side in rgb.shape[2:]]
        image = functional.interpolate(standardise(rgb), size, mode="bilinear")
        depth = len(self.backbone.blocks)
        taps = [depth * (tap + 1) // N_TAPS - 1 for tap in range(N_TAPS)]
        return self.backbone.forward_intermediates(image, taps, norm=True, intermediates_only=True)

    def forward(self, rgb: Tensor) -> Tensor:
        """Logits at stride 4."""
        at16 = self.from16(torch.cat(self.tokens(rgb), 1).contiguous(memory_format=torch.channels_last))
        at4 = self.to4(standardise(rgb))
        at8 = self.merge8(torch.cat([double(at16), self.to8(at4)], 1))
        return self.merge4(torch.cat([double(at8), at4], 1))

    def rates(self) -> dict[nn.Parameter, float]:
        return dict.fromkeys(self.backbone.parameters(), BACKBONE_RATE)


def _conv(reads: int, writes: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    conv = nn.Conv2d(reads, writes, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(writes), nn.ReLU(inplace=True))


@torch.no_grad()
def fill_labels(bank: Bank, teacher: Teacher, area: int, progress: Progress) -> None:
    """Replace unknown labels and unknown parts with the teacher's. Labels that were given stay."""
    teacher.eval()
    by_shape = defaultdict(list)
    for index, aspect in enumerate(bank.aspect.tolist()):
        if bank.layers[index, HAND].any() or not bank.layers[index, KNOWN].all():
            by_shape[round(math.log(aspect) * 3.5)].append(index)  # 1:1, 4:3, 16:9 and so on
    n_done, n_frames = 0, sum(map(len, by_shape.values()))
    for shape, indices in by_shape.items():
        for frames in torch.tensor(indices, device=bank.layers.device).split(32):
            layers = bank.layers[frames] / 255
            maps = _predict(teacher, layers[:, RGB], math.exp(shape / 3.5), area)
            layers[:, HAND] += (1 - layers[:, KNOWN]) * maps[:, :1]
            layers[:, PART] += (layers[:, HAND] - layers[:, PART].sum(1, True)).clamp(min=0) * maps[:, 1:]
            layers[:, KNOWN] = 1
            bank.layers[frames] = (layers * 255).round().clamp(0, 255).byte()
            n_done += len(frames)
            progress("Filling in labels", n_done, n_frames)


def _predict(teacher: Teacher, squares: Tensor, aspect: float, area: int) -> Tensor:
    """Probabilities for stored frames, from two scales and their mirror images."""
    votes = []
    for zoom in LABELLING_ZOOMS:
        size = [TOKEN * math.ceil(zoom * math.sqrt(area * ratio) / TOKEN) for ratio in (1 / aspect, aspect)]
        rgb = functional.interpolate(squares, size, mode="bilinear", antialias=True)
        with mixed_precision(rgb.device):
            logits = (teacher(rgb) + teacher(rgb.flip(3)).flip(3)) / 2
        votes.append(functional.interpolate(logits.float(), squares.shape[2:], mode="bilinear"))
    return probabilities(torch.stack(votes).mean(0))
