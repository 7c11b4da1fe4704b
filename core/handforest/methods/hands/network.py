"""The locator: a small network that says where hands are, run by ONNX Runtime."""

import os
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from handforest.errors import ModelError
from handforest.features.resample import Size, resize, scale_size
from handforest.threads import thread_count

CELL = 8  # input pixels to one of the network's cells
_MULTIPLE = 32  # of the input's sides
_MAX_ASPECT = 8
_MAX_THREADS = 4  # the network is too small to gain from more


class Cells(NamedTuple):
    """What the network gives for an image, on a grid that spans it."""

    maps: np.ndarray  # (5, h, w) float32: the chance of hand, then of each part given hand
    features: np.ndarray  # (C, h, w) float32: its last feature maps
    rgb: np.ndarray  # (8 h, 8 w, 3) uint8: what it saw


class Network:
    def __init__(self, onnx: bytes) -> None:
        self.onnx = onnx
        self._session = cache(self._open_session)
        try:
            maps, features, _ = self.run(np.zeros((1, 1, 3), np.uint8), (2 * _MULTIPLE, _MULTIPLE))
        except Exception as error:  # its errors share no narrower base
            raise ModelError(f"the locator does not load: {' '.join(str(error).split())[:200]}") from None
        grid = _MULTIPLE // CELL, 2 * _MULTIPLE // CELL
        if maps.shape != (5, *grid) or features.shape[1:] != grid or maps.dtype != np.float32:
            raise ModelError("the locator's outputs are misshapen")
        self.n_features = len(features)

    def run(self, rgb: np.ndarray, size: Size) -> Cells:
        """Look at `rgb` resized to `size`, whose sides are multiples of 32."""
        seen = resize(rgb, size)
        maps, features = self._session(min(thread_count(), _MAX_THREADS)).run(
            ["maps", "features"], {"image": seen[None]}
        )
        return Cells(maps[0], features[0], seen)

    def _open_session(self, n_threads: int) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # else it reports its use to Microsoft
        import onnxruntime  # here, as only one method needs it

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = n_threads
        options.add_session_config_entry(
            "session.force_spinning_stop", "1"
        )  # the forest needs the cores next
        return onnxruntime.InferenceSession(self.onnx, options, ["CPUExecutionProvider"])


def input_size(size: Size, area: float) -> Size:
    """A size that the network takes, of about this shape and `area`."""
    aspect = min(max(size[0] / size[1], 1 / _MAX_ASPECT), _MAX_ASPECT)
    return scale_size((round(aspect * 1000), 1000), (area / aspect) ** 0.5 / 1000, _MULTIPLE)
