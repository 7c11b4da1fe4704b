"""A convolutional network in ONNX, run by ONNX Runtime."""

import os
from functools import cache
from typing import Any

import numpy as np

from handforest.errors import ModelError
from handforest.threads import thread_count

_MAX_THREADS = 4  # the networks are too small to gain from more


class Runtime:
    """Threads may share it. `name` says what it is, in errors."""

    def __init__(self, onnx: bytes, name: str) -> None:
        self.onnx, self.name = onnx, name
        self._session = cache(self._open_session)

    def run(self, image: np.ndarray) -> list[np.ndarray]:
        """Each output for one (H, W, 3) uint8 picture."""
        try:
            outputs = self._session(min(thread_count(), _MAX_THREADS)).run(None, {"image": image[None]})
        except Exception as error:  # its errors share no narrower base
            raise ModelError(f"{self.name} does not load: {' '.join(str(error).split())[:200]}") from None
        if not all(output.dtype == np.float32 and output.ndim > 1 for output in outputs):
            raise ModelError(f"{self.name}'s outputs are misshapen")
        if not np.isfinite(outputs[0].sum()):
            raise ModelError(f"{self.name} is damaged: its answers are not numbers")
        return [output[0] for output in outputs]

    def __reduce__(self) -> tuple[Any, ...]:
        return Runtime, (self.onnx, self.name)

    def _open_session(self, n_threads: int) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # else it reports its use to Microsoft
        import onnxruntime  # here, as not every method needs it

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = n_threads
        options.add_session_config_entry(
            "session.force_spinning_stop", "1"
        )  # the forest needs the cores next
        return onnxruntime.InferenceSession(self.onnx, options, ["CPUExecutionProvider"])
