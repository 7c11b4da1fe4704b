"""The things in the bank that a closer look is taken at: each hand, and whatever a locator takes for one."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from handforest.data.boxes import Box
from handforest.data.labels import MIDDLE_KNUCKLE, WRIST
from handforest.methods.hands.locator import Locator
from handforest.methods.hands.looks import scan
from handforest.methods.hands.options import Judgement, Zoom
from handforest.methods.hands.training.pictures.bank import Bank
from handforest.methods.hands.training.pictures.picture import Mark
from handforest.support.batches import map_batches
from handforest.support.progress import Progress

_FAINTEST = 0.2  # of the centres that count as mistakes
_BACKS = 1.7  # how much more often the back of a hand is drawn: most sets show palms
_INDEX_KNUCKLE, _LITTLE_KNUCKLE = 5, 17


class Subject(NamedTuple):
    picture: int  # in the bank
    hand: int | None  # in the picture; None for a decoy
    x: float
    y: float
    size: float
    up: float  # as in `Hint`, or NaN
    weight: float


class Subjects:
    """Some of them, to draw from by weight."""

    def __init__(self, subjects: list[Subject]) -> None:
        self._subjects, self._totals = subjects, np.cumsum([subject.weight for subject in subjects])

    def __bool__(self) -> bool:
        return bool(self._subjects)

    def draw(self, rng: Generator) -> Subject:
        return self._subjects[np.searchsorted(self._totals, rng.random() * self._totals[-1], "right")]


def find_subjects(bank: Bank, locator: Locator, progress: Progress) -> tuple[Subjects, Subjects]:
    """The labelled hands, and the decoys: the centres that `locator` finds on background."""
    zoom, distant = Zoom(), Judgement().distant_size

    def subjects_in(number: int) -> list[Subject]:
        picture, weight, hints = bank.pictures[number], bank.weights[number], []
        if not (picture.is_cutout or locator.is_plain):
            whole = Box(0, 0, *picture.parts.shape[::-1])
            hints = scan(locator, picture.rgb, whole, zoom.frame_area, _FAINTEST)
            hints += scan(locator, picture.rgb, whole, zoom.search_area, _FAINTEST, distant)
        subjects = []
        for index, hand in enumerate(picture.hands):
            (x, y), (right, down) = hand.centre, hand.landmarks[MIDDLE_KNUCKLE] - hand.landmarks[WRIST]
            seen = (hint.up for hint in hints if math.dist(hint[:2], (x, y)) < hand.size)
            up = math.atan2(down, right) if math.isfinite(right) else next(seen, math.nan)
            own = weight / len(picture.hands) ** 0.5 * (_BACKS if _shows_back(hand) else 1)
            subjects.append(Subject(number, index, x, y, hand.size, up, own))
        for hint in hints:
            near = Box(int(hint.x), int(hint.y), 1, 1).grown(round(0.7 * hint.size), picture.parts.shape)
            if min(near.size) > 0 and (picture.parts[near.slices] > 0).mean() < 0.05:
                subjects.append(
                    Subject(number, None, hint.x, hint.y, hint.size, hint.up, weight * hint.peak**3)
                )
        return subjects

    found = map_batches(
        subjects_in, range(len(bank.pictures)), "Looking for the locator's mistakes", progress
    )
    subjects = [subject for some in found for subject in some]
    hands, decoys = ([each for each in subjects if (each.hand is None) == kind] for kind in (False, True))
    return Subjects(hands), Subjects(decoys)


def _shows_back(hand: Mark) -> bool:
    (a, b), (c, d) = hand.landmarks[[_INDEX_KNUCKLE, _LITTLE_KNUCKLE]] - hand.landmarks[WRIST]
    return bool((a * d - b * c) * hand.side > 0.15 * hand.size**2)
