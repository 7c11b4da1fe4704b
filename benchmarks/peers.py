"""What the benchmarks share: the test clips, a timer, and MediaPipe Hands as the peer.

MediaPipe needs NumPy 1, so it runs in its own environment: the Python that `MEDIAPIPE_PYTHON` names,
else one that is made in `.venv-mediapipe` on first use.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import handforest
from handforest.support.files import data_folder

HERE = Path(__file__).parent


def clip_paths(pattern: str = "*") -> list[Path]:
    return sorted((data_folder() / "video").glob(f"{pattern}.mp4"))


def read_clip(path: Path, size: tuple[int, int] = (720, 405), count: int = 150) -> list[np.ndarray]:
    with handforest.open(path) as source:
        return [cv2.resize(frame.rgb, size) for frame, _ in zip(source, range(count), strict=False)]


def time_each(function: Callable[[Any], object], items: Iterable[Any]) -> np.ndarray:
    """The milliseconds that `function` takes for each item."""
    times = []
    for item in items:
        start = time.perf_counter()
        function(item)
        times.append(1000 * (time.perf_counter() - start))
    return np.array(times)


def spread(times: np.ndarray) -> str:
    return f"{np.median(times):.1f} / {np.percentile(times, 99):.1f}"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for row in rows:
        cells = ("" if v is None else f"{v:.1f}" if isinstance(v, float) else str(v) for v in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()


def mediapipe_times(frames: Sequence[np.ndarray]) -> np.ndarray:
    """The milliseconds that MediaPipe Hands lite takes for each RGB frame, in video mode."""
    return np.array(_mediapipe("times", frames))


def mediapipe_hands(frames: Sequence[np.ndarray], job: str = "stills") -> list[list[tuple[str, np.ndarray]]]:
    """Each frame's hands, as a side and (21, 2) landmarks, from the full model. `job` may be "video"."""
    return [[(side, np.array(points)) for side, points in hands] for hands in _mediapipe(job, frames)]


def _mediapipe(job: str, frames: Sequence[np.ndarray]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "frames"), *frames)
        command = [_mediapipe_python(), str(HERE / "mediapipe_peer.py"), job, str(Path(folder, "frames.npz"))]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def _mediapipe_python() -> str:
    if named := os.environ.get("MEDIAPIPE_PYTHON"):
        return named
    folder = HERE.parent / ".venv-mediapipe"
    python = str(folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", str(folder)], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "mediapipe==0.10.21"], check=True)
        (folder / "ready").touch()
    return python
