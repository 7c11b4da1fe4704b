"""The figures in docs/depth.md: accuracy, the per-pixel forest, time by size, and units and resolution.

The per-pixel forest is scored once it has been trained: see depth_per_pixel.yaml.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from peers import HERE, print_table, time_each

import handforest
from handforest import Depth, Frame, Segmenter
from handforest.data.labels import is_hand
from handforest.datasets.listing import list_samples
from handforest.evaluation.scores import f_score
from handforest.support.files import data_folder
from handforest.synthetic.scenes import depth_example
from handforest.threads import set_threads, thread_count

DATA = data_folder() / "depth"
SETS = ("h2o", "dexycb", "graz", "sr305")


@contextmanager
def one_thread() -> Iterator[None]:
    default = thread_count()
    set_threads(1)
    yield
    set_threads(default)


def read_depths(source: str | Path, frames: slice = slice(None)) -> list[Depth]:
    with handforest.open(source) as opened:
        depths = []
        for index in range(opened.length)[frames]:
            opened.seek(index)
            depths.append(opened.read().depth)
        return depths


def accuracy(segmenters: dict[str, Segmenter]) -> None:
    rows = []
    for name in SETS:
        depths = [sample.read()[0].depth for sample in list_samples(DATA / "val" / name)]
        for title, segment in segmenters.items():
            (scores,) = handforest.evaluate(DATA / "val" / name, segment)
            iou = float(np.mean([100 * frame.f / (200 - frame.f) for frame in scores.frames]))
            timings = [segment(depth).timings for depth in depths * (200 // len(depths))]
            stages = [("forest",), ("channels", "forest", "fuse")]
            times = [1000 * np.median([sum(map(t.get, stage)) for t in timings]) for stage in stages]
            rows.append(
                (name, title, scores.f, iou, scores.part_accuracy, *(f"{time:.2f}" for time in times))
            )
    print_table(("Set", "Forest", "F", "IoU", "Part accuracy", "Trees, ms", "Regions, ms"), rows)


def synthetic(segment: Segmenter) -> None:
    """Scenes from a seed that the recipe does not use. They are far harder than the real sets."""
    bands: dict[str, list[float]] = {"under 0.6 m": [], "0.6 to 1 m": [], "over 1 m": []}
    n_scenes, n_false = 600, 0
    for index in range(n_scenes):
        depth, labels = depth_example((21, index))
        truth, result = is_hand(labels, forearm=False), segment(Frame(0, 0, depth=depth))
        n_false += sum(truth[hand.mask].mean() < 0.1 for hand in result.hands)
        if truth.any():
            band = np.searchsorted((0.6, 1), np.median(depth.array[truth]) * depth.metres_per_unit)
            list(bands.values())[band].append(f_score(result.mask, truth))
    bands["all"] = [f for band in bands.values() for f in band]
    rows = [
        (name, len(f), np.mean(f), np.median(f), 100 * np.mean(np.less(f, 10))) for name, f in bands.items()
    ]
    print_table(("Synthetic hands", "Scenes", "Mean F", "Median F", "Missed (F under 10), %"), rows)
    print_table(("Synthetic scenes", "False hands"), [(n_scenes, n_false)])


def false_hands(segment: Segmenter) -> None:
    empty = {
        "workshop": read_depths(DATA / "workshop"),
        "backgrounds": read_depths(DATA / "backgrounds"),
        "sequence, with no one in it": read_depths(DATA / "sequence", slice(-2, None)),
    }
    print_table(
        ("Set", "Frames", "With a false hand"),
        [(name, len(own), sum(bool(segment(each).hands) for each in own)) for name, own in empty.items()],
    )


def resized(depth: Depth, width: int, height: int) -> Depth:
    """The same view, from a camera with other pixels."""
    rows, columns = depth.array.shape
    array = cv2.resize(depth.array, (width, height), interpolation=cv2.INTER_NEAREST)
    return Depth(array, depth.metres_per_unit, depth.fx * width / columns, depth.fy * height / rows)


def sizes(segment: Segmenter) -> None:
    demo = read_depths("demo", slice(None, None, 36))
    inputs = {
        "No hand (backgrounds)": read_depths(DATA / "backgrounds", slice(None, None, 3)),
        "One (sr305)": read_depths(DATA / "val/sr305"),
        "Two (demo)": demo,
        "Eight (four demos, twice as wide a view)": [
            Depth(np.tile(depth.array, (2, 2)), depth.metres_per_unit, depth.fx, depth.fy) for depth in demo
        ],
    }
    shapes, rows = [(320, 240), (640, 480), (1280, 720)], []
    for name, depths in inputs.items():
        frames = ([resized(depth, *shape) for depth in depths] * (200 // len(depths)) for shape in shapes)
        times = [
            np.percentile(time_each(lambda depth: segment(depth).mask, each), (50, 99)) for each in frames
        ]
        rows.append((name, *(f"{median:.1f} ({worst:.1f})" for median, worst in times)))
    print_table(("Median ms (99th percentile)", *(f"{width}x{height}" for width, height in shapes)), rows)


def invariance(segment: Segmenter) -> None:
    rows = []
    for name in SETS:
        same, halved = [], []
        for depth in read_depths(DATA / "val" / name):
            millimetres = np.rint(depth.array * (1000 * depth.metres_per_unit))
            millimetres[millimetres > 6500] = 0  # 16 bits of 0.1 mm hold no more
            stored = [
                Depth((millimetres * n).astype(np.uint16), 0.001 / n, depth.fx, depth.fy) for n in (1, 4, 10)
            ]
            mask, *others = (segment(image).mask for image in stored)
            same.append(all(np.array_equal(mask, other) for other in others))
            half = Depth(stored[0].array[::2, ::2], 0.001, depth.fx / 2, depth.fy / 2)
            halved.append(f_score(segment(half).mask, mask[::2, ::2]))
        rows.append((name, f"{sum(same)} of {len(same)}", float(np.mean(halved))))
    print_table(("Set", "Same mask in 1, 0.25 and 0.1 mm", "F of half against full resolution"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="depth")
    parser.add_argument("--per-pixel", type=Path, default=HERE / "depth_per_pixel.hforest")
    options = parser.parse_args()
    segment = Segmenter(options.model)
    segmenters = {"structured": segment}
    if options.per_pixel.exists():
        segmenters["per-pixel"] = Segmenter(options.per_pixel)
    else:
        print(f"{options.per_pixel} has not been trained, so the per-pixel forest is left out.\n")
    with one_thread():  # a stage's time is summed over threads, and would include their waits
        accuracy(segmenters)
    synthetic(segment)
    false_hands(segment)
    sizes(segment)
    invariance(segment)


if __name__ == "__main__":
    main()
