"""Fingertips, ids and sides through clips that gave no training frames."""

import csv
import math
from collections.abc import Sequence

import numpy as np
from peers import clip_paths, mediapipe_hands, print_table

import handforest
from handforest.support.files import data_folder

HANDS = handforest.Segmenter("hands")
TIPS = {"thumb": 0, "index": 1}


def frames_of(path) -> list[np.ndarray]:
    with handforest.open(path) as source:
        return [frame.rgb for frame in source]


def hits(tips: Sequence, row: dict[str, str]) -> list[bool]:
    """Whether each of a hand's tips is within a tenth of its size of the truth."""
    truths = {digit: (float(row[f"{name}_x"]), float(row[f"{name}_y"])) for name, digit in TIPS.items()}
    return [
        tips[digit] is not None and math.dist(tips[digit], truth) <= 0.1 * float(row["hand_size"])
        for digit, truth in truths.items()
    ]


def fingertips() -> None:
    streamed, single, peer, n_ids, n_sides = [], [], [], [], []
    for path in sorted((data_folder() / "fingertips").glob("*.mp4")):
        frames, rows = frames_of(path), csv.DictReader(path.with_suffix(".csv").read_text().splitlines())
        results, theirs = list(HANDS.stream(frames)), mediapipe_hands(frames, "video")
        for row in rows:
            index, none = int(row["frame"]), [None] * 5
            for scores, result in ((streamed, results[index]), (single, HANDS(frames[index]))):
                scores += hits(result.hands[0].fingertips if result.hands else none, row)
            peer += hits(theirs[index][0][1][4::4] if theirs[index] else none, row)
        n_ids.append(len({hand.id for result in results for hand in result.hands}))
        n_sides.append(len({hand.side for result in results for hand in result.hands}))
    headings = (
        "Fingertips: `stream`",
        "Single calls",
        "MediaPipe",
        "Ids in each clip",
        "Sides in each, none included",
    )
    counts = (", ".join(map(str, each)) for each in (n_ids, n_sides))
    print_table(headings, [(*(100 * np.mean(each) for each in (streamed, single, peer)), *counts)])


def ids() -> None:
    clips = [
        [result.hands for result in HANDS.stream(frames_of(path))] for path in clip_paths("technique2-*")
    ]
    frames = [hands for clip in clips for hands in clip]
    n_ids = sum(len({hand.id for hands in clip for hand in hands}) for clip in clips)
    crowded, sided = (
        np.mean([len(hands) > 2 for hands in frames]),
        np.mean([bool(hand.side) for hands in frames for hand in hands]),
    )
    headings = "Ids in the five `technique2` clips", "Frames with more than two hands", "Hands with a side"
    print_table(headings, [(n_ids, f"{crowded:.1%}", f"{sided:.1%}")])


if __name__ == "__main__":
    fingertips()
    ids()
