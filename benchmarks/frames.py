"""The labelled frames that the accuracy benchmarks share, and their scores."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from handforest import Segmentation
from handforest.data.images import list_images, read_image
from handforest.data.labels import LabelledHand, Part, is_hand
from handforest.datasets.listing import list_samples
from handforest.evaluation.hand_scores import HandCounts, count_hands
from handforest.evaluation.scores import f_score
from handforest.methods.hands.training.pictures.scenery import panorama_view
from handforest.support.files import data_folder

MASK_SETS = ("ego-utg", "ego-yale", "ego-egohands", "new-bicycle", "new-cmu", "webcam", "webcam-darker")
HAND_SETS = ("ego-egohands", "piano", "webcam", "open-hands", "gloves")


class Truth(NamedTuple):
    rgb: np.ndarray
    labels: np.ndarray
    hands: tuple[LabelledHand, ...] | None

    def changed(self, change: Callable[[np.ndarray], np.ndarray]) -> "Truth":
        """With the picture and every label turned or padded alike. Landmarks are left out."""
        hands = self.hands and tuple(LabelledHand(change(hand.mask), hand.side) for hand in self.hands)
        return Truth(change(self.rgb), change(self.labels), hands)


class Answer(NamedTuple):
    parts: np.ndarray
    hands: list[LabelledHand]

    @classmethod
    def of(cls, result: Segmentation) -> "Answer":
        return cls(
            result.parts, [LabelledHand(hand.mask, hand.side, hand.landmarks) for hand in result.hands]
        )


def read_set(name: str) -> list[Truth]:
    samples = list_samples(data_folder() / "colour" / "val" / name)
    frames = [sample.read_colour() for sample in samples]
    return [Truth(*frame, sample.read_hands(frame[1])) for sample, frame in zip(samples, frames, strict=True)]


def mean_score(
    answers: Sequence[Answer], truths: Sequence[Truth], score: Callable[..., float] = f_score
) -> float:
    """Over the frames that have a hand."""
    pairs = [(answer.parts > 0, truth.labels) for answer, truth in zip(answers, truths, strict=True)]
    return np.mean(
        [
            score(mask, is_hand(labels), labels != Part.UNKNOWN)
            for mask, labels in pairs
            if is_hand(labels).any()
        ]
    )


def hand_counts(answers: Sequence[Answer], truths: Sequence[Truth]) -> HandCounts:
    pairs = [pair for pair in zip(answers, truths, strict=True) if pair[1].hands is not None]
    return HandCounts.total(
        [count_hands(answer.hands, answer.parts, truth.hands, truth.labels) for answer, truth in pairs]
    )


def held_out_views(side: int = 400, count: int = 10) -> list[np.ndarray]:
    """Squares of the eight rooms that training leaves out."""
    rng, paths = np.random.default_rng(0), sorted(list_images(data_folder() / "colour" / "panoramas"))
    return [panorama_view(image, side, rng) for image in map(read_image, paths[::4]) for _ in range(count)]


def rescaled(truth: Truth, ratio: int, size: tuple[int, int] = (1280, 720)) -> tuple[np.ndarray, np.ndarray]:
    """A frame centred on the largest hand, whose box is 1/`ratio` of its height; and that hand's mask.

    Around the picture lie its own mirror images.
    """
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(np.isin(truth.labels, (1, 2, 3)).astype(np.uint8))
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    x, y, width, height, _ = stats[largest]
    scale = size[1] / ratio / max(width, height)
    warp = np.column_stack(
        [scale * np.eye(2), np.array(size) / 2 - scale * np.array([x + width / 2, y + height / 2])]
    )
    mask = cv2.warpAffine((pieces == largest).astype(np.uint8), warp, size) > 0
    return cv2.warpAffine(truth.rgb, warp, size, borderMode=cv2.BORDER_REFLECT), mask
