"""The locator's looks: at a whole frame, for hints of hands, and closer at each."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from handforest.data.boxes import Box
from handforest.features.resample import Size
from handforest.methods.hands.centres import APART, Centres, find_centres
from handforest.methods.hands.locator import MULTIPLE, Locator, input_size
from handforest.methods.hands.maps import CELL, PARTS
from handforest.methods.hands.options import Options

_AROUND = 1.33  # from a hand's centre to the edge of a closer look, in sizes
_BEYOND = 0.3  # and from its forearm
_FAINTEST = 0.12  # a closer look with no centre above this has lost its hand
_RIVAL = 0.35  # a centre above this keeps its cells from the hand that is looked at
_MOST_MOVE = 1.1  # from the hint to the hand, in sizes
_LEAST_GAIN = 1.1  # a near hand is seen this much larger than in the whole frame
_FINGER = 0.45  # of a hand's size: anything smaller that lies on it is a part of it
_LEAST_SKIN = 0.5
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_ZOOM_STEP, _PLACE_STEP = 1.18, 16  # a factor; input pixels
_SETTLED = 0.12  # a look stays where it was until it is off by this share, so a still hand is seen alike


class Hint(NamedTuple):
    """A hand as one look saw it, in the frame's pixels."""

    x: float
    y: float
    size: float
    seen: float  # that size in the look's own pixels
    peak: float  # of the centre map
    skin: float  # the probability of hand there
    side: float  # log odds of a right hand
    up: float  # radians from the x axis, of the direction from the wrist to the fingers
    limb: Box  # round the hand and its forearm

    def is_at(self, other: "Hint") -> bool:
        return math.hypot(self.x - other.x, self.y - other.y) < APART * max(self.size, other.size)


class Closer(NamedTuple):
    """A closer look at one hand."""

    box: Box  # in the frame
    size: Size  # at which that was seen
    hand: Hint
    guess: np.ndarray  # (2 h, 2 w) uint8: the probability of this hand, and of no other
    parts: np.ndarray  # (h, w, 4) uint8: and of each part
    thumbnail: np.ndarray

    def accounts_for(self, hint: Hint) -> bool:
        """Whether the hint is of this hand, or of one of its fingers."""
        if hint.is_at(self.hand):
            return True
        (height, width), box = self.guess.shape, self.box
        row, column = (hint.y - box.y) * height // box.height, (hint.x - box.x) * width // box.width
        is_inside = 0 <= row < height and 0 <= column < width
        return is_inside and hint.size < _FINGER * self.hand.size and self.guess[int(row), int(column)] > 100


def scan(
    locator: Locator, rgb: np.ndarray, box: Box, area: int, least: float, largest: float = math.inf
) -> list[Hint]:
    """The hands in a box of the frame, seen at `area` pixels. `largest` is a size in those."""
    maps = locator.look(rgb[box.slices], input_size(box.size, area)).maps
    rows = find_centres(maps, least)
    is_sure = rows[:, 3] > _RIVAL
    sure = Centres.of(maps, rows[is_sure])  # a faint hint on an arm must not take that arm from its hand
    return [
        _hint(sure, n, box)
        if is_sure[n]
        else _hint(Centres.of(maps, rows[[n, *np.flatnonzero(is_sure)]]), 0, box)
        for n, row in enumerate(rows)
        if row[2] <= largest
    ]


def look_closer(
    locator: Locator, rgb: np.ndarray, within: Box, hint: Hint, options: Options, last: Closer | None = None
) -> Closer | None:
    """At the hinted hand, brought to one size. If it proves larger, smaller or elsewhere, look again."""
    closer = _look(locator, rgb, *_framed(hint, within, options, last), hint)
    if not closer:
        return None
    hand = closer.hand
    if not last and hand.peak > _RIVAL and _is_cut_short(closer, within):
        shape = within.y + within.height, within.x + within.width
        hand = hand._replace(limb=hand.limb.union(hint.limb).grown(round(_BEYOND * hand.size), shape))
    elif (
        math.hypot(hand.x - hint.x, hand.y - hint.y) < 0.6 * hint.size and 0.68 < hand.size / hint.size < 1.4
    ):
        return closer
    return _look(locator, rgb, *_framed(hand, within, options, None), hand)


def _look(locator: Locator, rgb: np.ndarray, box: Box, size: Size, hint: Hint) -> Closer | None:
    cells = locator.look(rgb[box.slices], size)
    rows = find_centres(cells.maps, _FAINTEST)
    zoom = np.divide(size, box.size)
    moves = np.hypot(*(rows[:, :2] - (hint.x - box.x, hint.y - box.y) * zoom).T)
    moves /= np.maximum(rows[:, 2], hint.size * zoom.mean())
    if not (moves < _MOST_MOVE).any():
        return None
    own = int(np.where(moves < _MOST_MOVE, moves - 0.7 * rows[:, 3], np.inf).argmin())
    rivals = [n for n, row in enumerate(rows) if n != own and row[3] > _RIVAL]
    centres = Centres.of(cells.maps, rows[[own, *rivals]])
    hand, own = _hint(centres, 0, box), (centres.owners == 1).view(np.uint8)
    near = cv2.dilate(own, _NEIGHBOURS) * (own | (centres.owners == 0))
    share = np.minimum(cv2.resize(near * np.float32(1.5), cells.outline.shape[::-1]), 1)
    # If it is shown at all it is a hand, so any doubt of that is taken out of the outline.
    guess = cv2.convertScaleAbs(np.minimum(cells.outline / max(hand.skin, _LEAST_SKIN), 1) * share, alpha=255)
    parts = cv2.convertScaleAbs(cv2.merge(list(cells.maps[PARTS])), alpha=255)
    return Closer(box, size, hand, guess, parts, thumbnail(rgb, box, size))


def thumbnail(rgb: np.ndarray, box: Box, size: Size) -> np.ndarray:
    """The grey picture, at half of a look's size, on which flow is found."""
    return cv2.cvtColor(cv2.resize(rgb[box.slices], (size[0] // 2, size[1] // 2)), cv2.COLOR_RGB2GRAY)


def _is_cut_short(closer: Closer, within: Box) -> bool:
    """Whether the limb runs out of the look, where the frame goes on."""
    beyond = closer.hand.limb.grown(2, (within.y + within.height, within.x + within.width))
    return beyond.overlap(within) != beyond.overlap(closer.box)


def _hint(centres: Centres, n: int, box: Box) -> Hint:
    x, y, size, peak, side, right, down, skin = centres.rows[n].tolist()
    grid = centres.owners.shape
    across, along = box.width / (CELL * grid[1]), box.height / (CELL * grid[0])
    limb = Box(*cv2.boundingRect((centres.owners == n + 1).view(np.uint8))).mapped(grid, box)
    up = math.atan2(down * along, right * across)
    return Hint(
        box.x + x * across,
        box.y + y * along,
        size * math.sqrt(across * along),
        size,
        peak,
        skin,
        side,
        up,
        limb,
    )


def _framed(hint: Hint, within: Box, options: Options, last: Closer | None) -> tuple[Box, Size]:
    """The box that a closer look takes in, and the size that it is seen at."""
    spans = []
    for axis in range(2):
        start, stop = within[axis], within[axis] + within.size[axis]
        centre, limb = min(max((hint.x, hint.y)[axis], start), stop), hint.limb
        low = min(centre - _AROUND * hint.size, limb[axis] - _BEYOND * hint.size)
        high = max(centre + _AROUND * hint.size, limb[axis] + limb.size[axis] + _BEYOND * hint.size)
        spans.append((max(low, start), min(max(high, low + 1), stop)))
    (left, right), (top, bottom) = spans
    area = max((right - left) * (bottom - top), 1)
    in_frame = _LEAST_GAIN * hint.size * math.sqrt(options.frame_area / within.area)
    seen = min(max(options.hand_size, in_frame), options.near_hand_size)
    zoom = min(seen / hint.size, math.sqrt(max(options.closer_area, 96**2) * seen / options.hand_size / area))

    if last:
        old, slack = last.box, 2 * _SETTLED * hint.size
        fits = old.x - slack < left and right < old.x + old.width + slack
        fits &= old.y - slack < top and bottom < old.y + old.height + slack
        size = last.size
        if (
            fits
            and abs(math.log(zoom**2 * old.area / (size[0] * size[1]))) < 2 * _SETTLED
            and old.overlap(within) == old
        ):
            return old, size

    # Zoom and place are rounded, so that a hand which is found afresh is most often framed as before.
    zoom, placed, sides = _ZOOM_STEP ** round(math.log(zoom, _ZOOM_STEP)), [], []
    for axis, (low, high) in enumerate(spans):
        sides.append(MULTIPLE * min(max(3, math.ceil((high - low) * zoom / MULTIPLE - 0.2)), 16))
        length = max(min(round(sides[-1] / zoom), within.size[axis]), 1)
        stride = _PLACE_STEP / zoom
        offset = round(stride * round(((low + high - length) / 2 - within[axis]) / stride))
        placed.append((within[axis] + min(max(offset, 0), within.size[axis] - length), length))
    (x, width), (y, height) = placed
    return Box(x, y, width, height), (sides[0], sides[1])
