"""The locator's cells with their labels: what teaching fits, and what a model remembers for it."""

from collections.abc import Sequence

import numpy as np

from handforest.datasets import Sample
from handforest.locating.head import describe, sigmoid
from handforest.locating.located import Located
from handforest.locating.network import CELL
from handforest.training.trees import draw_frames


def describe_views(method: Located, rgb: np.ndarray) -> np.ndarray:
    """(N, D): the cells of every view that `method` takes of a frame."""
    described = []
    for view, maps, _ in method.views(rgb):
        size = maps.shape[2] * CELL, maps.shape[1] * CELL
        cells = describe(method.network.run(rgb[view.slices], size))
        described.append(cells.reshape(-1, cells.shape[2]))
    return np.concatenate(described)


def remember(method: Located, samples: Sequence[Sample], count: int, seed: int) -> np.ndarray:
    """About `count` rows of a description and the locator's own answer, with hands favoured."""
    rng, rows = np.random.default_rng(seed), []
    frames = draw_frames(samples, min(count // 8, 8 * len(samples)), rng)
    for sample in frames:
        cells = describe_views(method, sample.read_colour()[0])
        chance = sigmoid(cells[:, 0])
        weights = 0.15 + np.sqrt(chance)
        chosen = rng.choice(len(cells), -(-count // len(frames)), p=weights / weights.sum())
        rows.append(np.column_stack([cells[chosen], chance[chosen]]))
    return np.concatenate(rows).astype(np.float16)
