"""The model card's table: `hands`, `paper`, the locator alone and MediaPipe on the validation sets."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from locator import HAND_HEIGHTS, SETS, held_out_views, read_set, rescaled
from peers import mediapipe_landmarks, print_table

from handforest import Part, Segmenter
from handforest.data.labels import is_hand
from handforest.evaluation.scores import boundary_f_score, confusion, f_score, part_accuracy
from handforest.pipeline.predict import Tile
from handforest.results.segmentation import Segmentation

HANDS, PAPER = Segmenter("hands"), Segmenter("paper")
PALM = [0, 1, 2, 5, 9, 13, 17]  # MediaPipe's landmarks
DIGITS = [(Part.FINGER, range(first, first + 4)) for first in (5, 9, 13, 17)] + [(Part.THUMB, range(2, 5))]


def locator_alone(rgb: np.ndarray) -> np.ndarray:
    """All that the forest is given by the locator, closer looks included, upsampled bilinearly."""
    tiles = []
    for region in HANDS.model.method.regions(rgb, HANDS.settings):
        hand, *parts = (cv2.resize(plane, region.box.size) for plane in region.maps)
        tiles.append(Tile(region.box, hand, (1 + np.argmax(parts, axis=0)).astype(np.uint8).copy))
    return Segmentation(rgb.shape[:2], tiles, HANDS.settings, {}).parts


def skeleton(rgb: np.ndarray, hands: np.ndarray) -> np.ndarray:
    """MediaPipe gives no mask, so its landmarks are drawn as a filled palm and thick digits."""
    labels = np.zeros(rgb.shape[:2], np.uint8)
    for points in hands.round().astype(np.int32):
        width = max(
            1, round(0.25 * max(np.hypot(*(points[0] - points[9])), np.hypot(*(points[5] - points[17]))))
        )
        hull = cv2.convexHull(points[PALM])
        cv2.polylines(cv2.fillPoly(labels, [hull], int(Part.PALM)), [hull], True, int(Part.PALM), width)
        for part, joints in DIGITS:
            cv2.polylines(labels, [points[joints]], False, int(part), width)
    return labels


def each(label: Callable[[np.ndarray], np.ndarray], images: list[np.ndarray]) -> list[np.ndarray]:
    return [label(image) for image in images]


LABELLERS = {
    "`hands`": partial(each, lambda rgb: HANDS(rgb).parts),
    "Locator alone": partial(each, locator_alone),
    "`paper`": partial(each, lambda rgb: PAPER(rgb).parts),
    "MediaPipe": lambda images: list(map(skeleton, images, mediapipe_landmarks(images))),
}


def main() -> None:
    rows, outlines, extra = [], [], []
    for name in SETS:
        images, truths = zip(*[frame for frame in read_set(name) if is_hand(frame[1]).any()], strict=True)
        pairs = [list(zip(label(images), truths, strict=True)) for label in LABELLERS.values()]
        f, boundary = (
            [np.mean([score(a > 0, is_hand(b), b != Part.UNKNOWN) for a, b in own]) for own in pairs]
            for score in (f_score, boundary_f_score)
        )
        rows.append((f"F, `{name}`", *f))
        outlines.append(boundary)
        if name == "webcam":
            extra.append(
                (
                    "Part accuracy, `webcam`",
                    *(part_accuracy(sum(confusion(*p) for p in own)) for own in pairs),
                )
            )
    rows += [("Boundary F, mean of those sets", *np.mean(outlines, axis=0)), *extra]
    for name, images in (("`faces`", [rgb for rgb, _ in read_set("faces")]), ("rooms", held_out_views())):
        shares = [np.mean([(parts > 0).mean() for parts in label(images)]) for label in LABELLERS.values()]
        rows.append((f"False area, {name}", *(f"{share:.2%}" for share in shares)))
    print_table(("", *LABELLERS), rows)

    people = [frame for frame in read_set("webcam") if (frame[1] == Part.PALM).any()]
    found = [
        np.mean(
            [
                HANDS(rgb).mask[mask].mean() > 0.5
                for rgb, mask in (rescaled(*frame, ratio) for frame in people)
            ]
        )
        for ratio in HAND_HEIGHTS
    ]
    print_table(
        ("Hand's height", *(f"1/{r}" for r in HAND_HEIGHTS)), [("Found", *(f"{s:.0%}" for s in found))]
    )


if __name__ == "__main__":
    main()
