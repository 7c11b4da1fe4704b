"""The model card's tables of stills: `hands`, its networks alone, `paper` and MediaPipe."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from frames import HAND_SETS, MASK_SETS, Answer, hand_counts, held_out_views, mean_score, read_set
from peers import mediapipe_hands, print_table

from handforest import Frame, Part, Segmentation, Segmenter
from handforest.data.labels import LabelledHand
from handforest.evaluation.hand_scores import gap_fill
from handforest.evaluation.scores import boundary_f_score, confusion, part_accuracy
from handforest.results.tile import Layer, Tile
from handforest.support.later import Later

HANDS, PAPER = Segmenter("hands"), Segmenter("paper")
PALM = [0, 1, 2, 5, 9, 13, 17]  # MediaPipe's landmarks
DIGITS = [(Part.FINGER, range(first, first + 4)) for first in (5, 9, 13, 17)] + [(Part.THUMB, range(2, 5))]


def networks_alone(rgb: np.ndarray) -> Segmentation:
    """All that the forest is given by the networks, upsampled bilinearly."""
    layers = []
    for region in HANDS.model.method.regions(Frame(0, 0.0, rgb), HANDS.settings):
        parts = 1 + np.argmax([cv2.resize(plane, region.size) for plane in region.parts], axis=0).astype(
            np.uint8
        )
        layers.append(Layer.of(Tile(region.box, region.guess[0], Later.of(parts), region.sighting)))
    return Segmentation(rgb.shape[:2], layers, HANDS.settings, {})


def skeletons(rgb: np.ndarray, hands: list[tuple[str, np.ndarray]]) -> Answer:
    """MediaPipe gives no mask, so its landmarks are drawn as a filled palm and thick digits."""
    answer = Answer(np.zeros(rgb.shape[:2], np.uint8), [])
    for side, landmarks in hands:
        labels, points = np.zeros_like(answer.parts), landmarks.round().astype(np.int32)
        width = max(
            1, round(0.25 * max(np.hypot(*(points[0] - points[9])), np.hypot(*(points[5] - points[17]))))
        )
        hull = cv2.convexHull(points[PALM])
        cv2.polylines(cv2.fillPoly(labels, [hull], int(Part.PALM)), [hull], True, int(Part.PALM), width)
        for part, joints in DIGITS:
            cv2.polylines(labels, [points[joints]], False, int(part), width)
        np.copyto(answer.parts, labels, where=labels > 0)
        answer.hands.append(LabelledHand(labels > 0, side, landmarks))
    return answer


def each(label: Callable[[np.ndarray], Segmentation], images: list[np.ndarray]) -> list[Answer]:
    return [Answer.of(label(image)) for image in images]


LABELLERS = {
    "`hands`": partial(each, HANDS),
    "Networks alone": partial(each, networks_alone),
    "`paper`": partial(each, PAPER),
    "MediaPipe": lambda images: list(map(skeletons, images, mediapipe_hands(images))),
}


def main() -> None:
    rows, outlines, extra, of_hands = [], [], [], {}
    for name in dict.fromkeys(MASK_SETS + HAND_SETS):
        truths = read_set(name)
        answers = [label([truth.rgb for truth in truths]) for label in LABELLERS.values()]
        rows.append((f"F, `{name}`", *(mean_score(own, truths) for own in answers)))
        boundaries = [mean_score(own, truths, boundary_f_score) for own in answers]
        if name in MASK_SETS:
            outlines.append(boundaries)
        if name in HAND_SETS:
            of_hands[name] = [hand_counts(own, truths) for own in (answers[0], answers[-1])]
        pairs = [list(zip(own, truths, strict=True)) for own in answers]
        if name == "webcam":
            counts = (sum(confusion(a.parts, b.labels) for a, b in own) for own in pairs)
            extra.append(("Part accuracy, `webcam`", *map(part_accuracy, counts)))
        if name == "open-hands":
            fills = ([gap_fill(a.parts > 0, b.hands, b.labels) for a, b in own] for own in pairs)
            extra += [
                ("Boundary F, `open-hands`", *boundaries),
                ("Gap fill, `open-hands`, %", *map(np.mean, fills)),
            ]
    rows += [("Boundary F, mean of the first seven", *np.mean(outlines, axis=0)), *extra]
    empty = {f"`{name}`": [truth.rgb for truth in read_set(name)] for name in ("things", "faces")}
    for name, images in (empty | {"rooms": held_out_views()}).items():
        answers = [label(images) for label in LABELLERS.values()]
        found = (np.mean([bool(answer.hands) for answer in own]) for own in answers)
        areas = (np.mean([(answer.parts > 0).mean() for answer in own]) for own in answers)
        rows.append(
            (
                f"{name}: frames with a hand, false area",
                *(f"{a:.1%}, {b:.2%}" for a, b in zip(found, areas, strict=True)),
            )
        )
    print_table(("", *LABELLERS), rows)

    def beside(measure: str) -> list[str]:
        pairs = ([getattr(counts, measure) for counts in pair] for pair in of_hands.values())
        return ["" if None in pair else "{:.1f} ({:.1f})".format(*pair) for pair in pairs]

    measures = {"Hand F": "f", "Side accuracy": "side_accuracy", "Wrong side": "side_error"}
    print_table(
        ("`hands` (MediaPipe)", *(f"`{name}`" for name in of_hands)),
        [(title, *beside(name)) for title, name in measures.items()],
    )


if __name__ == "__main__":
    main()
