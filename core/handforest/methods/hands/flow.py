"""Carry a closer look to the next frames by optical flow, at a tenth of the cost of looking again."""

import threading

import cv2
import numpy as np

from handforest.methods.hands.looks import Closer, thumbnail
from handforest.methods.hands.maps import CELL, FINE_CELL

_MOST_ERROR = 9.0  # mean grey levels by which a carried hand may differ from the frame
_MOST_MOVE = 0.3  # in sizes; a hand that moved farther may be leaving its look
_RELATIVE = cv2.WARP_RELATIVE_MAP

_local = threading.local()


def carry(closer: Closer, rgb: np.ndarray) -> Closer | None:
    """The look's maps, moved onto this frame. `None` if the hand cannot be followed."""
    now, grid = thumbnail(rgb, closer.box, closer.size), closer.guess.shape[::-1]
    flow, error = flow_between(now, closer.thumbnail)
    on_hand = cv2.compare(cv2.resize(closer.guess, now.shape[::-1]), 127, cv2.CMP_GT)  # type: ignore[call-overload]
    left, up = cv2.mean(flow, on_hand)[:2]
    right, down = -left * closer.box.width / now.shape[1], -up * closer.box.height / now.shape[0]
    if (
        cv2.mean(error, on_hand)[0] > _MOST_ERROR
        or max(abs(right), abs(down)) > _MOST_MOVE * closer.hand.size
    ):
        return None

    fine = cv2.resize(flow, grid) * (grid[0] / now.shape[1])
    coarse = cv2.resize(fine, closer.parts.shape[1::-1]) * (FINE_CELL / CELL)
    guess, parts = (  # a linear one would blur them
        cv2.remap(maps, field, None, cv2.INTER_CUBIC | _RELATIVE, None, cv2.BORDER_REPLICATE)
        for maps, field in ((closer.guess, fine), (closer.parts, coarse))
    )
    hand = closer.hand
    hand = hand._replace(x=hand.x + right, y=hand.y + down, limb=hand.limb.moved(round(right), round(down)))
    return closer._replace(hand=hand, guess=guess, parts=parts)


def flow_between(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel of one grey picture: the way to it in the other, and how much it differs there."""
    flow = _flow().calc(one, other, None)  # type: ignore[call-overload]
    moved = cv2.remap(other, flow, None, cv2.INTER_LINEAR | _RELATIVE, None, cv2.BORDER_REPLICATE)
    return flow, cv2.absdiff(one, moved)


def _flow() -> cv2.DISOpticalFlow:
    """The object keeps buffers, so each thread has its own."""
    if not hasattr(_local, "flow"):
        _local.flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        _local.flow.setGradientDescentIterations(6)
        _local.flow.setPatchStride(5)
    _local.flow.setFinestScale(1)  # it lowers this itself on a small picture, and keeps that
    return _local.flow
