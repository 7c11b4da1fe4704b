"""The labels of one frame while they are being edited."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from handforest.data.labels import PARTS, Part, Side, is_hand
from handforest.errors import InputError
from handforest.labelling.marks import mark_of, parts_in

Point = tuple[float, float]  # x and y in pixels; the top-left pixel covers 0 to 1
Area = tuple[slice, slice]  # rows and columns


class _Change(NamedTuple):
    area: Area
    pixels: np.ndarray  # what to put there to reverse the change


class Sheet:
    """Labels laid over a prediction. What is neither painted nor accepted stays unknown.

    Edits show at once in `labels`; `commit` turns all since the last commit into one step of undo.
    """

    def __init__(self, prediction: np.ndarray, labels: np.ndarray | None = None) -> None:
        if labels is not None and labels.shape != prediction.shape:
            raise InputError(f"labels of shape {labels.shape} do not fit a frame of shape {prediction.shape}")
        self.prediction = prediction  # (H, W) uint8 parts
        self.labels = np.full_like(prediction, Part.UNKNOWN) if labels is None else labels.copy()  # marks
        self.side: Side | None = None  # of the hand that is painted
        self._committed = self.labels.copy()
        self._undo: list[_Change] = []
        self._redo: list[_Change] = []

    @property
    def known(self) -> np.ndarray:
        return self.labels != int(Part.UNKNOWN)

    def corrected(self, area: Area = np.s_[:, :]) -> np.ndarray:
        """The prediction with the labels on top."""
        labels = parts_in(self.labels[area])
        return np.where(labels == int(Part.UNKNOWN), self.prediction[area], labels)

    def stroke(self, start: Point, end: Point, width: float, part: Part, clip: bool = False) -> Area:
        """Paint a line with round ends, and return the area around it. `Part.UNKNOWN` erases."""
        area, (first, last) = self._around([start, end], width / 2 + 2)
        shape = np.zeros_like(self.labels[area])
        if shape.size:
            cv2.line(shape, first, last, 1, max(1, round(width)))
            self._fill(area, shape, part, clip)
        return area

    def polygon(self, corners: Sequence[Point], part: Part, clip: bool = False) -> Area:
        """Fill a polygon, and return the area around it."""
        area, points = self._around(corners, 1)
        shape = np.zeros_like(self.labels[area])
        if shape.size:
            cv2.fillPoly(shape, [points], 1)
            self._fill(area, shape, part, clip)
        return area

    def accept(self, proposal: np.ndarray) -> None:
        """Give every pixel that is still unknown its label in `proposal`."""
        np.copyto(self.labels, proposal, where=~self.known)

    def commit(self) -> bool:
        """End one step of undo. Return whether it changed anything."""
        x, y, width, height = cv2.boundingRect((self.labels != self._committed).view(np.uint8))
        if width:
            area = np.s_[y : y + height, x : x + width]
            self._undo.append(self._apply(_Change(area, self.labels[area])))
            self._redo.clear()
        return width > 0

    def undo(self) -> None:
        self.commit()
        if self._undo:
            self._redo.append(self._apply(self._undo.pop()))

    def redo(self) -> None:
        self.commit()
        if self._redo:
            self._undo.append(self._apply(self._redo.pop()))

    def _apply(self, change: _Change) -> _Change:
        reverse = _Change(change.area, self._committed[change.area].copy())
        self.labels[change.area] = self._committed[change.area] = change.pixels
        return reverse

    def _around(self, points: Sequence[Point], margin: float) -> tuple[Area, np.ndarray]:
        """The part of the frame within `margin` of the points' box, and the points relative to it."""
        pixels = np.floor(points).astype(np.int32)
        size = self.labels.shape[::-1]
        low = np.clip(pixels.min(0) - int(margin), 0, size)
        high = np.clip(pixels.max(0) + int(margin) + 1, 0, size)
        return np.s_[low[1] : high[1], low[0] : high[0]], (pixels - low).astype(np.int32)

    def _fill(self, area: Area, shape: np.ndarray, part: Part, clip: bool) -> None:
        inside = shape > 0
        if clip and part in PARTS:  # Section 5.3: a rough stroke AND the hand mask gives a precise part
            inside &= is_hand(self.corrected(area))
        self.labels[area][inside] = mark_of(part, self.side)
