"""What the networks are asked to get right."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from handforest.methods.hands.training.locator.bank import HAND, KNOWN, PART
from handforest.methods.hands.training.locator.network import Output, double
from handforest.methods.hands.training.locator.recipe import Widths

PART_WEIGHTS = (4.0, 1.2, 1.0, 0.8)  # each part counts alike in the score, but thumbs are small
CELL_WEIGHT = 3.0
PARTS_WEIGHT = 0.6
SMALLEST_HAND = 16.0  # in pixels at half size: the slack in the overlap of a crop with next to no hand


def task_loss(logits: Tensor, layers: Tensor) -> Tensor:
    """Each cell's share of hand and of each part, and the F-score of each crop's upsampled probability."""
    logits = logits.float()
    fine = functional.avg_pool2d(layers, 2)
    cells = functional.avg_pool2d(fine, fine.shape[-1] // logits.shape[-1])

    share = (cells[:, HAND] / cells[:, KNOWN].clamp(min=1e-3)).clamp(0, 1)
    cell_loss = functional.binary_cross_entropy_with_logits(logits[:, :1], share, cells[:, KNOWN])

    found = functional.interpolate(logits[:, :1].sigmoid(), fine.shape[2:], mode="bilinear")
    both = (found * fine[:, HAND]).sum((1, 2, 3))
    either = (found * fine[:, KNOWN] + fine[:, HAND]).sum((1, 2, 3))
    overlap_loss = 1 - ((2 * both + SMALLEST_HAND) / (either + SMALLEST_HAND)).mean()

    votes = torch.stack([part * w for part, w in zip(cells[:, PART].unbind(1), PART_WEIGHTS, strict=True)], 1)
    votes = votes / (votes.sum((1, 2, 3), keepdim=True) + 1).sqrt()  # so that close-ups do not drown the rest
    part_loss = -(votes * logits[:, 1:].log_softmax(1)).sum() / (votes.sum() + 1e-3)
    return CELL_WEIGHT * cell_loss + overlap_loss + PARTS_WEIGHT * part_loss


class Imitation(nn.Module):
    """Heads, used only in training, that keep the locator's features about more than hands.

    The backbone and the last feature maps must each predict the teacher's tokens. The last maps must also
    predict each cell's colour, which a user who teaches the model about gloves will rely on.
    """

    def __init__(self, widths: Widths, n_features: int, n_teacher: int) -> None:
        super().__init__()
        self.deep = nn.Sequential(
            nn.Conv2d(widths.stride16 + widths.stride32, n_teacher, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(n_teacher, n_teacher, 1),
        )
        self.last = nn.Conv2d(n_features, n_teacher, 1)
        self.colour = nn.Conv2d(n_features, 3, 1)

    def forward(self, output: Output, tokens: Tensor, rgb: Tensor) -> Tensor:
        """`tokens` come from `targets`, and may cover only the first crops of the batch."""
        at16, at32, features = (maps[: len(tokens)] for maps in (*output.deep, output.features))
        deep = self.deep(torch.cat([at16, double(at32)], 1))
        last = self.last(functional.avg_pool2d(features, 2))
        colour = functional.mse_loss(self.colour(output.features), 4 * functional.avg_pool2d(rgb, 8) - 2)
        return functional.mse_loss(deep, tokens) + 0.3 * functional.mse_loss(last, tokens) + 0.1 * colour

    @staticmethod
    def targets(tokens: Tensor) -> Tensor:
        """The teacher's tokens, with every channel brought to zero mean and unit variance."""
        tokens = tokens.float().contiguous(memory_format=torch.channels_last)
        return functional.batch_norm(tokens, None, None, training=True)
