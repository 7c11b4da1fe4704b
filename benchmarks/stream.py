"""`Segmenter.stream` with the model `hands`: its speed beside MediaPipe Hands, and its steadiness."""

from itertools import pairwise

import numpy as np
from peers import clip_paths, mediapipe_times, print_table, read_clip, time_each

from handforest import Segmentation, Segmenter
from handforest.evaluation.scores import f_score

SEGMENT = Segmenter("hands")


def read_all(result: Segmentation, points: bool = False) -> np.ndarray:
    """Make the parts, the sides and perhaps the points, and return the mask."""
    _ = result.parts, [(hand.side, points and hand.fingertips) for hand in result.hands]
    return result.mask


def measure(frames: list[np.ndarray]) -> tuple[float, ...]:
    """Mean ms for `stream`, live, live with points, single calls and MediaPipe; and the agreement."""
    streamed, single, results = [], [], SEGMENT.stream(frames)
    stream_times = time_each(lambda _: streamed.append(read_all(next(results))), frames)
    pushed, pointed = SEGMENT.follow().push, SEGMENT.follow().push
    live_times = time_each(lambda frame: read_all(pushed(frame)), frames)
    point_times = time_each(lambda frame: read_all(pointed(frame), points=True), frames)
    single_times = time_each(lambda frame: single.append(read_all(SEGMENT(frame))), frames)
    agreement = np.mean([f_score(*masks) for masks in zip(streamed, single, strict=True)])
    times = stream_times, live_times, point_times, single_times, mediapipe_times(frames)
    return *map(np.mean, times), agreement


def flicker(frame: np.ndarray, sigma: float) -> tuple[int, int]:
    """The pixels that change from frame to frame on a noisy still: in a stream, and in single calls."""
    rng = np.random.default_rng(0)
    noisy = [(frame + sigma * rng.standard_normal(frame.shape, np.float32)).clip(0, 255) for _ in range(24)]
    noisy = [frame.astype(np.uint8) for frame in noisy]
    runs = SEGMENT.stream(noisy), map(SEGMENT, noisy)
    return tuple(sum(np.count_nonzero(a.mask != b.mask) for a, b in pairwise(run)) for run in runs)


def main() -> None:
    paths = clip_paths()
    list(SEGMENT.stream(read_clip(paths[0])))
    figures = np.array([measure(read_clip(path)) for path in paths])
    unseen = np.array([path.name.startswith("technique2") for path in paths])
    rows = []
    for name, part in (("All", figures), ("`technique2`", figures[unseen])):
        *ours, peer, agreement = part.mean(axis=0)
        rows.append(
            (name, *(f"{ms:.1f} ({peer / ms:.1f})" for ms in ours), peer, agreement, part[:, -1].min())
        )
    headings = (
        "`stream`",
        "Live",
        "Live, with points",
        "Single call",
        "MediaPipe",
        "Agreement F",
        "Worst clip",
    )
    print_table(("ms at 720x405 (times as fast)", *headings), rows)

    stills = [read_clip(path, count=1)[0] for path in paths[::3]]
    changes = {sigma: np.sum([flicker(still, sigma) for still in stills], axis=0) for sigma in (2, 5, 10)}
    print_table(
        ("Noise, standard deviation", "Pixels that change in `stream`, % of single calls"),
        [(sigma, 100 * stream / single) for sigma, (stream, single) in changes.items()],
    )


if __name__ == "__main__":
    main()
