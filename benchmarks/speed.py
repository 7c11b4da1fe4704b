"""Every feature's time through Python and the command line, beside MediaPipe. `window.py` has the window."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from peers import clip_paths, mediapipe_times, print_table, read_clip, spread, time_each

import handforest
from handforest import Frame, Segmenter
from handforest.exporting import FORMATS
from handforest.views import VIEWS, Style, render

CLIPS = clip_paths("technique2-*")  # they gave no training frames
PLAIN = (720, 405)


def footage(size: tuple[int, int] = PLAIN, count: int = 60) -> list[np.ndarray]:
    return [frame for path in CLIPS for frame in read_clip(path, size, count)]


def timed(label: Callable, frames: Sequence) -> str:
    """Each result's mask and parts are read at full size."""

    def read(frame: object) -> tuple[np.ndarray, np.ndarray]:
        result = label(frame)
        return result.mask, result.parts

    time_each(read, frames[:3])
    return spread(time_each(read, frames))


def inputs() -> Iterator[tuple[str, list[np.ndarray]]]:
    for size, count in (((426, 240), 60), (PLAIN, 60), ((1920, 1080), 30), ((3840, 2160), 12)):
        yield "{}x{}".format(*size), footage(size, count)
    plain = footage()
    yield "Portrait, 405x720", [np.ascontiguousarray(np.rot90(frame)) for frame in plain]
    yield "No hands", [cv2.resize(frame[:120, :213], PLAIN) for frame in plain]
    clips = np.reshape(plain, (len(CLIPS), -1, *plain[0].shape))[:4]
    yield (
        "Four scenes at once",
        [cv2.resize(np.hstack([np.vstack(f[:2]), np.vstack(f[2:])]), PLAIN) for f in clips.swapaxes(0, 1)],
    )


def segmenting() -> None:
    hands, paper = Segmenter("hands"), Segmenter("paper")
    rows = [
        (
            name,
            timed(hands.follow().push, frames),
            timed(hands, frames),
            timed(paper, frames),
            spread(mediapipe_times(frames)),
        )
        for name, frames in inputs()
    ]
    plain = footage()
    for name, settings in (
        ("Stride 1", {"stride": 1}),
        ("Three scales", {"scales": (0.7, 1, 1.4)}),
        ("k 8", {"k": 8}),
    ):
        hands, paper = Segmenter("hands", **settings), Segmenter("paper", **settings)
        rows.append(
            (name, timed(hands.follow().push, plain), timed(hands, plain), timed(paper, plain[::5]), None)
        )
    print_table(("Input", "`hands` stream", "`hands` single", "`paper` single", "MediaPipe lite"), rows)


def drawing_and_seeking() -> None:
    frames = [Frame(0, 0, rgb) for rgb in footage((1280, 720), 20)]
    pairs = list(zip(frames, Segmenter().stream(rgb.rgb for rgb in frames), strict=True))
    time_each(lambda pair: (pair[1].parts, pair[1].probability_levels), pairs)  # made on first use
    rows = [
        (
            f"Draw the view `{view}` at 720p",
            spread(time_each(lambda p, v=view: render(*p, Style(view=v)), pairs)),
        )
        for view in VIEWS
    ]
    with handforest.open(CLIPS[0]) as source:
        places = np.random.default_rng(0).integers(source.length, size=50).tolist()
        rows.append(
            (
                "Seek and read, 360p H.264",
                spread(time_each(lambda i: (source.seek(i), source.read()), places)),
            )
        )
    print_table(("Step", "ms"), rows)


def exporting(folder: Path) -> None:
    def rate(name: str) -> float:
        (ms,) = time_each(lambda out: handforest.export(CLIPS[:2], out, [name]), [folder / name])
        return round(300_000 / ms)

    handforest.export(CLIPS[2], folder / "warm", ["overlay"], end=0.2)
    print_table(("Format", *(f"`{name}`" for name in FORMATS)), [("Frames a second", *map(rate, FORMATS))])


def commands(folder: Path) -> None:
    def run(line: str) -> None:
        words = [str(CLIPS[0]) if word == "CLIP" else word for word in line.split()]
        subprocess.run(
            [sys.executable, "-m", "handforest_app", *words], cwd=folder, check=True, capture_output=True
        )

    lines = [
        "--help",
        "models",
        "export CLIP --out clip",
        "demo --dataset toy --frames 25",
        "eval toy/colour/val",
        "teach toy/colour/val --out taught.hforest",
        "teach toy/depth/val --out deep.hforest",
        "train toy/my-colour.yaml",
    ]
    print_table(
        ("Command", "Seconds"),
        [(f"`handforest {line}`", f"{time_each(run, [line])[0] / 1000:.2f}") for line in lines],
    )


if __name__ == "__main__":
    segmenting()
    drawing_and_seeking()
    with tempfile.TemporaryDirectory() as scratch:
        exporting(Path(scratch))
        commands(Path(scratch))
