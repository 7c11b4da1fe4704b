"""A hand's landmarks through a stream: read every few frames, and between those carried by flow if it can."""

from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from handforest.methods.hands.flow import flow_between
from handforest.methods.hands.reader import SPAN, Portrait, Reader, Reading
from handforest.support.later import Later

_BEAT = 3  # frames for which one reading may serve
_SIDE = 96  # of the square on which flow is found
_MOST_ERROR = 10  # grey levels by which the picture round any landmark may differ
_MOST_BEND = 0.035  # of the hand's size, that any landmark may move against the others


class Points(NamedTuple):
    """Nothing is read until someone asks."""

    now: Later[Reading]
    portrait: Portrait  # of the last frame that is read in any case
    read: Later[Reading]
    age: int = 0

    @classmethod
    def of(cls, portrait: Portrait, read: Later[Reading]) -> "Points":
        return cls(read, portrait, read)

    def next(self, reader: Reader, portrait: Portrait) -> "Points":
        if self.age + 1 == _BEAT:
            return self.of(portrait, Later(partial(reader.read, portrait)))
        old, read = self.portrait, self.read
        now = Later(lambda: _carried(read(), old, portrait) or reader.read(portrait))
        return self._replace(now=now, age=self.age + 1)


def _carried(reading: Reading, old: Portrait, new: Portrait) -> Reading | None:
    """`None` if a finger has moved, since flow would lose a quick one."""
    zoom = _SIDE / (SPAN * old.hand.size)
    (before, first), (after, second) = _square(old, zoom), _square(new, zoom)
    flow, errors = flow_between(before, after)
    points = (reading.landmarks - first) * zoom
    columns, rows = np.rint(points).astype(int).clip(0, _SIDE - 1).T
    moves = flow[rows, columns] / zoom
    is_bent = np.abs(moves - moves.mean(axis=0)).max() > _MOST_BEND * old.hand.size
    if is_bent or cv2.blur(errors, (7, 7))[rows, columns].max() > _MOST_ERROR:
        return None
    landmarks = (reading.landmarks + moves + second - first).astype(np.float32)
    landmarks.flags.writeable = False
    return reading._replace(landmarks=landmarks)


def _square(portrait: Portrait, zoom: float) -> tuple[np.ndarray, np.ndarray]:
    """The grey picture round a hand, and where its corner is in the frame."""
    corner = np.array([portrait.hand.x, portrait.hand.y]) - _SIDE / 2 / zoom
    matrix = zoom * np.column_stack([np.eye(2), portrait.box[:2] - corner])
    square = cv2.warpAffine(portrait.rgb, matrix, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE)
    return cv2.cvtColor(square, cv2.COLOR_RGB2GRAY), corner
