"""The optimiser's loop: resumable, and replayed as a CUDA graph where there is a GPU."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from handforest.errors import InputError
from handforest.methods.hands.training.locator.optimisers import make_optimisers
from handforest.methods.hands.training.locator.recipe import Stage
from handforest.support.files import atomic
from handforest.support.progress import Progress

WARM_UP = 0.03  # the share of a stage over which the learning rate rises
EAGER_STEPS = 3  # before a graph is recorded, so that kernels and the optimisers' state are ready


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda", cache_enabled=False)


@dataclass(frozen=True)
class Run:
    """What the stages of one training share."""

    folder: Path
    seed: int
    checkpoint_every: int
    progress: Progress

    def fit(
        self,
        name: str,
        stage: Stage,
        model: nn.Module,
        loss: Callable[[], Tensor],
        rates: Mapping[nn.Parameter, float] | None = None,
        done: Tensor | None = None,
    ) -> None:
        """Minimise `loss`, which draws its own batch, going on from this stage's checkpoint if there is one.

        `rates` scales the learning rate of some parameters. `done` is kept at the share of steps taken.
        """
        path, device = self.folder / f"{name}.pt", next(model.parameters()).device
        optimisers, first = make_optimisers(model, stage, rates or {}), 0
        if path.exists():
            saved = torch.load(path, device, weights_only=True)
            model.load_state_dict(saved["model"])
            for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
                optimiser.load_state_dict(state)
            first = saved["step"]

        def learn() -> Tensor:
            model.zero_grad()
            value = loss()
            value.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 2.0)
            for optimiser in optimisers:
                optimiser.step()
            return value.detach()

        settling_starts = round(stage.steps * (1 - stage.settling))
        for step in range(first, stage.steps):
            if step in (first, settling_starts):
                model.train(step < settling_starts)
                take_step = _Replayed(learn) if device.type == "cuda" else learn
            if step % self.checkpoint_every == 0:  # so that a resumed run draws the same batches
                torch.manual_seed(np.random.default_rng([self.seed, step, *name.encode()]).integers(2**62))
            for group in chain(*(optimiser.param_groups for optimiser in optimisers)):
                group["lr"].fill_(group["peak"] * _schedule(step, stage.steps))
            if done is not None:
                done.fill_((step + 1) / stage.steps)
            value = take_step()
            if (step + 1) % self.checkpoint_every == 0 or step + 1 == stage.steps:
                if not value.isfinite():
                    raise InputError(f"locator.{name}: training diverged; lower its learning_rate")
                states = [optimiser.state_dict() for optimiser in optimisers]
                with atomic(path) as partial, partial.open("wb") as file:
                    torch.save({"model": model.state_dict(), "optimisers": states, "step": step + 1}, file)
            self.progress(f"Training the locator: {name}", step + 1, stage.steps)
        model.zero_grad()
        model.eval()


def _schedule(step: int, n_steps: int) -> float:
    return min(1, (step + 1) / (WARM_UP * n_steps)) * (1 + math.cos(math.pi * step / n_steps)) / 2


class _Replayed:
    """A step of a small network is thousands of short kernels. Replaying them spares launching each."""

    def __init__(self, step: Callable[[], Tensor]) -> None:
        self._step, self._n_calls = step, 0
        self._graph, self._stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()

    def __call__(self) -> Tensor:
        self._n_calls += 1
        if self._n_calls <= EAGER_STEPS:
            torch.cuda.synchronize()
            with torch.cuda.stream(self._stream):
                self._value = self._step()
            torch.cuda.synchronize()
            return self._value
        if self._n_calls == EAGER_STEPS + 1:
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._value = self._step()
        self._graph.replay()
        return self._value
