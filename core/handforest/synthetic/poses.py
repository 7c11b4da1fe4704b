"""Joint angles of a hand: named gestures and random ones."""

from typing import NamedTuple

import numpy as np


class Pose(NamedTuple):
    """All zero is a flat hand with its fingers and thumb spread."""

    curls: np.ndarray  # (5, 3): thumb to little finger, base to tip. The thumb's first crosses the palm
    closes: np.ndarray  # (5,): 0 for a spread digit, 1 for one that lies beside its neighbour

    def towards(self, other: "Pose", share: float) -> "Pose":
        return Pose(*(a + share * (b - a) for a, b in zip(self, other, strict=True)))


_FIST = np.array([[52, 42, 40], *[[78, 95, 55]] * 4], float)
_STRAIGHT = np.array([[4, 0, -4], *[[4, 6, 4]] * 4], float)


def gesture(folded: str, close: float = 0.3) -> Pose:
    """A pose from five digits, thumb first, each from 0 for straight to 9 for folded: "90999" points."""
    shares = np.array([int(digit) for digit in folded]) / 9
    return Pose(_STRAIGHT + shares[:, None] * (_FIST - _STRAIGHT), close + shares * (0.9 - close))


def grasp(rng: np.random.Generator) -> Pose:
    """Fingers curved round something, with the thumb opposite them."""
    curls = rng.uniform((0, 10, 5), (55, 55, 35)) + rng.normal(0, 5, (5, 3))
    curls[0] = rng.uniform((25, -8, -5), (78, 22, 32))
    curls[1:, 0] *= rng.choice((0.3, 1))  # round something wide, the fingers bend at their middles
    return Pose(curls, rng.uniform((-0.2, *[0.2] * 4), 1) * 0.4 + 0.6 * rng.uniform(0.2, 1))


def random_pose(rng: np.random.Generator) -> Pose:
    kind = rng.choice(["open", "relaxed", "sign", "any", "grasp"], p=[0.36, 0.2, 0.22, 0.12, 0.1])
    if kind == "grasp":
        return grasp(rng)
    folds = {
        "open": rng.integers(0, 2, 5) * rng.integers(0, 2),
        "relaxed": np.clip(rng.integers(1, 6) + rng.integers(-1, 2, 5), 0, 9),
        "sign": rng.integers(0, 2, 5) * 8 + rng.integers(0, 2, 5),
        "any": rng.integers(0, 10, 5),
    }[kind]
    pose = gesture("".join(map(str, folds)), rng.uniform(-0.1, 1))
    pose.closes[0] = rng.uniform(-0.4, 1)
    return Pose(pose.curls + rng.normal(0, 6, (5, 3)), pose.closes + rng.normal(0, 0.12, 5))
