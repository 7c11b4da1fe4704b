"""What the locator is asked to get right."""

import torch
from torch import Tensor
from torch.nn import functional

from handforest.methods.hands.maps import CENTRE, HAND, OFFSET, PARTS, SIDE, SIZE, UP
from handforest.methods.hands.training.networks.locator import Output

_PART_WEIGHTS = torch.tensor([3.0, 1.2, 1.0, 0.9, 0.7]).view(5, 1, 1)  # thumbs are small, but count alike
_WEIGHTS = {"cells": 1.0, "outline": 1.5, "parts": 0.8, "centre": 0.4, "offset": 1.5, "size": 0.6}
_WEIGHTS |= {"side": 0.7, "directions": 0.25}


def locator_losses(output: Output, targets: list[Tensor]) -> dict[str, Tensor]:
    """Each term, weighted. `targets` are a batch of `Targets`."""
    outline, parts, centre, values, weights = targets
    maps, n_crops = output.maps, len(outline)
    losses = {"cells": _mask_loss(maps[:, HAND], functional.avg_pool2d(outline, 2), 2.0)}
    if output.outline is not None:
        losses["outline"] = _mask_loss(output.outline[:, 0], outline, 8.0, _edge_weights(outline[:, :1]))

    votes = parts * _PART_WEIGHTS
    votes = votes / (votes.sum((1, 2, 3), keepdim=True) + 1).sqrt()  # so that close-ups do not drown the rest
    logs = maps[:, PARTS].log_softmax(1)
    logs = torch.cat([logs, logs[:, :3].logsumexp(1, keepdim=True)], 1)
    losses["parts"] = -(votes * logs).sum() / (votes.sum() + 1e-3)

    # Cells that are nearly right count for little, or the background would drown the centres.
    surprise = functional.binary_cross_entropy_with_logits(maps[:, CENTRE], centre[:, 0], reduction="none")
    miss = (maps[:, CENTRE].sigmoid() - centre[:, 0]).square()
    losses["centre"] = (surprise * miss * centre[:, 1]).sum() / n_crops

    side = functional.binary_cross_entropy_with_logits(maps[:, SIDE], values[:, 3], reduction="none")
    errors = {
        "offset": (maps[:, OFFSET] - values[:, :2]).abs().sum(1),
        "size": (maps[:, SIZE] - values[:, 2]).abs(),
        "side": side,
        "directions": (maps[:, UP.start :] - values[:, 4:]).abs().sum(1),
    }
    for (name, error), weight in zip(errors.items(), weights.unbind(1), strict=True):
        losses[name] = (error * weight).sum() / n_crops
    return {name: _WEIGHTS[name] * loss for name, loss in losses.items()}


def _mask_loss(logits: Tensor, shares: Tensor, slack: float, weights: Tensor | float = 1.0) -> Tensor:
    """The cross-entropy of each cell's share of hand, and each crop's soft F-score, with `slack` cells."""
    hand, known = shares.unbind(1)
    share = (hand / known.clamp(min=1e-3)).clamp(0, 1)
    found = logits.sigmoid()
    both, either = (found * hand).sum((1, 2)), (found * known + hand).sum((1, 2))
    overlap = ((2 * both + slack) / (either + slack)).mean()
    return 3 * functional.binary_cross_entropy_with_logits(logits, share, known * weights) + 1 - overlap


def _edge_weights(hand: Tensor) -> Tensor:
    """Cells along an outline count for more, and those in a narrow gap or on a thin finger for most."""
    dilated, eroded = (sign * functional.max_pool2d(sign * hand, 3, 1, 1) for sign in (1, -1))
    narrow = (functional.avg_pool2d(hand, 5, 1, 2, count_include_pad=False) - hand).abs()
    return (0.7 + 0.6 * (dilated - eroded) + 4 * (narrow - 0.25).relu())[:, 0]
