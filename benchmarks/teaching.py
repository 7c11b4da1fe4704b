"""Teaching `hands` from five frames: three new places, simulated strokes and gloves, and round upon round."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from peers import print_table
from PIL import Image

from handforest import Segmenter, evaluate, teach
from handforest.data.labels import Part, is_hand, write_labels
from handforest.datasets.listing import list_samples
from handforest.errors import InputError
from handforest.support.files import data_folder
from handforest.support.progress import silent

VAL = data_folder() / "colour/val"
Labelled = tuple[np.ndarray, np.ndarray]


def five_and_rest(frames: list[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
    chosen = np.linspace(0, len(frames) - 1, 5).round().astype(int).tolist()
    return [frames[i] for i in chosen], [frame for i, frame in enumerate(frames) if i not in chosen]


def gloved(rgb: np.ndarray, labels: np.ndarray) -> Labelled:
    """Nitrile blue over all that is labelled hand, keeping its shading."""
    blue = (rgb.mean(axis=2, keepdims=True) * (0.45, 0.85, 1.6)).clip(0, 255)
    alpha = cv2.GaussianBlur(is_hand(labels).astype(np.float32), (0, 0), 0.8)[..., None]
    return (alpha * blue + (1 - alpha) * rgb).astype(np.uint8), labels


def stroked(rgb: np.ndarray, labels: np.ndarray) -> Labelled:
    """Ten strokes, 40 pixels long and 5 wide, each along the largest error left and clipped to it."""
    wrong = (Segmenter("hands")(rgb).mask != is_hand(labels)) & (labels != Part.UNKNOWN)
    strokes = np.full_like(labels, Part.UNKNOWN)
    for _ in range(10):
        count, pieces, stats, _ = cv2.connectedComponentsWithStats(wrong.view(np.uint8))
        if count == 1:
            break
        piece = pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
        places = np.argwhere(piece)[:, ::-1]
        middle = places[cv2.distanceTransform(piece.view(np.uint8), cv2.DIST_L2, 3)[piece].argmax()]
        near = places[np.hypot(*(places - middle).T) <= 20] - middle
        along = 20 * np.linalg.eigh(near.T @ near)[1][:, 1]
        ends = np.rint([middle - along, middle + along]).astype(int).tolist()
        line = cv2.line(np.zeros_like(labels), *ends, 1, 5).view(bool) & piece
        strokes[line] = np.where(is_hand(labels[line]), Part.HAND, Part.BACKGROUND)
        wrong &= ~line
    return rgb, strokes


def write_set(folder: Path, frames: list[Labelled]) -> Path:
    (folder / "images").mkdir(parents=True)
    for index, (rgb, labels) in enumerate(frames):
        Image.fromarray(rgb).save(folder / f"images/{index}.png", compress_level=0)
        write_labels(folder / f"labels/{index}.png", labels)
    return folder


def read_set(name: str) -> list[Labelled]:
    return [sample.read_colour() for sample in list_samples(VAL / name)]


def lessons() -> Iterator[tuple[str, list[Labelled], list[Labelled]]]:
    for name in ("new-bicycle", "piano", "gloves"):
        yield f"`{name}`", *five_and_rest(read_set(name))
    five, rest = five_and_rest(read_set("new-bicycle"))
    yield "`new-bicycle`, ten strokes a frame", [stroked(*frame) for frame in five], rest
    yield "`ego-utg` in blue gloves", *five_and_rest([gloved(*frame) for frame in read_set("ego-utg")])


def gains(folder: Path) -> None:
    rows, (webcam,) = [], evaluate(VAL / "webcam")
    for number, (name, five, rest) in enumerate(lessons()):
        shown, unseen = write_set(folder / f"shown{number}", five), write_set(folder / f"rest{number}", rest)
        before, cells, seconds, lost = evaluate(unseen)[0].f, [], [], []
        for seed in range(3):
            start = time.perf_counter()
            try:
                model = teach(shown, folder / "taught.hforest", overwrite=True, seed=seed)
            except InputError:
                cells.append("refused")
                continue
            finally:
                seconds.append(time.perf_counter() - start)
            after, elsewhere = evaluate([unseen, VAL / "webcam"], model)
            cells.append(f"{(after.f - before) / (100 - before):.0%}")
            lost.append(webcam.f - elsewhere.f)
        rows.append((name, np.median(seconds), ", ".join(cells), np.mean(lost) if lost else None))
    print_table(("Five frames of", "Seconds", "Error removed, with three seeds", "F lost on `webcam`"), rows)


def wear(folder: Path) -> None:
    """Each round teaches the last one's model, from labels that name no parts. None may be refused."""
    five, rest = five_and_rest(read_set("webcam"))
    plain = [(rgb, np.where(is_hand(labels), np.uint8(Part.HAND), labels)) for rgb, labels in five]
    samples, unseen = list_samples(write_set(folder / "plain", plain)), write_set(folder / "rest", rest)
    models = [Segmenter("hands").model]
    for seed in range(5):
        models.append(models[-1].method.teach(models[-1], samples, seed, silent))
    accuracies = (evaluate(unseen, model)[0].part_accuracy for model in models)
    print_table(("Rounds", *map(str, range(6))), [("Part accuracy on the rest of `webcam`", *accuracies)])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        gains(Path(scratch))
        wear(Path(scratch))


if __name__ == "__main__":
    main()
