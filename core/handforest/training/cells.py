"""The locator's cells with their labels: what teaching fits, and what a model remembers for it."""

from collections.abc import Sequence

import numpy as np

from handforest.datasets import Sample
from handforest.locating.head import describe, sigmoid
from handforest.locating.located import Located
from handforest.locating.network import CELL
from handforest.training.trees import draw_frames


def describe_views(method: Located, rgb: np.ndarray) -> list[tuple[tuple[slice, slice], np.ndarray]]:
    """Each view that `method` takes of a frame: its pixels, and its (h, w, D) descriptions."""
    described = []
    for view, maps, _ in method.views(rgb):
        size = maps.shape[2] * CELL, maps.shape[1] * CELL
        described.append((view.slices, describe(method.network.run(rgb[view.slices], size))))
    return described


def remember(method: Located, samples: Sequence[Sample], count: int, seed: int) -> np.ndarray:
    """About `count` rows of a description and the locator's own answer, with hands favoured."""
    rng, rows = np.random.default_rng(seed), []
    frames = draw_frames(samples, min(count // 8, 8 * len(samples)), rng)
    for sample in frames:
        cells = np.concatenate(
            [d.reshape(-1, d.shape[2]) for _, d in describe_views(method, sample.read_colour()[0])]
        )
        chance = sigmoid(cells[:, 0])
        weights = 0.15 + np.sqrt(chance)
        chosen = rng.choice(len(cells), -(-count // len(frames)), p=weights / weights.sum())
        rows.append(np.column_stack([cells[chosen], chance[chosen]]))
    return np.concatenate(rows).astype(np.float16)
