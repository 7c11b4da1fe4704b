"""Carry a painted correction to the frames round it, for as long as the picture under it can be followed.

Each piece of it moves, turns and grows with that picture. It is compared with the painted frame itself,
so it cannot drift, and it touches only the pixels that still look as they did.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from handforest.data.boxes import Box
from handforest.data.frames import Frame
from handforest.data.labels import Part, is_hand
from handforest.errors import SourceError
from handforest.features.resample import resize, resize_labels, scale_size
from handforest.labelling.marks import parts_in, sides_in
from handforest.sources import Source
from handforest.support.progress import Progress
from handforest.views import Style, picture

FARTHEST = 900  # frames each way
_SIDE = 480  # of the pictures in which pieces are followed
_MOST_PIECES = 12
_LEAST_PIECE = 12  # pixels of those
_ALIKE = 26  # levels by which a pixel's red, green or blue may differ
_LEAST_ALIKE = 0.6  # of a piece, and of it with what is round it
_BLOCK = 48  # frames that are decoded at once on the way back
_UNKNOWN = int(Part.UNKNOWN)


@dataclass(frozen=True, eq=False)
class Piece:
    """One connected part of a correction. Its arrays span a box round it, in the painted frame."""

    marks: np.ndarray
    rgb: np.ndarray
    first: int  # the frame of the first of...
    moves: np.ndarray  # ...these (n, 2, 3) maps from that box to each frame

    @property
    def span(self) -> tuple[int, int]:
        return self.first, self.first + len(self.moves) - 1

    def paint(self, frame: Frame, marks: np.ndarray) -> None:
        box, (moved, rgb) = _moved(self.moves[frame.index - self.first], frame.shape, self.marks, self.rgb)
        if box:
            alike = _alike(rgb, picture(frame, Style())[box.slices])
            np.copyto(marks[box.slices], moved, where=alike & (moved != _UNKNOWN))


def carry(
    source: Source, frame: Frame, marks: np.ndarray, predicted: np.ndarray, progress: Progress
) -> list[Piece]:
    """The pieces in which `marks` differ from the `predicted` parts of the frame."""
    parts, rgb = parts_in(marks), picture(frame, Style())
    is_same = (parts == predicted) | ((parts == int(Part.HAND)) & is_hand(predicted))
    differs = (parts != _UNKNOWN) & (~is_same | (sides_in(marks) > 0))
    size = scale_size(frame.shape[::-1], min(1, _SIDE / max(frame.shape)))
    near = cv2.dilate(resize_labels(differs.view(np.uint8), size), np.ones((5, 5), np.uint8))
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(near)
    largest = (1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:_MOST_PIECES]).tolist()
    zoom = np.divide(size, frame.shape[::-1])
    shrinking = np.array([[zoom[0], 0, zoom[0] / 2 - 0.5], [0, zoom[1], zoom[1] / 2 - 0.5], [0, 0, 1]])
    wholes = [
        differs & (resize_labels((numbers == n).view(np.uint8), frame.shape[::-1]) > 0) for n in largest
    ]
    wholes = [each for each in wholes if np.count_nonzero(each) * zoom.prod() >= _LEAST_PIECE]

    ways = []
    for pictures in (_before(source, frame.index, size), _after(source, frame.index, size)):
        followers = [
            _Follower(resize(rgb, size), resize_labels(each.view(np.uint8), size)) for each in wholes
        ]
        for done, small in zip(range(FARTHEST * bool(wholes)), pictures, strict=False):
            progress("Following a correction", done, FARTHEST)
            if not sum(follower.follow(small) for follower in followers):
                break
        ways.append([follower.moves for follower in followers])

    pieces = []
    for whole, back, on in zip(wholes, *ways, strict=True):
        box = Box(*cv2.boundingRect(whole.view(np.uint8))).grown(3, frame.shape)
        corner = np.array([[1, 0, box.x], [0, 1, box.y], [0, 0, 1]])
        moves = (np.linalg.inv(shrinking) @ np.array(back[:0:-1] + on) @ shrinking @ corner)[:, :2]
        own = np.where(whole[box.slices], marks[box.slices], np.uint8(_UNKNOWN))
        pieces.append(Piece(own, rgb[box.slices].copy(), frame.index - len(back) + 1, moves))
    return pieces


class _Follower:
    def __init__(self, rgb: np.ndarray, mask: np.ndarray) -> None:
        self.moves = [np.eye(3)]
        self._box = box = Box(*cv2.boundingRect(mask)).grown(8, mask.shape)
        self._rgb, self._last, self._is_lost = rgb[box.slices], cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), False
        around = cv2.dilate(mask[box.slices], np.ones((9, 9), np.uint8))
        self._zones = np.where(around, mask[box.slices], np.uint8(_UNKNOWN))  # 1 on the piece, and 0 round it
        points = np.argwhere(mask)[:, ::-1]
        self._points = points[np.linspace(0, max(len(points) - 1, 0), min(len(points), 60)).astype(int)]
        self._is_lost = len(points) < 3

    def follow(self, rgb: np.ndarray) -> bool:
        """Whether it is still followed in this picture, which comes next."""
        self._is_lost = self._is_lost or not self._step(rgb)
        return not self._is_lost

    def _step(self, rgb: np.ndarray) -> bool:
        last, grey = self.moves[-1], cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        before = (self._points @ last[:2, :2].T + last[:2, 2]).astype(np.float32)
        after, status, _ = cv2.calcOpticalFlowPyrLK(self._last, grey, before, before.copy())
        candidates, found = [last], status.ravel() > 0  # a plain surface gives no flow, and may be still
        if found.sum() >= 3:
            step = cv2.estimateAffinePartial2D(before[found], after[found], ransacReprojThreshold=1.5)[0]
            if step is not None and 0.8 < np.linalg.det(step[:, :2]) < 1.25:
                candidates.append(np.vstack([step, (0, 0, 1)]) @ last)
        fits = [self._fit(move, rgb) for move in candidates]
        best = int(np.argmin([error for error, _ in fits]))
        if fits[best][1] < _LEAST_ALIKE:
            return False
        self.moves.append(candidates[best])
        self._last = grey
        return True

    def _fit(self, move: np.ndarray, rgb: np.ndarray) -> tuple[float, float]:
        """The mean difference, and the share that is alike."""
        placed = (move @ [[1, 0, self._box.x], [0, 1, self._box.y], [0, 0, 1]])[:2]
        box, (zones, moved) = _moved(placed, rgb.shape, self._zones, self._rgb)
        if not box or np.count_nonzero(zones == 1) < 0.3 * np.count_nonzero(self._zones == 1):
            return np.inf, 0.0
        alike, seen = _alike(moved, rgb[box.slices]), zones != _UNKNOWN
        error = sum(cv2.mean(cv2.absdiff(moved, rgb[box.slices]), seen.view(np.uint8)))
        return error, min(alike[zones == 1].mean(), alike[seen].mean())


def _moved(
    move: np.ndarray, shape: tuple[int, ...], marks: np.ndarray, rgb: np.ndarray
) -> tuple[Box | None, tuple[np.ndarray, np.ndarray]]:
    """The box of a frame that `move` takes the two arrays to, and both there."""
    corners = np.array([(x, y, 1) for x in (0, marks.shape[1]) for y in (0, marks.shape[0])]) @ move.T
    box = Box(*cv2.boundingRect(corners.astype(np.float32))).overlap(Box(0, 0, shape[1], shape[0]))
    if not box:
        return None, (marks, rgb)
    move = move - [[0, 0, box.x], [0, 0, box.y]]
    marks = cv2.warpAffine(marks, move, box.size, flags=cv2.INTER_NEAREST, borderValue=_UNKNOWN)
    return box, (marks, cv2.warpAffine(rgb, move, box.size, borderMode=cv2.BORDER_REPLICATE))


def _alike(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return reduce(cv2.max, cv2.split(cv2.blur(cv2.absdiff(one, other), (3, 3)))) <= _ALIKE


def _read(source: Source, indices: range, size: tuple[int, int]) -> Iterator[np.ndarray | None]:
    for index in indices:
        try:
            yield resize(picture(source.frame_at(index), Style()), size)
        except SourceError:
            yield None


def _after(source: Source, index: int, size: tuple[int, int]) -> Iterator[np.ndarray]:
    for small in _read(source, range(index + 1, source.length or 0), size):
        if small is None:
            return
        yield small


def _before(source: Source, index: int, size: tuple[int, int]) -> Iterator[np.ndarray]:
    for stop in range(index, 0, -_BLOCK):
        for small in reversed(list(_read(source, range(max(stop - _BLOCK, 0), stop), size))):
            if small is None:
                return
            yield small
