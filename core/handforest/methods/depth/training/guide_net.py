"""The guide's layers, its loss, and its training."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from handforest.methods.depth.guide import Guide
from handforest.methods.depth.training.squares import OTHER_HAND, Squares
from handforest.training.networks.layers import Layer, double
from handforest.training.networks.loop import Run, batch
from handforest.training.networks.onnx_files import to_onnx
from handforest.training.networks.stage import Stage

_FIRST_ROUND = 0.57  # of the steps
_PART_WEIGHTS = torch.tensor([2.5, 1.2, 1.0, 0.7]).view(4, 1, 1)  # thumbs are small, but count alike


class Residual(nn.Sequential):
    def __init__(self, width: int) -> None:
        super().__init__(Layer(width, width, 3), Layer(width, width, 3, relu=False).quiet())

    def forward(self, maps: Tensor) -> Tensor:
        return (maps + super().forward(maps)).relu_()


class GuideNet(nn.Module):
    """Down to a sixteenth of the square's side, and up again to a half."""

    def __init__(self) -> None:
        super().__init__()
        self.to2 = Layer(3, 16, 5, 2)
        self.to4 = nn.Sequential(Layer(16, 32, 3, 2), Layer(32, 32, 3))
        self.to8 = nn.Sequential(Layer(32, 48, 3, 2), Residual(48))
        self.to16 = nn.Sequential(Layer(48, 80, 3, 2), Residual(80))
        self.verdict = nn.Sequential(Layer(80, 64), Layer(64, 2, relu=False).quiet())
        self.from16, self.up8 = Layer(80, 48, relu=False), Layer(48, 48, 3)
        self.from8, self.up4 = Layer(48, 32, relu=False), Layer(32, 32, 3)
        self.from4, self.up2 = Layer(32, 16, relu=False), Layer(16, 16, 3)
        self.head = Layer(16, 6, relu=False).quiet()

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the limb, its four parts and any other hand; and of a hand and a right one."""
        at2 = self.to2(image.permute(0, 3, 1, 2).float() - 128)
        at4 = self.to4(at2)
        at8 = self.to8(at4)
        at16 = self.to16(at8)
        up = self.up8((at8 + double(self.from16(at16))).relu_())
        up = self.up4((at4 + double(self.from8(up))).relu_())
        up = self.up2((at2 + double(self.from4(up))).relu_())
        return self.head(up), self.verdict[1](functional.adaptive_avg_pool2d(self.verdict[0](at16), 1))


class ShippedGuide(nn.Module):
    """With the outputs that `methods/depth/guide.py` reads."""

    def __init__(self, guide: GuideNet) -> None:
        super().__init__()
        self.guide = guide

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        logits, verdict = self.guide(image)
        shares = logits[:, 1:5].softmax(1) * logits[:, :1].sigmoid()
        thumb, finger, palm, forearm = (shares[:, i : i + 1] for i in range(4))
        digit = thumb + finger
        maps = torch.cat([digit + palm, digit, forearm, thumb, logits[:, 5:].sigmoid()], 1)
        return maps.permute(0, 2, 3, 1), verdict


def train_guide(stage: Stage, squares: Squares, run: Run) -> bytes:
    """In two rounds. The second sees more of what the first wrongly took for a hand."""
    torch.manual_seed(run.seed)
    guide = GuideNet().to(memory_format=torch.channels_last)
    with torch.no_grad():
        guide.to2.weight.mul_(1 / 50)  # its inputs are bytes
    first = round(_FIRST_ROUND * stage.steps)
    onnx = fit(guide, "guide", stage.model_copy(update={"steps": first}), squares, run)
    squares = squares.with_mistakes(Guide(onnx, squares.options), run.progress)
    return fit(guide, "guide again", stage.model_copy(update={"steps": stage.steps - first}), squares, run)


def fit(guide: GuideNet, name: str, stage: Stage, squares: Squares, run: Run) -> bytes:
    def loss(rng: np.random.Generator) -> Tensor:
        images, *targets = batch([squares.draw(rng) for _ in range(stage.batch)])
        with torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported()):  # a third faster
            logits, verdict = guide(images)
        return _loss(logits.float().contiguous(), verdict.float(), *targets)

    run.fit(name, stage, guide, loss)
    example = torch.zeros(1, squares.options.size, squares.options.size, 3, dtype=torch.uint8)
    return to_onnx(ShippedGuide(guide), example, ["maps", "verdict"], any_size=False)


def _loss(logits: Tensor, verdict: Tensor, counts: Tensor, truth: Tensor) -> Tensor:
    """`counts` and `truth` are as `Squares` draws them, with NaN for unknown."""
    shares = counts.permute(0, 3, 1, 2).contiguous() / 4
    known = shares.sum(1)
    limb = shares[:, 1:OTHER_HAND].sum(1)
    cells, other = (
        functional.binary_cross_entropy_with_logits(logits[:, index], share / known.clamp(min=0.1), known)
        for index, share in ((0, limb), (5, shares[:, OTHER_HAND]))
    )
    logs, votes = logits[:, 1:5].log_softmax(1), shares[:, 1:5] * _PART_WEIGHTS
    found, hand = logits[:, 0].sigmoid() * (1 - logs[:, 3].exp()), limb - shares[:, 4]
    overlap = (2 * (found * hand).sum((1, 2)) + 4) / ((found * known + hand).sum((1, 2)) + 4)
    opinions = functional.binary_cross_entropy_with_logits(
        verdict.flatten(1), truth.nan_to_num(), truth.isfinite() * torch.tensor([2.0, 0.6])
    )
    return (
        6 * cells + 3 * other + 1 - overlap.mean() - 0.8 * (votes * logs).sum() / (votes.sum() + 1) + opinions
    )
