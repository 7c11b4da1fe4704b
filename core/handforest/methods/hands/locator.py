"""The locator: a small network that says where hands are, with any correction that it was taught."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from handforest.errors import ModelError
from handforest.features.resample import Size, resize, scale_size
from handforest.methods.hands.maps import CELL, CENTRE, FINE_CELL, HAND, N_MAPS, N_PLAIN_MAPS
from handforest.nets.perceptron import Perceptron, logit, sigmoid
from handforest.nets.runtime import Runtime

MULTIPLE = 32  # of the input's sides
_MAX_ASPECT = 8
_SURE = 7.0  # its logits are clipped here, so that a correction can overturn them


class Cells(NamedTuple):
    """What the locator gives for an image, on a grid that spans it."""

    rgb: np.ndarray  # (8 h, 8 w, 3) uint8: what it saw
    maps: np.ndarray  # (n, h, w) float32, as in `maps.py`
    features: np.ndarray  # (C, h, w) float32: its last feature maps
    outline: np.ndarray  # (2 h, 2 w) float32: the probability of hand. From a plain locator, (h, w)

    def rows(self) -> np.ndarray:
        """(h, w, D) float32, for teaching: each cell's logits, colour and features; and local means."""
        logits = logit(self.maps[taught_maps(len(self.maps))], _SURE).transpose(1, 2, 0)
        colours = cv2.resize(self.rgb, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)
        own = np.dstack([logits, cv2.cvtColor(colours, cv2.COLOR_RGB2Lab), self.features.transpose(1, 2, 0)])
        return np.dstack([own, cv2.blur(own, (3, 3)).reshape(own.shape)])


def taught_maps(n_maps: int) -> list[int]:
    """Those that teaching corrects."""
    return [HAND] if n_maps == N_PLAIN_MAPS else [HAND, CENTRE]


@dataclass(frozen=True, eq=False)
class Locator:
    network: Runtime
    n_maps: int
    n_features: int
    head: Perceptron | None = None  # from `Cells.rows` to what is added to their logits
    memory: np.ndarray | None = None  # float16 rows, each with its answers, that teaching must not forget

    @property
    def is_plain(self) -> bool:
        """Whether it is of format 1, and knows no hand from another."""
        return self.n_maps == N_PLAIN_MAPS

    @property
    def n_taught(self) -> int:
        return len(taught_maps(self.n_maps))

    def look(self, rgb: np.ndarray, size: Size) -> Cells:
        """At `rgb` resized to `size`, whose sides are multiples of 32."""
        cells = self.look_untaught(rgb, size)
        if not self.head:
            return cells
        rows = cells.rows()
        corrections = self.head(rows.reshape(-1, rows.shape[2])).reshape(*rows.shape[:2], -1)
        cells.maps[taught_maps(self.n_maps)] = sigmoid(rows[..., : self.n_taught] + corrections).transpose(
            2, 0, 1
        )
        if self.is_plain:
            return cells
        added = cv2.resize(np.ascontiguousarray(corrections[..., 0]), cells.outline.shape[::-1])
        return cells._replace(outline=sigmoid(logit(cells.outline, _SURE) + added))

    def look_untaught(self, rgb: np.ndarray, size: Size) -> Cells:
        seen = resize(rgb, size)
        maps, features, *outline = self.network.run(seen)
        return Cells(seen, maps, features, outline[0][0] if outline else maps[HAND])

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {"locator.onnx": np.frombuffer(self.network.onnx, np.uint8)}
        if self.memory is not None:
            arrays["memory"] = self.memory
        return arrays | (
            {f"head/{name}": array for name, array in self.head._asdict().items()} if self.head else {}
        )

    @classmethod
    def from_onnx(cls, onnx: bytes) -> Self:
        network = Runtime(onnx, "the locator")
        shapes = [output.shape for output in network.run(np.zeros((MULTIPLE, 2 * MULTIPLE, 3), np.uint8))]
        grid, fine = ((MULTIPLE // cell, 2 * MULTIPLE // cell) for cell in (CELL, FINE_CELL))
        features = (*shapes[1][:1], *grid) if len(shapes) > 1 else None
        if shapes not in ([(N_PLAIN_MAPS, *grid), features], [(N_MAPS, *grid), features, (1, *fine)]):
            raise ModelError("the locator's outputs are misshapen")
        return cls(network, shapes[0][0], shapes[1][0])

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        if "locator.onnx" not in arrays:
            raise ModelError("the locator is missing")
        bare, memory, head = cls.from_onnx(arrays["locator.onnx"].tobytes()), arrays.get("memory"), None
        n_inputs = 2 * (bare.n_taught + 3 + bare.n_features)
        if memory is not None and memory.shape[1:] != (n_inputs + bare.n_taught,):
            raise ModelError("the memory of training cells is misshapen")
        if "head/hidden" in arrays:
            stored = {name: arrays.get(f"head/{name}", np.empty(0)) for name in Perceptron._fields}
            if stored["output"].ndim == 1:  # format 1 has one output, and no linear term
                zeros = np.zeros((n_inputs, 1), np.float32)
                stored |= {"output": stored["output"][:, None], "linear": zeros, "offset": zeros[0]}
            head = Perceptron(**stored).checked(n_inputs, bare.n_taught, "the taught head")
        return cls(bare.network, bare.n_maps, bare.n_features, head, memory)


def input_size(size: Size, area: float) -> Size:
    """A size that the network takes, of about this shape and `area`."""
    aspect = min(max(size[0] / size[1], 1 / _MAX_ASPECT), _MAX_ASPECT)
    return scale_size((round(aspect * 1000), 1000), (area / aspect) ** 0.5 / 1000, MULTIPLE)
