"""A sample of the locator's cells, which a model keeps so that teaching does not make it forget them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from handforest.data.settings import Settings
from handforest.datasets.samples import Sample
from handforest.features.resample import Size
from handforest.methods.hands.locator import Cells, Locator
from handforest.methods.hands.method import Hands
from handforest.nets.perceptron import sigmoid
from handforest.training.trees import draw_frames


def remember(method: Hands, samples: Sequence[Sample], count: int, seed: int) -> np.ndarray:
    """About `count` of `Cells.rows`, each with the locator's own answers. Hands are favoured."""
    rng, rows, looks = np.random.default_rng(seed), [], []

    class Watched(Locator):
        def look(self, rgb: np.ndarray, size: Size) -> Cells:
            cells = super().look(rgb, size)
            looks.append(np.concatenate(cells.rows()))
            return cells

    watched = replace(method, locator=Watched(**vars(method.locator)))
    frames = draw_frames(samples, min(count // 12, 8 * len(samples)), rng)
    for sample in frames:
        looks.clear()
        watched.regions(sample.read()[0], Settings())
        cells = np.concatenate(sorted(looks, key=np.ndarray.tobytes))  # threads add them in any order
        answers = sigmoid(cells[:, : method.locator.n_taught])
        weights = 0.08 + np.sqrt(answers).sum(axis=1)
        chosen = rng.choice(len(cells), -(-count // len(frames)), p=weights / weights.sum())
        rows.append(np.hstack([cells[chosen], answers[chosen]]))
    return np.concatenate(rows).astype(np.float16)
