"""The reader: a larger network that looks at one hand, upright, for its side and its landmarks."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from handforest.data.boxes import Box
from handforest.data.labels import N_LANDMARKS
from handforest.errors import ModelError
from handforest.methods.hands.looks import Hint
from handforest.nets.runtime import Runtime

SIDE = 224  # of its input
SPAN = 2.7  # of that square, in sizes of the hand
N_OUTPUTS = 2 + 2 * N_LANDMARKS  # the log odds of a hand and of a right one, then each landmark's x and y


class Reading(NamedTuple):
    presence: float  # log odds
    side: float
    landmarks: np.ndarray  # (21, 2) float32, in the frame


class Portrait(NamedTuple):
    """What the reader needs of a frame to read one hand, then or later."""

    rgb: np.ndarray  # a copy of the pixels round it
    box: Box
    hand: Hint

    @classmethod
    def of(cls, rgb: np.ndarray, within: Box, hand: Hint) -> "Portrait":
        x = min(max(int(hand.x), within.x), within.x + within.width - 1)
        y = min(max(int(hand.y), within.y), within.y + within.height - 1)
        box = Box(x, y, 1, 1).grown(round(0.62 * SPAN * hand.size), rgb.shape).overlap(within) or within
        return cls(rgb[box.slices].copy(), box, hand)

    def mirrored(self) -> "Portrait":
        x, up = 2 * self.box.x + self.box.width - self.hand.x, math.pi - self.hand.up
        return Portrait(cv2.flip(self.rgb, 1), self.box, self.hand._replace(x=x, up=up))


def upright(x: float, y: float, size: float, up: float) -> np.ndarray:
    """The map that brings a hand to the middle of the reader's square, with its fingers at the top."""
    matrix = cv2.getRotationMatrix2D((x, y), math.degrees(up) + 90, SIDE / (SPAN * size))
    matrix[:, 2] += SIDE / 2 - np.array([x, y])
    return matrix


class Reader:
    def __init__(self, onnx: bytes) -> None:
        self.network = Runtime(onnx, "the reader")
        if [each.shape for each in self.network.run(np.zeros((SIDE, SIDE, 3), np.uint8))] != [
            (N_OUTPUTS, 1, 1)
        ]:
            raise ModelError("the reader's outputs are misshapen")

    def read(self, portrait: Portrait) -> Reading:
        rgb, box, hand = portrait
        matrix = upright(hand.x - box.x, hand.y - box.y, hand.size, hand.up)
        square = cv2.warpAffine(rgb, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
        answers, back = self.network.run(square)[0].ravel(), cv2.invertAffineTransform(matrix)
        landmarks = (answers[2:].reshape(-1, 2) @ back[:, :2].T + back[:, 2] + box[:2]).astype(np.float32)
        landmarks.flags.writeable = False
        return Reading(float(answers[0]), float(answers[1]), landmarks)
