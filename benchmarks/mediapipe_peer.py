"""Run by `peers.py` in MediaPipe's own environment: `times|stills|video FRAMES.npz` prints JSON."""

import json
import sys
import time
from functools import partial

import numpy as np
from mediapipe.python.solutions.hands import Hands

SIDES = {"Left": "right", "Right": "left"}  # it takes every picture to be mirrored


def times(frames: list[np.ndarray]) -> list[float]:
    milliseconds = []
    with Hands(static_image_mode=False, model_complexity=0, max_num_hands=2) as hands:
        hands.process(np.zeros_like(frames[0]))  # loads the models
        for frame in frames:
            start = time.perf_counter()
            hands.process(frame)
            milliseconds.append(1000 * (time.perf_counter() - start))
    return milliseconds


def landmarks(frames: list[np.ndarray], stills: bool) -> list[list]:
    found = []
    with Hands(static_image_mode=stills, model_complexity=1, max_num_hands=4) as hands:
        for frame in frames:
            height, width = frame.shape[:2]
            result = hands.process(frame)
            sides = [SIDES[each.classification[0].label] for each in result.multi_handedness or []]
            points = [
                [(point.x * width, point.y * height) for point in hand.landmark]
                for hand in result.multi_hand_landmarks or []
            ]
            found.append(list(zip(sides, points, strict=True)))
    return found


if __name__ == "__main__":
    job = {
        "times": times,
        "stills": partial(landmarks, stills=True),
        "video": partial(landmarks, stills=False),
    }[sys.argv[1]]
    print(json.dumps(job(list(np.load(sys.argv[2]).values()))))
