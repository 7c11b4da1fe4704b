"""Muon for the dense convolutions, and AdamW for every other parameter."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from handforest.methods.hands.training.locator.recipe import Stage

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
ADAM_STEP = 0.2  # about the size of AdamW's steps, so that one learning rate serves both


def make_optimisers(model: nn.Module, stage: Stage, rates: Mapping[nn.Parameter, float]) -> list[Optimizer]:
    """Each group has its `peak` learning rate, and `lr` as a tensor, which a recorded step can follow."""
    device = next(model.parameters()).device

    def groups(dense: bool) -> list[dict[str, Any]]:
        kinds = defaultdict(list)
        for parameter in model.parameters():
            if dense == (parameter.ndim == 4 and min(parameter.shape[:2]) >= 8):
                decay = stage.weight_decay if parameter.ndim > 1 else 0.0
                kinds[stage.learning_rate * rates.get(parameter, 1.0), decay].append(parameter)
        return [
            {"params": members, "peak": peak, "lr": torch.tensor(peak, device=device), "weight_decay": decay}
            for (peak, decay), members in kinds.items()
        ]

    on_gpu = device.type == "cuda"
    return [Muon(groups(True), {}), AdamW(groups(False), betas=(0.9, 0.99), fused=on_gpu, capturable=on_gpu)]


class Muon(Optimizer):
    """Steps along the momentum with its singular values levelled. PyTorch's own takes no convolutions."""

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape = defaultdict(list)  # weights of one shape are stepped as one tensor
            for weight in group["params"]:
                if weight.grad is not None:
                    by_shape[weight.shape].append(weight)
            for shape, weights in by_shape.items():
                gradients = torch.stack([weight.grad for weight in weights]).flatten(2)
                state = self.state[weights[0]]
                if not state:
                    state["momentum"] = torch.zeros_like(gradients)
                state["momentum"].lerp_(gradients, 1 - MOMENTUM)
                steps = orthogonalise(gradients.lerp(state["momentum"], MOMENTUM))
                steps = steps * (group["lr"] * (ADAM_STEP * max(steps.shape[1:]) ** 0.5))
                kept = 1 - group["lr"] * group["weight_decay"]
                for weight, step in zip(weights, steps, strict=True):
                    weight.mul_(kept).sub_(step.view(shape))


def orthogonalise(matrices: Tensor) -> Tensor:
    """Bring the singular values of (N, rows, columns) matrices near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT.contiguous()
    a, b, c = NEWTON_SCHULZ
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.bfloat16() if x.is_cuda else x
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x.float()
