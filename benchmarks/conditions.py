"""`hands` on validation frames that are turned, padded, badly lit, blurred, tattooed or far away."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from frames import HAND_SETS, MASK_SETS, Answer, Truth, hand_counts, mean_score, read_set, rescaled
from peers import print_table

from handforest import Part, Segmenter
from handforest.data.labels import is_hand

HANDS = Segmenter("hands")
HAND_HEIGHTS = (20, 14, 10, 5, 2, 1)  # the frame's height over the hand's
Change = Callable[[Truth, np.random.Generator], Truth]


def padded(truth: Truth, rng: np.random.Generator, aspect: float, level: int) -> Truth:
    height, width = truth.labels.shape
    extra = max(round(width / aspect) - height, 0) // 2, max(round(height * aspect) - width, 0) // 2
    bars = [(side, side) for side in extra]
    return Truth(np.pad(truth.rgb, [*bars, (0, 0)], constant_values=level), np.pad(truth.labels, bars), None)


def relit(truth: Truth, gains: np.ndarray | float) -> Truth:
    """The gains act on light, not on the picture's levels."""
    return truth._replace(rgb=(truth.rgb * np.asarray(gains) ** (1 / 2.2)).clip(0, 255).astype(np.uint8))


def projected(truth: Truth, rng: np.random.Generator) -> Truth:
    patches = 2.5 * rng.random((4, 6, 3)) ** 2.2 + 0.05
    return relit(truth, cv2.resize(patches, truth.labels.shape[::-1], interpolation=cv2.INTER_NEAREST))


def blurred(truth: Truth, rng: np.random.Generator) -> Truth:
    return truth._replace(rgb=cv2.blur(truth.rgb, (round(0.04 * truth.labels.shape[1]) | 1, 1)))


def tattooed(truth: Truth, rng: np.random.Generator) -> Truth:
    """Rings of dark ink, about a sixth of the skin."""
    skin, ink = is_hand(truth.labels), np.zeros_like(truth.labels)
    places, size = np.argwhere(skin), np.sqrt(skin.sum())
    for y, x in rng.permutation(places)[:10].tolist():
        cv2.circle(ink, (x, y), round(size * rng.uniform(0.08, 0.3)), 1, max(1, round(size / 60)))
    return truth._replace(rgb=np.where((skin & (ink > 0))[..., None], np.uint8([25, 35, 50]), truth.rgb))


CONDITIONS: dict[str, Change] = {
    "Black bars, to 9:16": partial(padded, aspect=9 / 16, level=0),
    "White bars, to 1:1": partial(padded, aspect=1, level=255),
    "Grey": lambda truth, rng: truth._replace(rgb=cv2.cvtColor(truth.rgb, cv2.COLOR_RGB2GRAY)),
    "Patches of projector light": projected,
    "Deep red light": lambda truth, rng: relit(truth, np.array([1, 0.02, 0.01])),
    "Two stops over": lambda truth, rng: relit(truth, 4),
    "Motion blur, 4% of the width": blurred,
    "Line tattoos": tattooed,
}


def answers(truths: list[Truth]) -> list[Answer]:
    return [Answer.of(HANDS(truth.rgb)) for truth in truths]


def lost_f() -> None:
    columns = []
    for name in MASK_SETS:
        truths, rng = read_set(name), np.random.default_rng(0)
        plain = mean_score(answers(truths), truths)
        changed = ([change(truth, rng) for truth in truths] for change in CONDITIONS.values())
        columns.append([plain - mean_score(answers(some), some) for some in changed])
    print_table(("F lost", *(f"`{name}`" for name in MASK_SETS)), zip(CONDITIONS, *columns, strict=True))


def turned() -> None:
    sets, rows = [read_set(name) for name in HAND_SETS[:-1]], []
    for turns in (1, 2):
        changed = [[truth.changed(partial(np.rot90, k=turns)) for truth in truths] for truths in sets]
        counts = [hand_counts(answers(truths), truths) for truths in changed]
        rows.append(
            (f"{90 * turns}°", *(f"{c.f:.1f}, {c.side_accuracy:.1f}, {c.side_error:.1f}" for c in counts))
        )
    print_table(("Turned: hand F, right side, wrong side", *(f"`{name}`" for name in HAND_SETS[:-1])), rows)


def distant() -> None:
    """A hand is found if over half of it is marked. The near hand is a close-up in the frame's corner."""
    people = [truth for truth in read_set("webcam") if (truth.labels == Part.PALM).any()]
    near = [cv2.resize(truth.rgb, (480, 480)) for truth in read_set("open-hands")]

    def found(ratio: int, beside: bool) -> str:
        hits = []
        for index, truth in enumerate(people):
            rgb, mask = rescaled(truth, ratio)
            if beside:
                rgb[-480:, :480] = near[index % len(near)]
            hits.append(HANDS(rgb).mask[mask].mean() > 0.5)
        return f"{np.mean(hits):.0%}"

    row = "Found", found(HAND_HEIGHTS[0], True), *(found(ratio, False) for ratio in HAND_HEIGHTS)
    print_table(
        ("Hand's height", "1/20, beside a near hand", *(f"1/{ratio}" for ratio in HAND_HEIGHTS)), [row]
    )


if __name__ == "__main__":
    lost_f()
    turned()
    distant()
