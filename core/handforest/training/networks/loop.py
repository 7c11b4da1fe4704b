"""The optimiser's loop, which goes on from its last checkpoint."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from handforest.errors import InputError
from handforest.support.files import atomic
from handforest.support.progress import Progress
from handforest.training.networks.optimiser import Optimiser
from handforest.training.networks.stage import Stage

_WARM_UP = 150  # steps over which the learning rate rises, at most
_AVERAGED = 200  # steps, at most: the result is a running mean of the weights

Loss = Callable[[np.random.Generator], Tensor]  # draws its own batch


@dataclass(frozen=True)
class Run:
    """What the stages of one training share."""

    folder: Path
    seed: int
    checkpoint_every: int
    progress: Progress

    def fit(self, name: str, stage: Stage, model: nn.Module, loss: Loss) -> None:
        """Minimise `loss`. Each step has its own generator, so a resumed run draws the same batches."""
        path, first = self.folder / f"{name}.pt", 0
        keeping = 1 - 1 / min(_AVERAGED, 1 + stage.steps / 10)
        mean = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(keeping))
        optimiser = Optimiser(model)
        stateful: list[Any] = [model, mean, optimiser]
        if path.exists():
            saved = torch.load(path, weights_only=True)
            for each, state in zip(stateful, saved["states"], strict=True):
                each.load_state_dict(state)
            first = saved["step"]

        for step in range(first, stage.steps):
            rising = (step + 1) / min(_WARM_UP, stage.steps / 10)
            rate = stage.learning_rate * min(1, rising, (1 - step / stage.steps) / stage.decay)
            model.zero_grad()
            loss(np.random.default_rng([self.seed, step, *name.encode()])).backward()
            if not nn.utils.clip_grad_norm_(model.parameters(), 5.0).isfinite():
                raise InputError(f"training the {name} diverged; lower its learning_rate")
            optimiser.step(rate)
            mean.update_parameters(model)
            if (step + 1) % self.checkpoint_every == 0 or step + 1 == stage.steps:
                with atomic(path) as partial, partial.open("wb") as file:
                    torch.save({"states": [each.state_dict() for each in stateful], "step": step + 1}, file)
            self.progress(f"Training the {name}", step + 1, stage.steps)
        optimiser.close()
        model.load_state_dict(mean.module.state_dict())


def batch(rows: Iterable[Sequence[Any]]) -> list[Tensor]:
    """A tensor for each column."""
    return [torch.from_numpy(np.stack(column)) for column in zip(*rows, strict=True)]
