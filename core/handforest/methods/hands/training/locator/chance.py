"""Random numbers, fields and subsets for a batch of shape (B, C, H, W).

Nothing in an augmentation may read a value back from the device or copy one to it, and no shape may depend on
chance: a whole training step is recorded once as a CUDA graph and replayed.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional


def uniform(batch: Tensor, low: float = 0.0, high: float = 1.0, channels: int = 1) -> Tensor:
    """(B, channels, 1, 1)."""
    return torch.empty(len(batch), channels, 1, 1, device=batch.device).uniform_(low, high)


def log_uniform(batch: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    return uniform(batch, math.log(low), math.log(high), channels).exp()


def field(batch: Tensor, rows: int, columns: int) -> Tensor:
    """(B, 1, H, W) smooth noise around zero, with about that many bumps down and across."""
    bumps = torch.randn(len(batch), 1, rows, columns, device=batch.device)
    return functional.interpolate(bumps, batch.shape[2:], mode="bilinear")


def axes(batch: Tensor, angle: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Two (B, 1, size, size) coordinates that run from -1 to 1 across a square, turned by `angle`."""
    steps = (torch.arange(size, device=batch.device) + 0.5) * (2 / size) - 1
    x, y = steps[None, :], steps[:, None]
    return x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos()


def sometimes(batch: Tensor, share: float, change: Callable[[Tensor], Tensor]) -> None:
    """Apply `change`, in place, to that share of the batch."""
    if n_changed := round(share * len(batch)):
        rows = torch.rand(len(batch), device=batch.device).argsort()[:n_changed]
        batch.index_copy_(0, rows, change(batch.index_select(0, rows)))
