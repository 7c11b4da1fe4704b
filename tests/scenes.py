"""Small generated datasets and forests."""

from dataclasses import replace

import cv2
import numpy as np
import yaml
from PIL import Image

from handforest.data.boxes import Box
from handforest.data.labels import write_labels
from handforest.data.settings import Settings
from handforest.forest.trees import NODE, Forest
from handforest.results.hand import Sighting
from handforest.results.segmentation import Segmentation
from handforest.results.tile import Layer, Tile
from handforest.support.later import Later

COLOURS = {1: (230, 150, 110), 3: (200, 120, 100)}


def blob_scene(seed, size=(96, 64)):
    """A two-tone disc, thumb above palm, on blue-green noise: (rgb, labels)."""
    rng = np.random.default_rng(seed)
    width, height = size
    rgb = rng.integers((0, 60, 60), (70, 160, 160), (height, width, 3), np.uint8)
    labels = np.zeros((height, width), np.uint8)
    x, y = int(width * rng.uniform(0.3, 0.7)), int(height * rng.uniform(0.35, 0.65))
    cv2.circle(labels, (x, y), min(size) // 4, 3, -1)
    labels[:y] //= 3
    for label, colour in COLOURS.items():
        rgb[labels == label] = colour
    return rgb, labels


def write_blobs(folder, count=6, seed=0):
    (folder / "images").mkdir(parents=True)
    for i in range(count):
        rgb, labels = blob_scene(seed + i)
        Image.fromarray(rgb).save(folder / "images" / f"{i}.png")
        write_labels(folder / "labels" / f"{i}.png", labels)
    return folder


def write_recipe(path, forest=(), **keys):
    """A recipe that trains on the set `blobs` beside it in well under a second."""
    forest = {"trees": 3, "patch_size": 8, "patches": 6000, **dict(forest)}
    path.write_text(
        yaml.safe_dump({"sets": ["blobs"], "long_side": 96, "window": 16, "forest": forest} | keys)
    )
    return path


def random_forest(rng, n_trees, patch_size, n_channels=3, reach=2, shrink=1):
    """Trees of random shape, features and leaves."""
    probes = rng.integers(-reach, reach + 1, (20, 2, 3)).astype(np.int16)
    probes[..., 0] = rng.integers(n_channels, size=(20, 2))
    marginals = rng.integers(256, size=(9, patch_size, patch_size)).astype(np.uint8)
    prototypes = rng.integers(5, size=marginals.shape).astype(np.uint8)
    marginals[0] = prototypes[0] = 0
    depths, nodes = [0] * n_trees, []
    for depth in depths:
        if depth < 6 and rng.random() < 0.8:
            nodes.append((rng.integers(20), rng.integers(-80, 80), len(depths)))
            depths += [depth + 1] * 2
        else:
            nodes.append((0, 0, ~int(rng.integers(9) * rng.integers(2))))
    return Forest(
        probes, np.array(nodes, NODE), np.arange(n_trees, dtype=np.int32), marginals, prototypes, shrink
    )


def tile_of(levels, parts=3, x=0, y=0, sighting=None):
    """A tile at the frame's own size. `levels` may be a bool mask."""
    levels = levels * np.uint8(255) if levels.dtype == bool else levels
    names = np.broadcast_to(np.uint8(parts), levels.shape).copy()
    return Tile(Box(x, y, *levels.shape[::-1]), levels, Later.of(names), sighting)


def result_of(shape, tiles, rgb=None, **settings):
    tiles = [replace(tile, rgb=None if rgb is None else rgb[tile.box.slices].copy()) for tile in tiles]
    return Segmentation(shape, [Layer.of(tile) for tile in tiles], Settings(**settings), {})


def sighting_at(x, y, size=20.0, lean=0.0, landmarks=None):
    return Sighting(0.9, (x, y), size, lean, Later.of(landmarks))
