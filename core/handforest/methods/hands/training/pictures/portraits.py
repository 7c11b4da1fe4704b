"""What the reader learns from: hands and decoys, upright, as it will see them."""

import math

import numpy as np
from numpy.random import Generator

from handforest.methods.hands.reader import SIDE, upright
from handforest.methods.hands.training.networks.recipe import Mixing
from handforest.methods.hands.training.pictures.bank import Bank
from handforest.methods.hands.training.pictures.chance import log_uniform
from handforest.methods.hands.training.pictures.crops import CLOSE, Cropper, placing
from handforest.methods.hands.training.pictures.picture import NO_LANDMARKS, Picture
from handforest.methods.hands.training.pictures.subjects import Subjects

_FRAMING = CLOSE._replace(side=SIDE, sizes=(60, 85), motion=24, coarse=5.5)
_DECOYS = 0.25  # the share of portraits that are of no hand
_ANY_WAY_UP = 0.06  # and that are turned at random, as when the locator is wrong


class Portraits:
    def __init__(self, bank: Bank, hands: Subjects, decoys: Subjects, mixing: Mixing) -> None:
        self._bank, self._hands, self._decoys = bank, hands, decoys
        self._croppers = [
            Cropper(bank, _FRAMING, mixing.model_copy(update={"paste": share}))
            for share in (0, mixing.paste / 3)
        ]

    def draw(self, rng: Generator) -> tuple[np.ndarray, np.float32, np.float32, np.ndarray]:
        """A portrait; whether it is of a hand; and that hand's side and landmarks, as in `Mark`."""
        subject = (self._decoys if self._decoys and rng.random() < _DECOYS else self._hands).draw(rng)
        is_lost = math.isnan(subject.up) or rng.random() < _ANY_WAY_UP
        up = rng.uniform(0, 2 * math.pi) if is_lost else subject.up
        middle = np.full(2, SIDE / 2)
        jitter = placing(
            middle, middle + rng.normal(0, 6, 2), log_uniform(rng, 0.84, 1.18), rng.normal(0, 0.3), rng
        )
        matrix = jitter @ np.vstack([upright(subject.x, subject.y, subject.size, up), (0, 0, 1)])
        source: Picture = self._bank.pictures[subject.picture]
        crop = self._croppers[subject.hand is not None].compose(
            source, matrix, subject.hand, rng, extend=True
        )
        if subject.hand is None:
            return crop.rgb, np.float32(0), np.float32(0), NO_LANDMARKS
        hand = crop.hands[subject.hand]
        return crop.rgb, np.float32(1), np.float32(hand.side), hand.landmarks.astype(np.float32)
