"""The model `rgbd` beside its two parts: on real frames, with one picture spoilt, and against the clock."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np
from peers import mediapipe_times, print_table, time_each
from stream import read_all

import handforest
from handforest import Frame, Segmenter
from handforest.data.labels import Part, is_hand
from handforest.datasets.listing import list_samples
from handforest.evaluation.scores import f_score
from handforest.support.files import data_folder

SETS = [data_folder() / "depth/val" / name for name in ("h2o", "dexycb")]
RGBD = Segmenter("rgbd")


def dimmed(frame: Frame, gain: float) -> Frame:
    noise = np.random.default_rng(0).normal(2, 3, frame.rgb.shape) * (gain > 0)
    return replace(frame, rgb=(frame.rgb * gain + noise).clip(0, 255).astype(np.uint8))


def mean_f(segment: Segmenter, change: Callable[[Frame], Frame] = lambda frame: frame) -> list[float]:
    sets = ([sample.read() for sample in list_samples(folder)] for folder in SETS)
    return [
        np.mean(
            [
                f_score(segment(change(frame)).mask, is_hand(labels, forearm=False), labels != Part.UNKNOWN)
                for frame, labels in frames
            ]
        )
        for frames in sets
    ]


def accuracy() -> None:
    def holes(frame: Frame) -> Frame:
        return replace(frame, depth=replace(frame.depth, array=np.zeros_like(frame.depth.array)))

    scores = handforest.evaluate(SETS, RGBD)
    rows = [
        ("F", *(each.f for each in scores)),
        ("Part accuracy", *(each.part_accuracy for each in scores)),
        ("Hand F", *(each.hand_f for each in scores)),
        ("Side accuracy", *(each.side_accuracy for each in scores)),
        ("F at an eighth of the light, with noise", *mean_f(RGBD, lambda frame: dimmed(frame, 1 / 8))),
        ("F with the colour black", *mean_f(RGBD, lambda frame: dimmed(frame, 0))),
        ("F with the depth all holes", *mean_f(RGBD, holes)),
        ("F of `hands`, to the wrist", *mean_f(Segmenter("hands", forearm=False))),
    ]
    print_table(("`rgbd`", *(f"`{folder.name}`" for folder in SETS)), rows)


def live_times(model: str, frames: list[Frame]) -> np.ndarray:
    stream = Segmenter(model).follow()
    return time_each(lambda frame: read_all(stream.push(frame)), frames)


def speed() -> None:
    """There is no real footage with both pictures, so this is on the demo, drawn beforehand."""
    with handforest.open("demo") as demo:
        frames = list(islice(demo, 300))
    times = {}
    for name in ("rgbd", "hands", "depth"):
        live_times(name, frames[:20])
        times[f"`{name}`"] = live_times(name, frames)
    times["MediaPipe Hands lite"] = peer = mediapipe_times([frame.rgb for frame in frames])
    print_table(
        ("Live on the demo, 640x480", "Mean ms", "99th percentile", "Times as fast"),
        [(name, ms.mean(), np.percentile(ms, 99), peer.mean() / ms.mean()) for name, ms in times.items()],
    )


if __name__ == "__main__":
    accuracy()
    speed()
