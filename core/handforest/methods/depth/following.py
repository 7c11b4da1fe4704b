"""Which hands the guide sees: those of the last frame, those at the finder's seeds, and any beside them."""

import math
from collections.abc import Sequence

import numpy as np

from handforest.methods.depth.guide import Guide, Look
from handforest.methods.depth.sampling import Readings
from handforest.methods.depth.seeds import MAX_HANDS, Seed, apart

_WORTH_CENTRING = 4.0  # by how much a first look's log odds may fall short
_OFF_CENTRE, _ASKEW = 22, 0.6  # millimetres and radians from which it looks again
_SAME_HAND = 55  # millimetres between two middles
_LEAST_AREA = 500  # square millimetres
_LOYALTY = 2.0  # log odds that a hand has for having been in the last frame
_CROWDED, _LATER = 2.0, 1.0  # and that a new one needs beside two, and in a stream, which tries so often
_EVEN_AREA, _FLOOR_AREA, _SAY = 1600, 400, 3.0  # of a seed, as `_support` weighs it
_STILL = 9  # millimetres by which a hand may drift, or a cell's depth change, and still be averaged
_KEPT = 0.7  # of the last frame's maps


def guided_hands(
    guide: Guide, readings: Readings, seeds: Sequence[Seed], least: float, last: Sequence[Look] = ()
) -> list[Look]:
    """Those whose log odds are above `least`."""
    hands: list[Look] = []

    def is_new(seed: Seed) -> bool:
        return all(apart(seed, hand.centred, readings) > _SAME_HAND for hand in hands)

    def take(look: Look, least: float) -> bool:
        taken = look.odds > least and look.centred.area > _LEAST_AREA and is_new(look.centred)
        hands.extend([look] * taken)
        return taken

    for old in last:
        take(_followed(guide, readings, old), least - _LOYALTY)
    waiting = [*seeds, *(hand.other for hand in hands if hand.other.area > _LEAST_AREA)]
    while waiting and len(hands) < MAX_HANDS:
        if is_new(seed := waiting.pop(0)):
            look, support = guide.look(readings, seed), _support(seed)
            if look.odds + support > least - _WORTH_CENTRING and is_new(look.centred):
                look = _centred(guide, readings, look)
            look = look._replace(odds=look.odds + support)
            needed = least + _CROWDED * (len(hands) >= 2) + _LATER * bool(last)
            if take(look, needed) and look.other.area > _LEAST_AREA:
                waiting.append(look.other)  # the finder gives one seed for two hands that touch
    return hands


def _support(seed: Seed) -> float:
    """The finder's say, in log odds. It is at most what keeps a hand in the next frame."""
    return min(_SAY * math.log((seed.area + _FLOOR_AREA) / (_EVEN_AREA + _FLOOR_AREA)), _LOYALTY)


def _centred(guide: Guide, readings: Readings, look: Look) -> Look:
    for _ in range(2):
        turn = abs(math.remainder(look.centred.angle - look.seed.angle, math.tau))
        if look.odds < -_WORTH_CENTRING or (
            apart(look.seed, look.centred, readings) < _OFF_CENTRE and turn < _ASKEW
        ):
            break
        look = guide.look(readings, look.centred)
    return look


def _followed(guide: Guide, readings: Readings, old: Look) -> Look:
    """A hand that stands still keeps its square, and its maps are averaged where the depth is as it was."""
    is_settled = apart(old.seed, old.centred, readings) < _STILL
    look = guide.look(readings, old.seed if is_settled else old.centred)
    if not is_settled or apart(look.centred, old.centred, readings) > _STILL / 2:
        return _centred(guide, readings, look)
    kept = _KEPT * (np.abs(look.grid.millimetres - old.grid.millimetres) < _STILL)[..., None].astype(
        np.float32
    )
    maps = (kept * old.maps + (1 - kept) * look.maps + 0.5).astype(np.uint8)
    odds = _KEPT * old.odds + (1 - _KEPT) * look.odds
    return Look.of(look.seed, look.grid, maps, odds, look.side, guide.options.pitch)
