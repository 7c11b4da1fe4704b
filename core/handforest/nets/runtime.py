"""A convolutional network in ONNX, run by ONNX Runtime."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from handforest.errors import ModelError
from handforest.threads import thread_count

if TYPE_CHECKING:
    from handforest.nets.guard import Guard

_MAX_THREADS = 4  # the networks are too small to gain from more
_trusted = ContextVar("trusted", default=False)


@contextmanager
def trusting(trusted: bool) -> Iterator[None]:
    """Networks that came with the program need no guard, which takes nearly half a second to import."""
    token = _trusted.set(trusted)
    try:
        yield
    finally:
        _trusted.reset(token)


def import_onnx_runtime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # else it reports its use to Microsoft
    import onnxruntime  # here, as not every method needs it

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Runtime:
    """Threads may share it. `name` says what it is, in errors. `guard.py` checks an untrusted one."""

    def __init__(self, onnx: bytes, name: str) -> None:
        self.onnx, self.name = onnx, name
        self._is_trusted = _trusted.get()
        self._guard: Guard | None = None
        self._check_size = cache(self._check)
        self._session = cache(self._open_session)

    def run(self, image: np.ndarray) -> list[np.ndarray]:
        """Each output for one (H, W, 3) uint8 picture."""
        try:
            if not self._is_trusted:
                self._check_size(*image.shape[:2])
            outputs = self._session(min(thread_count(), _MAX_THREADS)).run(None, {"image": image[None]})
        except ModelError:
            raise
        except Exception as error:  # the errors of ONNX and its runtime share no narrower base
            raise ModelError(f"{self.name} does not load: {' '.join(str(error).split())[:200]}") from None
        if not all(output.dtype == np.float32 and output.ndim > 1 for output in outputs):
            raise ModelError(f"{self.name}'s outputs are misshapen")
        if not all(np.isfinite(output).all() for output in outputs):
            raise ModelError(f"{self.name} is damaged: its answers are not numbers")
        return [output[0] for output in outputs]

    def __reduce__(self) -> tuple[Any, ...]:
        return Runtime, (self.onnx, self.name)

    def _check(self, height: int, width: int) -> None:
        from handforest.nets.guard import Guard, Refused

        try:
            self._guard = self._guard or Guard(self.onnx)
            self._guard.check_cost(height, width)
        except Refused as refusal:
            raise ModelError(f"{self.name} {refusal}") from None

    def _open_session(self, n_threads: int) -> Any:
        onnxruntime = import_onnx_runtime()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = n_threads
        options.enable_cpu_mem_arena = False  # it grows with each new size of input, and never shrinks
        options.add_session_config_entry("session.force_spinning_stop", "1")  # the forest needs the cores
        options.add_session_config_entry("session.load_model_format", "ONNX")  # the one that was checked
        return onnxruntime.InferenceSession(self.onnx, options, ["CPUExecutionProvider"])
