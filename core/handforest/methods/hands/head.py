"""What teaching adds to the locator: one hidden layer on its feature maps, which corrects its answer."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import cv2
import numpy as np

from handforest.errors import ModelError
from handforest.methods.hands.network import CELL, Cells

_SURE = 7.0  # the locator's logit is clipped here, so that a correction can overturn it


def n_inputs(n_features: int) -> int:
    return 2 * (n_features + 4)


def describe(cells: Cells) -> np.ndarray:
    """(h, w, D) float32: each cell's logit, colour and features, then their means over its neighbours."""
    chance = cells.maps[0].clip(1e-4, 1 - 1e-4)
    logit = np.log(chance / (1 - chance)).clip(-_SURE, _SURE)
    colours = cv2.resize(cells.rgb, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)
    own = np.dstack([logit, cv2.cvtColor(colours, cv2.COLOR_RGB2Lab), cells.features.transpose(1, 2, 0)])
    return np.dstack([own, cv2.blur(own, (3, 3)).reshape(own.shape)])


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


@dataclass(frozen=True, eq=False)
class Head:
    hidden: np.ndarray  # (D, K) float32
    bias: np.ndarray  # (K,)
    output: np.ndarray  # (K,)

    def chance(self, descriptions: np.ndarray) -> np.ndarray:
        """The corrected probability of hand for each row of `describe`."""
        return sigmoid(
            descriptions[..., 0] + np.maximum(descriptions @ self.hidden + self.bias, 0) @ self.output
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {f"head/{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], n_features: int) -> Self:
        width = arrays["head/bias"].size if "head/bias" in arrays else 0
        shapes = {"hidden": (n_inputs(n_features), width), "bias": (width,), "output": (width,)}
        for name, shape in shapes.items():
            array = arrays.get(f"head/{name}")
            if array is None or array.shape != shape or array.dtype != np.float32 or width > 1024:
                raise ModelError("the taught head is misshapen")
            if not (np.abs(array) < 1e6).all():
                raise ModelError("the taught head is damaged")
        return cls(**{name: arrays[f"head/{name}"] for name in shapes})
