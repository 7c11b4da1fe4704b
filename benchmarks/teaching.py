"""Teaching `hands` from five frames: whole labels, simulated strokes and blue gloves."""

import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from peers import print_table
from PIL import Image

from handforest import Segmenter, evaluate, teach
from handforest.data.labels import Part, is_hand, write_labels
from handforest.datasets.listing import list_samples
from handforest.support.files import data_folder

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


def lessons() -> list[tuple[str, list[Labelled], list[Labelled]]]:
    bicycle, utg = (
        [s.read_colour() for s in list_samples(VAL / name)] for name in ("new-bicycle", "ego-utg")
    )
    five, rest = five_and_rest(bicycle)
    return [
        ("`new-bicycle`, whole labels", five, rest),
        ("`new-bicycle`, ten strokes a frame", [stroked(*frame) for frame in five], rest),
        ("`ego-utg` in blue gloves", *five_and_rest([gloved(*frame) for frame in utg])),
    ]


def main() -> None:
    rows, (webcam,) = [], evaluate(VAL / "webcam")
    for name, five, rest in lessons():
        with tempfile.TemporaryDirectory() as scratch:
            shown, unseen = write_set(Path(scratch, "shown"), five), write_set(Path(scratch, "unseen"), rest)
            start = time.perf_counter()
            model = teach(shown, Path(scratch, "taught.hforest"))
            seconds = time.perf_counter() - start
            after, webcam_after = evaluate([unseen, VAL / "webcam"], model)
            rows.append((name, seconds, evaluate(unseen)[0].f, after.f, webcam.f, webcam_after.f))
    print_table(
        ("Five frames of", "Seconds", "F before", "F after", "`webcam` before", "`webcam` after"), rows
    )


if __name__ == "__main__":
    main()
