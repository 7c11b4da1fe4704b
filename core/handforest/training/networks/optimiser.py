"""An optimiser for convolutions that have no batch normalisation, which is too slow on a CPU.

It steps as if each layer's inputs had zero mean and unit variance, and in proportion to each channel's own
size. A dense layer steps as in Muon, along its momentum with the singular values levelled. Any other steps
as in Adam.
"""

from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM, _ENERGY = 0.95, 0.99
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_ADAM_GAIN = 3.0  # its steps are a fraction of its rate, where Muon's are the whole
_LEAST_SIZE = 0.4  # of a channel's output, so that a layer which starts at zero can move
_WEIGHT_DECAY = 0.02
_MEASURE_EVERY = 25  # steps between looks at the inputs


class Optimiser:
    def __init__(self, model: nn.Module) -> None:
        layers = [
            each for each in model.modules() if isinstance(each, nn.Conv2d) and each.weight.requires_grad
        ]
        self._states: dict[nn.Conv2d, dict[str, Tensor]] = {layer: {} for layer in layers}
        self._hooks = [layer.register_forward_pre_hook(self._measure) for layer in layers]
        self._n_steps = 0

    def close(self) -> None:
        for hook in self._hooks:
            hook.remove()

    def state_dict(self) -> dict[str, Any]:
        return {"steps": self._n_steps, "layers": list(self._states.values())}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        self._n_steps, self._states = saved["steps"], dict(zip(self._states, saved["layers"], strict=True))

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """`rate` is the share of its own size by which each channel's output moves."""
        self._n_steps += 1
        for layer, state in self._states.items():
            weight, bias = layer.weight, layer.get_parameter("bias")
            assert weight.grad is not None and bias.grad is not None
            shape = (1, -1, 1, 1) if layer.groups == 1 else (-1, 1, 1, 1)
            mean, spread = state["mean"].view(shape), state["spread"].view(shape)
            size = torch.linalg.vector_norm(weight * spread, dim=(1, 2, 3), keepdim=True).clamp_(
                min=_LEAST_SIZE
            )
            gradient = (weight.grad - bias.grad.view(-1, 1, 1, 1) * mean) * (size / spread)
            if min(weight.shape[:2]) > 16:
                momentum = state.setdefault("momentum", torch.zeros_like(gradient)).lerp_(
                    gradient, 1 - _MOMENTUM
                )
                direction = _levelled(gradient.lerp_(momentum, _MOMENTUM).flatten(1)).reshape(weight.shape)
            else:
                direction = self._adam(state, "weight", gradient)
            change = (direction * (size / spread * weight[0].numel() ** -0.5)).add_(
                weight, alpha=_WEIGHT_DECAY
            )
            shift = self._adam(state, "bias", bias.grad) * size.flatten() / 2 - (change * mean).sum((1, 2, 3))
            weight.sub_(change, alpha=rate)
            bias.sub_(shift, alpha=rate)

    def _adam(self, state: dict[str, Tensor], name: str, gradient: Tensor) -> Tensor:
        velocity, energy = (
            state.setdefault(f"{name} {each}", torch.zeros_like(gradient)) for each in ("velocity", "energy")
        )
        velocity.lerp_(gradient, 1 - _MOMENTUM)
        energy.lerp_(gradient.square(), max(1 - _ENERGY, 1 / self._n_steps))
        return _ADAM_GAIN * velocity / (energy + 1e-20).sqrt_()

    @torch.no_grad()
    def _measure(self, layer: Any, inputs: tuple[Tensor]) -> None:
        state = self._states[layer]
        if self._n_steps % _MEASURE_EVERY == 0:
            spread, mean = torch.std_mean(inputs[0], (0, 2, 3))
            spread = spread.clamp(min=0.3 * float(spread.mean()) + 1e-3)
            for name, value in (("mean", mean), ("spread", spread)):
                state.setdefault(name, value).lerp_(value, 0.2)


def _levelled(matrix: Tensor) -> Tensor:
    """With its singular values all about alike, and its entries about 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _levelled(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = x.addmm(gram.addmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x * x.shape[1] ** 0.5
