"""Label one region: channels, forest and fusion, at each scale of the pyramid."""

import time
from dataclasses import dataclass

import cv2
import numpy as np

from handforest.boxes import Box
from handforest.features.resample import Size, scale_size
from handforest.forest.fuse import elect_parts, fuse, patch_centres
from handforest.forest.route import margin_for, route
from handforest.forest.trees import Forest
from handforest.labels import Part
from handforest.locating.method import Region
from handforest.settings import Settings
from handforest.threads import thread_map


@dataclass(frozen=True, eq=False)
class Tile:
    """The forest's answer for one region, still at the working size."""

    box: Box
    probability: np.ndarray  # (h, w) uint8
    parts: np.ndarray  # (h, w) uint8: the part that each pixel is if it is hand
    allowed: np.ndarray | None = None  # as in `Region`


class Stopwatch:
    """Adds up the seconds spent in each stage."""

    def __init__(self) -> None:
        self.laps: list[tuple[str, float]] = []

    def lap(self, stage: str, start: float) -> float:
        """Charge `stage` with the time since `start`, and return the time now."""
        now = time.perf_counter()
        self.laps.append((stage, now - start))
        return now

    def totals(self) -> dict[str, float]:
        totals = dict.fromkeys(("locate", "channels", "forest", "fuse"), 0.0)
        for stage, seconds in self.laps:
            totals[stage] += seconds
        return totals


def label_region(forest: Forest, region: Region, settings: Settings, watch: Stopwatch) -> Tile:
    def label_level(size: Size) -> tuple[np.ndarray, np.ndarray]:
        start, margin = time.perf_counter(), margin_for(forest.reach)
        stack = region.stack(size, forest.shrink, margin)
        start = watch.lap("channels", start)
        centres = region.select(patch_centres(size[1], size[0], settings.stride), size, settings.stride)
        leaves = route(forest, stack, margin, centres)
        start = watch.lap("forest", start)
        maps = fuse(forest, leaves, centres, (size[1], size[0]), settings.k)
        watch.lap("fuse", start)
        return maps

    sizes = [scale_size(region.size, scale, forest.shrink) for scale in sorted(settings.scales, reverse=True)]
    levels = thread_map(label_level, sizes)
    start = time.perf_counter()
    probability, votes = (average_scales(maps, sizes[0]) for maps in zip(*levels, strict=True))
    parts = elect_parts(votes) if forest.has_parts else np.full_like(probability, Part.HAND)
    tile = Tile(region.box, *region.clean(probability, parts, settings.threshold), region.allowed)
    watch.lap("fuse", start)
    return tile


def average_scales(maps: tuple[np.ndarray, ...], size: Size) -> np.ndarray:
    """The plain mean of the pyramid's maps at `size`, rounded up so that a lone vote survives."""
    if len(maps) == 1:
        return maps[0]
    total = np.zeros(maps[0].shape, np.uint32)
    for level in maps:
        total += cv2.resize(level, size)
    return ((total + len(maps) - 1) // len(maps)).astype(maps[0].dtype)
