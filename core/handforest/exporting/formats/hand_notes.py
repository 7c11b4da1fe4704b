"""What the formats that list a frame's hands have in common."""

from collections.abc import Sequence
from typing import Any

from handforest.results.hand import Hand


def hand_json(hand: Hand) -> dict[str, Any]:
    """A hand as other programs read it."""
    return {
        "id": hand.id,
        "box": [int(value) for value in hand.box],
        "centre": _rounded(hand.centre),
        "area": int(hand.area),
        "side": hand.side,
        "score": round(hand.score, 3),
        "wrist": _rounded(hand.wrist),
        "fingertips": [_rounded(tip) for tip in hand.fingertips],
        "landmarks": None if hand.landmarks is None else hand.landmarks.astype(float).round(2).tolist(),
        "position": _rounded(hand.position, 4),
        "wrist_position": _rounded(hand.wrist_position, 4),
        "fingertip_positions": [_rounded(tip, 4) for tip in hand.fingertip_positions],
    }


def _rounded(point: Sequence[float] | None, digits: int = 2) -> list[float] | None:
    return None if point is None else [round(float(value), digits) for value in point]
