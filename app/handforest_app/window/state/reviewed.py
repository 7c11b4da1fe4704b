"""A result as the user has corrected it, with the ids and sides of the timeline."""

import math
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from handforest.data.frames import Frame
from handforest.results.hand import GIVEN, Hand
from handforest.review.edits import Edit
from handforest.review.tracks import ROW, SIDES, Tracks, rows_of

if TYPE_CHECKING:
    from handforest.results.segmentation import Segmentation
    from handforest.review.corrections import Corrections, Painted


@dataclass(frozen=True)
class Reviewed:
    tracks: Tracks | None
    edits: tuple[Edit, ...]
    painted: "tuple[Painted, ...]"
    own: bool  # whether a frame's own paint is in its result: the Label tab draws that itself

    @cached_property
    def _corrections(self) -> "Corrections":
        from handforest.review.corrections import Corrections  # it needs Numba

        return Corrections(self.painted, self.edits)

    def apply(self, frame: Frame, result: "Segmentation") -> tuple["Segmentation", bool]:
        """A new result, and whether its ids are those of the timeline."""
        names = {hand.place[0]: hand for hand in result.hands}
        result = copy(self._corrections.apply(frame, result, self.own)[0])
        if not (self.tracks and self.tracks.frames.start <= frame.index < self.tracks.frames.stop):
            result.hands = tuple(_as(hand, names.get(hand.place[0])) for hand in result.hands)
            return result, False
        rows, hands = self.tracks.at(frame.index).tolist(), list(result.hands)
        pairs = sorted(
            (math.dist(hand.place[0], (x, y)) / max(size, 1), n, id_, side)
            for n, hand in enumerate(hands)
            for _, id_, side, _, _, x, y, size in rows
        )
        places = np.array(rows_of(frame.index, hands, result.shape), ROW)
        edited = {n for edit in self.edits if edit.side for n in edit.find(places).tolist()}
        hands, taken = [replace(hand, id=None) for hand in hands], set()
        for distance, n, id_, side in pairs:
            if distance < 1 and hands[n].id is None and id_ not in taken:
                taken.add(id_)
                named = replace(hands[n], id=id_, side=SIDES[side])
                hands[n] = named if n in edited else _as(hands[n], named)
        result.hands = tuple(hands)
        return result, True


def _as(hand: Hand, named: Hand | None) -> Hand:
    """With another's id and, unless its own was painted, side."""
    is_given = hand.sighting and abs(hand.sighting.lean) >= GIVEN
    return replace(hand, id=named.id, side=hand.side if is_given else named.side) if named else hand
