"""One hand of a frame."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from handforest.data.boxes import Box
from handforest.data.frames import Position
from handforest.data.labels import FINGERTIPS, WRIST, Side
from handforest.support.later import Later

Point = tuple[float, float]  # x and y, in pixels
GIVEN = 1e6  # the lean of a hand whose side the user gave


class Sighting(NamedTuple):
    """What a method that tells hands apart knows of one, beyond its pixels."""

    score: float  # 0 to 1
    palm: Point  # its centre, up to the wrist
    size: float  # the root of that area, in pixels
    lean: float  # the evidence for a right hand, as pictured: 1 or more is sure of it, and -1 of a left one
    landmarks: Later[np.ndarray | None]  # (21, 2) float32


class Silhouette(NamedTuple):
    pixels: np.ndarray  # bool, within the hand's box
    shape: tuple[int, int]  # of the frame


class Survey(Protocol):
    """What depth says of a hand."""

    @property
    def palm(self) -> Position | None: ...

    def at(self, x: float, y: float) -> Position | None: ...


@dataclass(frozen=True)
class Hand:
    """A hand with its forearm. From a model that cannot tell hands apart, one connected piece of the mask."""

    box: Box
    centre: Point  # of mass
    area: int  # pixels
    id: int | None = None  # in a stream, the same from frame to frame
    side: Side | None = None  # the person's own; None when the model is unsure or cannot tell
    score: float = 1.0
    sighting: Sighting | None = field(default=None, compare=False, repr=False)
    silhouette: Silhouette | None = field(default=None, compare=False, repr=False)
    survey: Survey | None = field(default=None, compare=False, repr=False)

    @property
    def pixels(self) -> np.ndarray:
        """The part of `mask` that is within `box`."""
        assert self.silhouette, "only the hands of a result have pixels"
        return self.silhouette.pixels

    @property
    def mask(self) -> np.ndarray:
        """(H, W) bool, made anew at each use."""
        assert self.silhouette, "only the hands of a result have pixels"
        mask = np.zeros(self.silhouette.shape, bool)
        mask[self.box.slices] = self.pixels
        return mask

    @property
    def place(self) -> tuple[Point, float]:
        """Its palm and size if they are known, since a forearm comes and goes."""
        return (self.sighting.palm, self.sighting.size) if self.sighting else (self.centre, self.area**0.5)

    @property
    def landmarks(self) -> np.ndarray | None:
        """(21, 2) float32 pixels in MediaPipe's order, made on first use, hidden ones included."""
        return self.sighting.landmarks() if self.sighting else None

    @property
    def wrist(self) -> Point | None:
        return self._point(WRIST)

    @property
    def fingertips(self) -> tuple[Point | None, ...]:
        """Thumb, index, middle, ring and little."""
        return tuple(map(self._point, FINGERTIPS))

    @property
    def position(self) -> Position | None:
        """The palm's, in metres. `None` without depth."""
        return self.survey.palm if self.survey else None

    @property
    def wrist_position(self) -> Position | None:
        return self._position(self.wrist)

    @property
    def fingertip_positions(self) -> tuple[Position | None, ...]:
        return tuple(map(self._position, self.fingertips))

    def _position(self, point: Point | None) -> Position | None:
        return self.survey.at(*point) if self.survey and point else None

    def _point(self, index: int) -> Point | None:
        """`None` for one that is outside the frame, and so only a guess."""
        if (landmarks := self.landmarks) is None or not self.silhouette:
            return None
        (x, y), (height, width) = landmarks[index].tolist(), self.silhouette.shape
        return (x, y) if -0.5 <= x < width - 0.5 and -0.5 <= y < height - 0.5 else None


def side_of(lean: float) -> Side | None:
    return "right" if lean >= 1 else "left" if lean <= -1 else None
