"""The reader: a MobileNetV2 of any inner widths, with the layout of MediaPipe's lite landmark network."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional

from handforest.methods.hands.reader import N_OUTPUTS, SIDE

# Each block's output channels, kernel and stride.
BLOCKS = (
    *((16, 3, 2), (16, 3, 1), (24, 5, 2), (24, 5, 1), (48, 3, 2), (48, 3, 1), (48, 3, 1)),
    *((64, 5, 1), (64, 5, 1), (64, 5, 1), (112, 5, 2), (112, 5, 1), (112, 5, 1), (112, 5, 1)),
)
_FIXED = 5  # blocks that are not trained: they take most of the time, and see only edges and texture


class Layer(nn.Conv2d):
    """A convolution that pads as TensorFlow does, and a ReLU6. It is depthwise if `writes` is left out."""

    def __init__(self, reads: int, writes: int = 0, kernel: int = 1, stride: int = 1, relu: bool = True):
        padding = kernel // 2 if stride == 1 else 0
        super().__init__(reads, writes or reads, kernel, stride, padding, groups=1 if writes else reads)
        self.relu, self.margins = relu, None if stride == 1 else (kernel // 2 - 1, kernel // 2) * 2

    def forward(self, maps: Tensor) -> Tensor:
        maps = super().forward(functional.pad(maps, self.margins) if self.margins else maps)
        return functional.hardtanh_(maps, 0, 6) if self.relu else maps


class Block(nn.Sequential):
    def __init__(self, reads: int, inner: int, writes: int, kernel: int, stride: int) -> None:
        super().__init__(
            Layer(reads, inner), Layer(inner, 0, kernel, stride), Layer(inner, writes, relu=False)
        )
        self.is_residual, self.halves = reads == writes, stride == 2

    def forward(self, maps: Tensor) -> Tensor:
        if not self.is_residual:
            return super().forward(maps)
        return super().forward(maps) + (functional.max_pool2d(maps, 2) if self.halves else maps)


class ReaderNet(nn.Module):
    """From (B, 224, 224, 3) uint8 RGB to (B, 44, 1, 1), as `methods/hands/reader.py` reads it."""

    def __init__(self, widths: Sequence[int]) -> None:
        """`widths` are the inner channels of the stem, of each block and of the top."""
        super().__init__()
        first, *inner, last = widths
        self.stem = nn.Sequential(Layer(3, first, 3, 2), Layer(first, 0, 3), Layer(first, 16, relu=False))
        reads = [16, *(block[0] for block in BLOCKS)]
        self.blocks = nn.Sequential(*map(Block, reads, inner, *zip(*BLOCKS, strict=True)))
        self.top = nn.Sequential(Layer(reads[-1], last), Layer(last, 0, 3))
        self.head = Layer(last, N_OUTPUTS, relu=False)
        for part in (self.stem, *self.blocks[:_FIXED]):
            part.requires_grad_(False)

    @classmethod
    def shaped_like(cls, convolutions: list[list[Tensor]]) -> "ReaderNet":
        return cls([len(weight) for weight, _ in convolutions[:-1:3]])

    def forward(self, image: Tensor) -> Tensor:
        maps = self.top(self.blocks(self.stem(image.permute(0, 3, 1, 2).float())))
        return self.head(functional.adaptive_avg_pool2d(maps, 1))


def reader_loss(answers: Tensor, presence: Tensor, side: Tensor, landmarks: Tensor) -> Tensor:
    """`side` is -1, 1 or 0 for unknown, and `landmarks` are (B, 21, 2) with NaN for unknown."""
    answers = answers.flatten(1)
    is_hand = functional.binary_cross_entropy_with_logits(answers[:, 0], presence)
    is_right = functional.binary_cross_entropy_with_logits(answers[:, 1], (side > 0).float(), side.abs())
    misses = (answers[:, 2:] - landmarks.flatten(1).nan_to_num()).abs() * landmarks.flatten(1).isfinite()
    return is_hand + is_right + 40 * misses.mean() / SIDE
