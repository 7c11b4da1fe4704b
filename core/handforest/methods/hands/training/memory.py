"""A sample of the locator's cells, which a model keeps so that teaching does not make it forget them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from handforest.datasets.samples import Sample
from handforest.features.resample import Size
from handforest.methods.hands.head import describe, sigmoid
from handforest.methods.hands.method import Located
from handforest.methods.hands.network import Cells, Network
from handforest.training.trees import draw_frames


class _Watched(Network):
    """Keeps the (N, D) descriptions of the cells of each look that is taken through it."""

    def __init__(self, onnx: bytes) -> None:
        self.looks: list[np.ndarray] = []
        super().__init__(onnx)

    def run(self, rgb: np.ndarray, size: Size) -> Cells:
        cells = super().run(rgb, size)
        self.looks.append(np.concatenate(describe(cells)))
        return cells


def remember(method: Located, samples: Sequence[Sample], count: int, seed: int) -> np.ndarray:
    """About `count` rows of a description and the locator's own answer, with hands favoured."""
    rng, rows, network = np.random.default_rng(seed), [], _Watched(method.network.onnx)
    frames = draw_frames(samples, min(count // 8, 8 * len(samples)), rng)
    for sample in frames:
        network.looks.clear()
        replace(method, network=network).views(sample.read_colour()[0])
        cells = np.concatenate(sorted(network.looks, key=np.ndarray.tobytes))  # threads add them in any order
        chance = sigmoid(cells[:, 0])
        weights = 0.15 + np.sqrt(chance)
        chosen = rng.choice(len(cells), -(-count // len(frames)), p=weights / weights.sum())
        rows.append(np.column_stack([cells[chosen], chance[chosen]]))
    return np.concatenate(rows).astype(np.float16)
