"""The model `paper` beside a patch-size-1 forest and scikit-learn, each with all cores.

`python benchmarks/paper.py [FOLDER]` takes about four minutes, most of it to train the two rivals,
which FOLDER keeps for the next run. `--training` prints only the first table, and `--prediction` the other.
"""

import argparse
import pickle
import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from peers import clip_paths, print_table, read_clip, spread, time_each
from sklearn.ensemble import RandomForestClassifier

from handforest import Segmenter, evaluate
from handforest.data.labels import Part, is_hand
from handforest.datasets.listing import list_samples
from handforest.evaluation.scores import f_score
from handforest.features.resample import pad, resize, resize_labels, scale_size
from handforest.forest.grow import grow_tree
from handforest.forest.patches import draw_centres
from handforest.methods.paper.training import PaperRecipe
from handforest.support.files import data_folder
from handforest.training.train import train_recipe

SETS = [data_folder() / "colour/val" / name for name in ("ego-utg", "ego-yale")]
SHIPPED = Segmenter("paper")
RECIPE = PaperRecipe.check(SHIPPED.model.recipe)


def with_forest(**changes: object) -> PaperRecipe:
    return RECIPE.model_copy(update={"forest": RECIPE.forest.model_copy(update=changes)})


def colour_patches(rgb: np.ndarray) -> np.ndarray:
    """(h, w, 3, 9, 9) CIELUV patches at the working size."""
    size = scale_size((rgb.shape[1], rgb.shape[0]), RECIPE.long_side / max(rgb.shape))
    luv = cv2.cvtColor(pad(resize(rgb, size), 4), cv2.COLOR_RGB2Luv).astype(np.float32)
    return sliding_window_view(luv, (9, 9), axis=(0, 1))


def sklearn_samples(count: int) -> tuple[np.ndarray, np.ndarray]:
    samples = [sample for name in RECIPE.sets for sample in list_samples(data_folder() / name)]
    rng, features, classes = np.random.default_rng(0), [], []
    for sample in samples:
        rgb, labels = sample.read_colour()
        patches = colour_patches(rgb)
        labels = resize_labels(labels, patches.shape[1::-1])
        ys, xs = draw_centres(labels, -(-count // len(samples)), 0.5, 8, rng).T
        features.append(patches[ys, xs].reshape(len(ys), -1))
        classes.append(is_hand(labels[ys, xs]))
    return np.concatenate(features), np.concatenate(classes)


def sklearn_forest(trees: int, **options: object) -> RandomForestClassifier:
    return RandomForestClassifier(
        trees, max_depth=RECIPE.forest.max_depth, n_jobs=-1, random_state=0, **options
    )


def sklearn_probability(forest: RandomForestClassifier, rgb: np.ndarray) -> np.ndarray:
    patches = colour_patches(rgb)
    chance = forest.predict_proba(patches.reshape(-1, 243))[:, 1].reshape(patches.shape[:2])
    return cv2.resize(chance.astype(np.float32), rgb.shape[1::-1])


def best_f(probability: Callable[[np.ndarray], np.ndarray], folder: Path) -> float:
    """A rival gets the best threshold for each set."""
    scores = []
    for rgb, labels in (sample.read_colour() for sample in list_samples(folder)):
        if (truth := is_hand(labels)).any():
            chance = probability(rgb)
            scores.append(
                [f_score(chance > cut, truth, labels != Part.UNKNOWN) for cut in np.arange(3, 9) / 10]
            )
    return float(np.mean(scores, axis=0).max())


def seconds(function: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def compare_training(folder: Path) -> None:
    """From patches in memory, and from the image files.

    scikit-learn's trees are independent and alike, so its time for all of them is scaled from that for two.
    """
    out, n_trees = folder / "timed.hforest", RECIPE.forest.trees
    train_recipe(with_forest(trees=1).model_copy(update={"frames": 1}), data_folder(), out)  # compiles
    growing = []

    def timed_grow(*args: Any) -> Any:
        tree, taken = seconds(lambda: grow_tree(*args))
        growing.append(taken)
        return tree

    with mock.patch("handforest.training.trees.grow_tree", timed_grow):
        _, two = seconds(lambda: train_recipe(with_forest(trees=2), data_folder(), out))
    _, whole = seconds(lambda: train_recipe(RECIPE, data_folder(), out))
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    samples, reading = seconds(lambda: sklearn_samples(RECIPE.forest.patches))
    rival = sklearn_forest(2, max_features=RECIPE.forest.candidates, min_samples_leaf=RECIPE.forest.min_leaf)
    _, fitting = seconds(lambda: rival.fit(*samples))
    rows = [
        ("Growing 2 trees", max(growing), fitting),
        ("From files to 2 trees", two, reading + fitting),
        (f"From files to all {n_trees}", whole, reading + fitting * n_trees / 2),
    ]
    print_table(
        ("Training", "handforest, s", "scikit-learn, s", "Times as fast"),
        [(*row, row[2] / row[1]) for row in rows],
    )
    print(f"Our peak memory is {gigabytes:.1f} GB.\n")


def train_rivals(folder: Path) -> None:
    if not (folder / "pixel.hforest").exists():
        train_recipe(with_forest(patch_size=1), data_folder(), folder / "pixel.hforest")
    if not (folder / "sklearn").exists():
        fitted = sklearn_forest(RECIPE.forest.trees).fit(*sklearn_samples(RECIPE.forest.patches))
        (folder / "sklearn").write_bytes(pickle.dumps(fitted))


def compare_prediction(folder: Path) -> None:
    per_pixel, forest = Segmenter(folder / "pixel.hforest"), pickle.loads((folder / "sklearn").read_bytes())
    frames = [frame for path in clip_paths() for frame in read_clip(path, count=4)]
    theirs = partial(sklearn_probability, forest)
    rows = [
        ("`paper`", [scores.f for scores in evaluate(SETS, SHIPPED)], lambda rgb: SHIPPED(rgb).mask),
        ("Patch size 1", [s.f for s in evaluate(SETS, per_pixel)], lambda rgb: per_pixel(rgb).mask),
        (
            "Patch size 1, best thresholds",
            [best_f(lambda rgb: per_pixel(rgb).probability, name) for name in SETS],
            lambda rgb: per_pixel(rgb).mask,
        ),
        (
            "scikit-learn, best thresholds",
            [best_f(theirs, name) for name in SETS],
            lambda rgb: theirs(rgb) > 0.5,
        ),
    ]
    runs = [[time_each(function, frames) for _, _, function in rows] for _ in range(3)]
    ratios = [", ".join(f"{run[n].mean() / run[0].mean():.0f}" for run in runs) for n in range(len(rows))]
    print_table(
        ("Forest", "F `ego-utg`", "F `ego-yale`", "ms at 720x405", "Mean, times as long, in three runs"),
        [
            (name, *scores, spread(np.concatenate([run[n] for run in runs])), ratios[n])
            for n, (name, scores, _) in enumerate(rows)
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--training", action="store_true")
    parser.add_argument("--prediction", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(options.folder or scratch)
        if not options.prediction:
            compare_training(kept)
        if not options.training:
            train_rivals(kept)
            compare_prediction(kept)


if __name__ == "__main__":
    main()
