"""Which of another tool's classes are hands, and of which side."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from handforest.data.labels import Side
from handforest.errors import InputError

OPTION = "--hand-classes (hand_classes in Python or a recipe)"
_HAND = re.compile(r"(my|your|own|other)?(left|right|l|r|bare)?(hand|glove)s?(left|right)?")
_SIDE_ALONE = re.compile(r"(my|your|own|other)?(left|right)")
_ASIDE = re.compile(r"(my|your|own|other)?(left|right)?|l|r|mask|seg|segmentation|open|closed")
_NO_HAND = re.compile(
    r"(no|non|not|without) ?hands?\b.*|baseball glove|hand ?(bag|towel|tool|saw|rail|soap|sanitiz|dryer).*"
)


class Meaning(NamedTuple):
    side: Side | None = None
    is_arm: bool = False


def parse_classes(text: str | None) -> dict[str, Meaning]:
    """From `a,b=left,c=right,d=forearm`."""
    meanings = {
        "": Meaning(),
        "left": Meaning("left"),
        "right": Meaning("right"),
        "forearm": Meaning(None, True),
    }
    pairs = [[word.strip().casefold() for word in each.partition("=")] for each in (text or "").split(",")]
    for name, _, role in pairs:
        if role not in meanings:
            raise InputError(f"hand classes: after '{name}=' comes left, right or forearm, not {role!r}")
    return {name: meanings[role] for name, _, role in pairs if name}


def meanings_of(names: Iterable[str], given: str | None) -> dict[str, Meaning]:
    """Of those names that are of a hand or an arm: as `given`, or else by their words."""
    named = parse_classes(given)
    meanings = {name: named.get(name.strip().casefold()) if named else _by_words(name) for name in names}
    return {name: meaning for name, meaning in meanings.items() if meaning is not None}


def require_hands(
    names: Iterable[str], given: str | None, where: object, declared: Iterable[str] = ()
) -> dict[str, Meaning]:
    """As `meanings_of`, for the classes that a set uses. If it is unclear which are hands, all are listed."""
    names = sorted(set(names))
    meanings = meanings_of(names, given)
    unknown = set(parse_classes(given)) - {name.strip().casefold() for name in (*names, *declared)}
    unclear = [name for name in meanings if not (given or meanings[name].is_arm or _is_plain(name))]
    if names and all(meaning.is_arm for meaning in meanings.values()):
        fault = f"none of its classes is {'among those given' if given else 'named as a hand'}:"
    elif unknown and len(meanings) < len(names):
        fault = f"it has no class {min(unknown)!r}, but has"
    elif unclear:
        fault = f"the class {unclear[0]!r} may or may not be a hand. It has"
    else:
        return meanings
    listed = ", ".join(map(repr, names[:20])) + ", ..." * (len(names) > 20)
    example = f"{names[0]}=left,{names[1]}=right" if names[1:] else names[0]
    raise InputError(f"{where}: {fault} {listed}. Name the hands with {OPTION}, as in {example!r}")


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _is_plain(name: str) -> bool:
    """Unlike "hand drill" and "object in hand"."""
    words = [word for word in _words(name) if not _ASIDE.fullmatch(word)]
    return not words or (bool(_HAND.fullmatch(words[-1])) and not {"in", "on", "of", "by"} & set(words))


def _by_words(name: str) -> Meaning | None:
    words = _words(name)
    joined = "".join(words)
    is_left, is_right = (
        side[0] in words
        or any(re.fullmatch(rf"(my|your)?{side}(hands?|gloves?)?|hands?{side}", each) for each in words)
        for side in ("left", "right")
    )
    if _NO_HAND.fullmatch(" ".join(words)):
        return None
    if any(map(_HAND.fullmatch, words)) or _SIDE_ALONE.fullmatch(joined):
        return Meaning("left" if is_left > is_right else "right" if is_right > is_left else None)
    return Meaning(None, True) if {"arm", "arms", "forearm", "forearms"} & set(words) else None
