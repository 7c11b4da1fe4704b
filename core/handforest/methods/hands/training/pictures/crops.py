"""Random square crops of the bank's pictures, with other hands and things mixed in."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from handforest.data.labels import MIDDLE_KNUCKLE, WRIST, Part
from handforest.methods.hands.training.networks.recipe import Mixing
from handforest.methods.hands.training.pictures import dressing
from handforest.methods.hands.training.pictures.bank import Bank
from handforest.methods.hands.training.pictures.camera import photograph
from handforest.methods.hands.training.pictures.chance import any_colour, log_uniform, shaded
from handforest.methods.hands.training.pictures.picture import OUTSIDE, Mark, Picture, blend, soft
from handforest.methods.hands.training.pictures.subjects import Subjects

_ANY_ANGLE = 0.3  # the share turned by any angle; the rest lean a little
_FRAME_AREA = 320 * 192  # pixels of a whole frame, as the locator sees it


class Framing(NamedTuple):
    """What one kind of crop shows."""

    side: int
    sizes: tuple[float, float]  # of the hand that it is aimed at, as in `Mark`
    whole: float  # the share that are instead at about the scale of a whole frame
    distant: float  # and at which it is about the least of those sizes
    off_centre: float  # how far that hand may be from the middle, in sides
    on_hand: float  # the share aimed at a hand, where there is one
    on_decoy: float  # the share aimed at something that the locator took for a hand
    motion: float  # the longest streak, in pixels
    coarse: float  # the most that a picture may seem enlarged


WIDE = Framing(
    192,
    (7, 150),
    whole=0.45,
    distant=0.12,
    off_centre=0.38,
    on_hand=0.9,
    on_decoy=0.06,
    motion=15,
    coarse=1.6,
)
CLOSE = Framing(
    128, (32, 92), whole=0.0, distant=0.0, off_centre=0.24, on_hand=0.96, on_decoy=0.1, motion=22, coarse=4
)


class Cropper:
    def __init__(self, bank: Bank, framing: Framing, mixing: Mixing, decoys: Subjects | None = None) -> None:
        self.bank, self.framing, self.mixing, self.decoys = bank, framing, mixing, decoys

    def crop(self, rng: Generator) -> Picture:
        if self.decoys and rng.random() < self.framing.on_decoy:
            decoy, (least, most) = self.decoys.draw(rng), self.framing.sizes
            size = log_uniform(rng, least, min(most, max(2 * least, 1.5 * decoy.size)))
            place = self.framing.side * (0.5 + rng.uniform(-1, 1, 2) * self.framing.off_centre)
            matrix = placing(np.array([decoy.x, decoy.y]), place, size / decoy.size, _angle(rng, False), rng)
            return self.compose(self.bank.pictures[decoy.picture], matrix, None, rng)
        source = self.bank.any(rng)
        matrix, aimed_at = self._aim(source, rng)
        return self.compose(source, matrix, aimed_at, rng)

    def compose(
        self, source: Picture, matrix: np.ndarray, aimed_at: int | None, rng: Generator, extend: bool = False
    ) -> Picture:
        """`source` under a (2, 3) map. What is mixed in goes near the hand of index `aimed_at`.

        Beyond its edge is a backdrop or a bar; or, with `extend`, the edge's own colours.
        """
        side, shares = self.framing.side, self.mixing
        crop = source.warped(matrix, side)
        if source.is_cutout:
            crop, cutout = Picture.empty(self._backdrop(rng)), crop
            _paste(crop, cutout, 0, rng)
        elif extend:
            crop.parts[crop.parts == OUTSIDE] = Part.UNKNOWN
        elif (outside := crop.parts == OUTSIDE).any():
            crop.cover(self._backdrop(rng) if rng.random() < 0.6 else _bar(side, rng), outside)
        size = log_uniform(rng, *self.framing.sizes)
        centre, size = (rng.uniform(0, side, 2), size) if aimed_at is None else crop.hands[aimed_at][:2]

        if rng.random() < shares.tint:
            dressing.tint(crop, rng)
        if rng.random() < shares.paste * (0.4 if aimed_at is None else 1):
            self._add_hand(crop, centre, size, rng)
        for share, dress in (
            (shares.skin, dressing.change_skin),
            (shares.tattoos, dressing.add_tattoos),
            (shares.gloves, dressing.add_gloves),
            (shares.sleeves, dressing.add_sleeves),
        ):
            if crop.hands and rng.random() < share:
                dress(crop, rng)
        if rng.random() < shares.clutter:
            dressing.lay_over(crop, self._backdrop(rng), rng, centre, size)
        crop.rgb = photograph(crop.rgb, rng, min(self.framing.motion, 0.5 * size), self.framing.coarse)
        return crop

    def _aim(self, source: Picture, rng: Generator) -> tuple[np.ndarray, int | None]:
        framing, extent = self.framing, np.array(source.parts.shape[::-1])
        natural = math.sqrt(_FRAME_AREA / extent.prod())
        is_whole = rng.random() < framing.whole and not source.is_cutout
        index = None
        if source.hands and (source.is_cutout or rng.random() < framing.on_hand):
            index = int(rng.integers(len(source.hands)))
            aim, zoom = (
                source.hands[index].centre,
                log_uniform(rng, *framing.sizes) / source.hands[index].size,
            )
        else:
            aim = _decoy(source, rng)
            zoom = natural * (log_uniform(rng, 0.5, 2.5) if framing.whole else log_uniform(rng, 0.5, 4))
        zoom = natural * log_uniform(rng, 0.6, 1.6) if is_whole else min(zoom, 5)
        if index is not None and rng.random() < framing.distant:
            zoom = rng.uniform(1, 1.8) * framing.sizes[0] / source.hands[index].size
        aim = aim + rng.uniform(-1, 1, 2) * framing.off_centre * framing.side / zoom
        if not source.is_cutout and rng.random() < 0.8:  # a look stays inside its frame
            slack = np.abs(extent - framing.side / zoom) / 2
            aim = aim.clip(extent / 2 - slack, extent / 2 + slack)
        return placing(aim, np.full(2, framing.side / 2), zoom, _angle(rng, source.is_cutout), rng), index

    def _add_hand(self, crop: Picture, centre: np.ndarray, size: float, rng: Generator) -> None:
        """Mostly of like size and near enough to touch or cross; else anywhere, and of any size."""
        source = self.bank.with_hand(rng)
        index, side = int(rng.integers(len(source.hands))), self.framing.side
        if rng.random() < 0.75:
            bearing = rng.uniform(0, 2 * math.pi)
            place = centre + size * rng.uniform(0.7, 1.8) * np.array([math.cos(bearing), math.sin(bearing)])
            size *= log_uniform(rng, 0.7, 1.3)
        else:
            place, size = rng.uniform(0, side, 2), self.framing.sizes[0] * log_uniform(rng, 1, 3)
        hand = source.hands[index]
        matrix = placing(hand.centre, place, min(size / hand.size, 4), _angle(rng, True), rng)
        _paste(crop, source.warped(matrix, side), index, rng)

    def _backdrop(self, rng: Generator) -> np.ndarray:
        rgb, side = self.bank.without_hand(rng).rgb, self.framing.side
        extent = np.array(rgb.shape[1::-1])
        zoom = side / extent.min() * log_uniform(rng, 0.8, 3)
        matrix = placing(
            extent * rng.uniform(0.25, 0.75, 2), np.full(2, side / 2), zoom, _angle(rng, False), rng
        )
        return cv2.warpAffine(rgb, matrix, (side, side), borderMode=cv2.BORDER_REFLECT)


def placing(source: np.ndarray, target: np.ndarray, zoom: float, angle: float, rng: Generator) -> np.ndarray:
    """The (2, 3) map that takes one point to another. It stretches a little, and mirrors half the time."""
    cos, sin, stretch = math.cos(angle), math.sin(angle), log_uniform(rng, 0.88, 1.14)
    turn = (
        zoom
        * np.array([[cos, -sin], [sin, cos]])
        * (stretch * (1 if rng.random() < 0.5 else -1), 1 / stretch)
    )
    return np.column_stack([turn, target - turn @ source])


def _angle(rng: Generator, any_way: bool) -> float:
    if not any_way and rng.random() > _ANY_ANGLE:
        return rng.normal(0, 0.15) if rng.random() < 0.6 else 0.0
    return rng.uniform(0, 2 * math.pi) if any_way or rng.random() < 0.5 else rng.integers(1, 4) * math.pi / 2


def _decoy(source: Picture, rng: Generator) -> np.ndarray:
    """The most like skin of a few random places."""
    places = rng.integers(source.parts.shape, size=(int(rng.integers(1, 8)), 2))
    red, green, blue = source.rgb[places[:, 0], places[:, 1]].T.astype(int)
    return places[np.minimum(red - green, red - blue).clip(0, 30).argmax(), ::-1].astype(float)


def _bar(side: int, rng: Generator) -> np.ndarray:
    level = rng.choice((0, 0, 255, int(rng.integers(256))))
    return np.full((side, side, 3), level, np.uint8)


def _paste(crop: Picture, other: Picture, index: int, rng: Generator) -> None:
    """Put one arm of `other` in front, in roughly the crop's light and with a shadow."""
    hand, where = other.hands[index], other.owners == index + 1
    if rng.random() < 0.75:
        _add_cuff(crop, hand, rng)
    if rng.random() < 0.5:
        shadow = np.roll(where, tuple(rng.normal(0, 0.12 * hand.size, 2).astype(int)), (0, 1))
        shade = cv2.blur(shadow.astype(np.float32), (1 + round(hand.size * rng.uniform(0.05, 0.4)),) * 2)
        blend(crop.rgb, np.zeros_like(crop.rgb), shade * rng.uniform(0.1, 0.55))
    light = (np.array(cv2.mean(crop.rgb)[:3]) + 25) / (np.array(cv2.mean(other.rgb)[:3]) + 25)
    rgb = cv2.transform(other.rgb, np.diag(light ** rng.uniform(0, 0.5)))
    blend(crop.rgb, rgb, (soft(where) * 1.4 - 0.4).clip(0, 1))  # from inside the edge, so with no halo
    crop.hands.append(hand)
    crop.parts[where], crop.owners[where] = other.parts[where], len(crop.hands)


def _add_cuff(crop: Picture, hand: Mark, rng: Generator) -> None:
    """A sleeve that leads away from the wrist, so that a pasted hand does not float."""
    along = hand.landmarks[WRIST] - hand.landmarks[MIDDLE_KNUCKLE]
    if not np.hypot(*along) > 1:
        return
    along = along / np.hypot(*along) + rng.normal(0, 0.15, 2)
    steps = np.array([(-0.1, -0.3), (-0.1, 0.3), (5, 0.7), (5, -0.7)]) * (1, rng.uniform(0.9, 1.4))
    corners = hand.landmarks[WRIST] + hand.size * steps @ np.array([along, (-along[1], along[0])])
    sleeve = np.zeros_like(crop.parts)
    cv2.fillConvexPoly(sleeve, corners.astype(np.int32), 1)
    free = (crop.parts == int(Part.BACKGROUND)) | (crop.parts == int(Part.UNKNOWN))
    crop.cover(shaded(any_colour(rng) * 0.8, dressing.folds(rng, len(sleeve))), sleeve.view(bool) & free)
