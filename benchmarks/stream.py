"""`Segmenter.stream` with the model `hands`: its speed beside MediaPipe Hands, and its steadiness.

An argument chooses clips by name. For one core on each side: taskset -c 0 python stream.py 'technique2-*'
"""

import sys
from itertools import pairwise

import cv2
import numpy as np
from peers import clip_paths, mediapipe_times, print_table, read_clip, time_each

from handforest import Segmentation, Segmenter
from handforest.evaluation.scores import f_score

SEGMENT = Segmenter("hands")
EVERY = 5  # frames between single calls


def read_all(result: Segmentation, points: bool = False) -> np.ndarray:
    """Make the parts, the sides and perhaps the points, and return the mask."""
    _ = result.parts, [(hand.side, points and hand.fingertips) for hand in result.hands]
    return result.mask


def measure(frames: list[np.ndarray]) -> tuple[list[np.ndarray], float]:
    """Each frame's ms for `stream`, live, live with points, single calls and MediaPipe; and the agreement."""
    streamed, single, results = [], [], SEGMENT.stream(frames)
    stream_times = time_each(lambda _: streamed.append(read_all(next(results))), frames)
    pushed, pointed = SEGMENT.follow().push, SEGMENT.follow().push
    live_times = time_each(lambda frame: read_all(pushed(frame)), frames)
    point_times = time_each(lambda frame: read_all(pointed(frame), points=True), frames)
    single_times = time_each(lambda frame: single.append(read_all(SEGMENT(frame))), frames[::EVERY])
    agreement = np.mean([f_score(*masks) for masks in zip(streamed[::EVERY], single, strict=True)])
    return [stream_times, live_times, point_times, single_times, mediapipe_times(frames)], agreement


def row(name: str, measured: list[tuple[list[np.ndarray], float]]) -> tuple:
    *ours, peer = map(np.concatenate, zip(*(times for times, _ in measured), strict=True))
    means = (f"{ms.mean():.1f} ({peer.mean() / ms.mean():.1f})" for ms in ours)
    return name, *means, peer.mean(), f"{np.percentile(ours[1], 99):.1f} / {np.percentile(peer, 99):.1f}"


def flicker(frame: np.ndarray, sigma: float) -> tuple[int, int]:
    """The pixels that change from frame to frame on a noisy still: in a stream, and in single calls."""
    rng = np.random.default_rng(0)
    noisy = [(frame + sigma * rng.standard_normal(frame.shape, np.float32)).clip(0, 255) for _ in range(24)]
    noisy = [frame.astype(np.uint8) for frame in noisy]
    runs = SEGMENT.stream(noisy), map(SEGMENT, noisy)
    return tuple(sum(np.count_nonzero(a.mask != b.mask) for a, b in pairwise(run)) for run in runs)


def main() -> None:
    paths, unseen = clip_paths(*sys.argv[1:]), clip_paths("technique2-*")
    for result in SEGMENT.stream(read_clip(paths[0])):
        read_all(result, points=True)
    plain = {path: measure(read_clip(path)) for path in paths}
    changes = {
        "Portrait": lambda frame: cv2.rotate(frame, cv2.ROTATE_90_CLOCKWISE),
        "No hand": lambda frame: cv2.resize(frame[:120, :213], frame.shape[1::-1]),
    }
    rows = [row("All", list(plain.values())), row("`technique2`", [plain[path] for path in unseen])]
    for name, change in changes.items():
        rows.append(row(name, [measure(list(map(change, read_clip(path)))) for path in unseen]))
    headings = "`stream`", "Live", "Live, with points", "Single call", "MediaPipe"
    print_table(("Mean ms (times as fast)", *headings, "99th percentile: live / MediaPipe"), rows)
    agreements = [agreement for _, agreement in plain.values()]
    print_table(("Agreement F", "Worst clip"), [(np.mean(agreements), min(agreements))])

    stills = [read_clip(path, count=1)[0] for path in paths[::3]]
    counts = {sigma: np.sum([flicker(still, sigma) for still in stills], axis=0) for sigma in (2, 5, 10)}
    print_table(
        ("Noise, standard deviation", "Pixels that change in `stream`, % of single calls"),
        [(sigma, 100 * stream / single) for sigma, (stream, single) in counts.items()],
    )


if __name__ == "__main__":
    main()
