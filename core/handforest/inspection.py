"""See inside a model: why a pixel got its label, what the trees read, and which features they use."""

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from handforest.data.boxes import Box
from handforest.data.frames import Image
from handforest.features.resample import Size, scale_size
from handforest.forest.route import margin_for
from handforest.forest.trees import Forest
from handforest.model.method import Labeller, Region
from handforest.model.model import Model
from handforest.pipeline.segmenter import Segmenter
from handforest.results.segmentation import Segmentation
from handforest.views import PROBABILITY_COLOURS, Style, picture


@dataclass(frozen=True, eq=False)
class TreePath:
    steps: list[str]  # each node's test, in words
    probability: np.ndarray  # (w, w) uint8: the leaf's marginal
    parts: np.ndarray  # (w, w) uint8: its prototype
    reads: list[list[tuple[int, int]]]  # for each test, the one or two (x, y) of `context` that it compares


@dataclass(frozen=True, eq=False)
class Explanation:
    box: Box  # around the patch, in the frame
    patch: np.ndarray  # (w, w, 3) uint8 RGB at the working size
    trees: list[TreePath]
    context: np.ndarray  # the same with all round it that a test can read


@dataclass(frozen=True, eq=False)
class Usage:
    """How many nodes use each sort of feature: the first paper's Figure 9."""

    kinds: dict[str, int]
    channels: dict[str, int]
    positions: np.ndarray  # (2 reach + 1, 2 reach + 1): reads at each offset from the patch's centre


def explain(segmenter: Segmenter, image: Image, x: int, y: int) -> Explanation | None:
    """Follow the patch centred on a frame's pixel down each tree. `None` if it is in no region."""
    frame = segmenter.frame(image)
    for region in segmenter.model.method.regions(frame, segmenter.settings):
        forest, _ = labeller = segmenter.model.labeller_of(region)
        size, matrix = _working_grid(region, forest)
        column, row = np.rint(cv2.invertAffineTransform(matrix) @ (x, y, 1)).astype(int).tolist()
        if not (0 <= column < size[0] and 0 <= row < size[1]):
            continue
        margin, side = margin_for(forest.reach), forest.patch_size
        stack = region.stack(size, forest.shrink, margin)
        reach = max((forest.reach + 1) * forest.shrink, side // 2 + 1)
        centre = np.array([0, row // forest.shrink + margin, column // forest.shrink + margin])
        trees = [_follow(labeller, stack, centre, root, reach) for root in forest.roots]
        matrix[:, 2] = matrix @ (column - side // 2, row - side // 2, 1)
        shown = picture(frame, Style(on_depth=region.rgb is None))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = cv2.warpAffine(shown, matrix, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        wider = np.column_stack([matrix[:, :2], matrix @ (side // 2 - reach, side // 2 - reach, 1)])
        context = cv2.warpAffine(
            shown, wider, (2 * reach + 1,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        corners = np.array([(a, b, 1) for a in (-0.5, side - 0.5) for b in (-0.5, side - 0.5)]) @ matrix.T
        return Explanation(Box(*cv2.boundingRect(corners.astype(np.float32))), patch, trees, context)
    return None


def draw_tests(explanation: Explanation, tree: int, side: int, step: int | None = None) -> np.ndarray:
    """(side, side, 3) uint8: where one tree's tests read, from dark at its root to bright at its leaf.

    A line joins two places that are compared. `step` picks out one test.
    """
    scale, reads = side / len(explanation.context), explanation.trees[tree].reads
    canvas = cv2.resize(explanation.context, (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
    corner, width = (
        round((len(explanation.context) // 2 - len(explanation.patch) // 2) * scale),
        max(side // 150, 1),
    )
    cv2.rectangle(
        canvas, (corner, corner, *[round(len(explanation.patch) * scale)] * 2), (255, 255, 255), width
    )
    for number in sorted(range(len(reads)), key=lambda number: number == step):
        colour = PROBABILITY_COLOURS[90 + 165 * number // max(len(reads) - 1, 1), 0].tolist()
        colour, weight = ((255, 255, 255), 2 * width) if number == step else (colour, width)
        points = [(round((x + 0.5) * scale), round((y + 0.5) * scale)) for x, y in reads[number]]
        for ink, more in (((0, 0, 0), width), (colour, 0)):
            cv2.polylines(canvas, [np.array(points)], False, ink, weight + 2 * more, cv2.LINE_AA)
            for point in points:
                cv2.circle(canvas, point, 2 * weight + width + more, ink, cv2.FILLED, cv2.LINE_AA)
    return canvas


def channel_images(segmenter: Segmenter, image: Image) -> dict[str, np.ndarray]:
    """Each channel as an (H, W) uint8 image of the frame's size, 0 outside the regions."""
    model, frame = segmenter.model, segmenter.frame(image)
    height, width = frame.shape
    images = {name: np.zeros((height, width), np.uint8) for name in model.method.channels[1:]}
    margin = margin_for(model.forest.reach)
    for region in model.method.regions(frame, segmenter.settings):
        if region.labeller:  # it has other channels
            continue
        size, matrix = _working_grid(region, model.forest)
        stack = region.stack(size, model.forest.shrink, margin)[1:, margin:-margin, margin:-margin]
        for channel, canvas in zip(stack, images.values(), strict=True):
            channel = cv2.resize(channel, size, interpolation=cv2.INTER_NEAREST)
            cv2.warpAffine(
                channel, matrix, (width, height), canvas, cv2.INTER_NEAREST, cv2.BORDER_TRANSPARENT
            )
    return images


def uncertainty(result: Segmentation) -> np.ndarray:
    """(H, W) float32: the variance m (1 - m) of Eq. 4, scaled to reach 1 where the model cannot tell."""
    return 4 * result.probability * (1 - result.probability)


def feature_usage(model: Model) -> Usage:
    forest = model.forest
    probes = forest.probes[forest.nodes["probe"][forest.reached() & (forest.nodes["child"] >= 0)]]
    reads = probes[probes[..., 0] > 0]
    positions = np.zeros((2 * forest.reach + 1,) * 2, np.int64)
    np.add.at(positions, tuple(reads[:, 1:].T + forest.reach), 1)
    counts = np.bincount(reads[:, 0], minlength=len(model.method.channels))
    first, second = probes[:, 0, 0], probes[:, 1, 0]
    kinds = np.select([second == 0, second == first], ["channel", "self-similarity"], "between channels")
    channels = dict(zip(model.method.channels[1:], counts[1:].tolist(), strict=True))
    return Usage(dict(Counter(kinds.tolist())), channels, positions)


def _working_grid(region: Region, forest: Forest) -> tuple[Size, np.ndarray]:
    """The size at which the forest reads `region`, and the map from there to the frame."""
    size = scale_size(region.size, 1, forest.shrink)
    across, down = region.size[0] / size[0], region.size[1] / size[1]
    return size, region.matrix @ [[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]]


def _follow(labeller: Labeller, stack: np.ndarray, centre: np.ndarray, root: int, reach: int) -> TreePath:
    (forest, channels), steps, reads = labeller, [], []
    probe, threshold, child = forest.nodes[root].tolist()
    while child >= 0:
        first, second = (int(stack[tuple(centre + read)]) for read in forest.probes[probe])
        names = [f"{channels[c]} at ({dx:+}, {dy:+})" for c, dy, dx in forest.probes[probe] if c]
        places = [read[1:] * forest.shrink + reach for read in forest.probes[probe] if read[0]]
        reads.append([(int(x), int(y)) for y, x in places])
        goes_right = first - second > threshold
        steps.append(f"{' less '.join(names)}: {first - second} {'>' if goes_right else '≤'} {threshold}")
        probe, threshold, child = forest.nodes[child + goes_right].tolist()
    return TreePath(steps, forest.marginals[~child], forest.prototypes[~child], reads)
