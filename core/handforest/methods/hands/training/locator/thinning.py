"""Making a pretrained network narrow: fade out its least useful channels while it trains, then cut them."""

from collections import defaultdict

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from handforest.methods.hands.training.locator.network import Layer, Locator

FADE_ENDS = 0.85  # the share of the stage after which the dropped channels are silent

Kept = dict[str, Tensor]  # for each space, the indices of the channels that stay


class Fade(nn.Module):
    """Scales the weights with which a layer reads dropped channels."""

    dropped: Tensor

    def __init__(self, kept: Tensor, width: int, done: Tensor) -> None:
        super().__init__()
        self.done = done
        self.register_buffer("kept", kept)  # loading a checkpoint restores the choice, in place
        self.register_buffer("dropped", done.new_ones(width).index_fill(0, kept, 0).view(1, -1, 1, 1))

    def forward(self, weight: Tensor) -> Tensor:
        left = (1 - self.done / FADE_ENDS).clamp(min=0) ** 2
        return weight * (1 - self.dropped * (1 - left))


@torch.no_grad()
def choose_channels(wide: Locator, narrow: Locator, rgb: Tensor) -> Kept:
    """Keep the channels that, on these images, do most to vary the output of the layers that read them."""
    scores: dict[str, Tensor] = defaultdict(lambda: rgb.new_zeros(()))

    def score(layer: Layer, inputs: tuple[Tensor]) -> None:
        assert layer.norm.running_var is not None
        gain = layer.norm.weight / (layer.norm.running_var + layer.norm.eps).sqrt()
        reach = (layer.conv.weight * gain.view(-1, 1, 1, 1)).square().sum((0, 2, 3)).sqrt()
        effect = inputs[0].std((0, 2, 3)) * reach
        scores[layer.reads.name] = scores[layer.reads.name] + effect / (effect.sum() + 1e-12)

    hooks = [layer.register_forward_pre_hook(score) for layer in _layers(wide) if not layer.depthwise]
    wide.eval()(rgb)
    for hook in hooks:
        hook.remove()
    spaces = {layer.reads for layer in _layers(narrow)}
    return {name: scores[name].topk(width).indices.sort().values for name, width in spaces}


def fade_channels(wide: Locator, kept: Kept, done: Tensor) -> None:
    """From now on, `wide` ignores the other channels more as the scalar `done` goes from 0 to 1."""
    for layer in _layers(wide):
        name, width = layer.reads
        if not layer.depthwise and len(kept[name]) < width:
            parametrize.register_parametrization(layer.conv, "weight", Fade(kept[name], width, done))


@torch.no_grad()
def cut_channels(wide: Locator, narrow: Locator, kept: Kept) -> None:
    """Copy the kept channels into `narrow`, which then computes what the faded `wide` does."""
    for source, target in zip(_layers(wide), _layers(narrow), strict=True):
        rows = kept.get(source.writes.name, slice(None))
        weight = source.conv.weight[rows]
        target.conv.weight.copy_(weight if source.depthwise else weight[:, kept[source.reads.name]])
        state = source.norm.state_dict()
        target.norm.load_state_dict(
            {key: value[rows] if value.ndim else value for key, value in state.items()}
        )
    narrow.head.load_state_dict(wide.head.state_dict())


def _layers(network: Locator) -> list[Layer]:
    return [module for module in network.modules() if isinstance(module, Layer)]
