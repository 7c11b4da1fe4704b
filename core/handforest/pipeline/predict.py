"""Label one region: channels, forest and fusion, at each scale of the pyramid."""

import time
from typing import NamedTuple

import cv2
import numpy as np

from handforest.data.labels import Part
from handforest.data.settings import Settings
from handforest.features.resample import Size, scale_size
from handforest.forest.fuse import fuse
from handforest.forest.route import margin_for, route
from handforest.forest.strips import patch_centres
from handforest.forest.trees import Forest
from handforest.forest.votes import count_votes, elect_parts, pool_votes
from handforest.model.method import Region
from handforest.results.tile import Tile
from handforest.support.later import Later
from handforest.threads import thread_map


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
        totals = dict.fromkeys(("channels", "forest", "fuse"), 0.0)
        for stage, seconds in self.laps:
            totals[stage] += seconds
        return totals


class _Level(NamedTuple):
    """One scale of the pyramid."""

    centres: np.ndarray
    leaves: np.ndarray
    probability: np.ndarray


def label_region(forest: Forest, region: Region, settings: Settings, watch: Stopwatch) -> Tile:
    def label_level(size: Size) -> _Level:
        start, margin = time.perf_counter(), margin_for(forest.reach)
        stack = region.stack(size, forest.shrink, margin)
        start = watch.lap("channels", start)
        centres = region.select(patch_centres(size[1], size[0], settings.stride), size, settings.stride)
        leaves = route(forest, stack, margin, centres, region.screens)
        start = watch.lap("forest", start)
        probability = fuse(forest, leaves, centres, (size[1], size[0]), settings.k)
        watch.lap("fuse", start)
        return _Level(centres, leaves, probability)

    def find_parts() -> np.ndarray:
        if not forest.has_parts:
            return np.full_like(probability, Part.HAND)
        votes = [
            count_votes(forest, level.leaves, level.centres, level.probability.shape) for level in levels
        ]
        return elect_parts(pool_votes(average_scales(votes), pooling))

    pooling = region.pooling  # so that a result does not keep the region, and with it the frame
    scales = sorted(settings.scales, reverse=True)
    levels = thread_map(label_level, [scale_size(region.size, scale, forest.shrink) for scale in scales])
    start = time.perf_counter()
    probability = average_scales([level.probability for level in levels])
    if region.cleans:
        cleaned, parts = region.clean(probability, find_parts(), settings.threshold)
        tile = Tile(region.box, cleaned, Later.of(parts), region.sighting)
    else:
        tile = Tile(region.box, probability, Later(find_parts), region.sighting)
    watch.lap("fuse", start)
    return tile


def average_scales(maps: list[np.ndarray]) -> np.ndarray:
    """The plain mean of the pyramid's maps at the first one's size, rounded up so that a lone vote counts."""
    if len(maps) == 1:
        return maps[0]
    total = np.sum([cv2.resize(level, maps[0].shape[1::-1]) for level in maps], axis=0, dtype=np.uint32)
    return ((total + len(maps) - 1) // len(maps)).astype(maps[0].dtype)
