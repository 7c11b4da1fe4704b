"""Teach the locator where to look, by fitting a head on its features."""

from dataclasses import replace

import cv2
import numpy as np

from handforest.data.boxes import Box
from handforest.data.labels import Part, is_hand
from handforest.errors import ModelError
from handforest.methods.hands.fit import Rows, fit_head
from handforest.methods.hands.head import describe, sigmoid
from handforest.methods.hands.method import Located
from handforest.methods.hands.network import input_size
from handforest.support.batches import map_batches
from handforest.support.progress import Progress

_LESSON_ROWS = 2000  # added to the memory, so that the next lesson does not undo this one
_MAX_MEMORY = 40_000


def teach_locator(
    method: Located, frames: list[tuple[np.ndarray, np.ndarray]], rng: np.random.Generator, progress: Progress
) -> Located:
    if method.memory is None or not len(method.memory):
        raise ModelError("this model keeps no memory of its training, so it cannot be taught")
    pictures = []
    for rgb, labels in frames:
        crop = _closer_box(labels, rng).slices
        pictures.append((rgb, labels, method.zoom.frame_area))
        pictures.append((rgb[crop], labels[crop], method.zoom.closer_area or method.zoom.frame_area))
    looks = map_batches(lambda picture: _rows(method, *picture), pictures, "Looking at the frames", progress)
    taught = Rows(*map(np.concatenate, zip(*looks, strict=True)))
    memory = np.nan_to_num(method.memory.astype(np.float32))
    head = fit_head(taught, Rows(memory[:, :-1], memory[:, -1], np.ones(len(memory))), rng, progress)

    lesson = taught.descriptions[
        rng.choice(len(taught.weights), _LESSON_ROWS, p=taught.weights / taught.weights.sum())
    ]
    memory = np.vstack([memory, np.column_stack([lesson, head.chance(lesson)])])
    return replace(method, head=head, memory=rng.permutation(memory)[:_MAX_MEMORY].astype(np.float16))


def _closer_box(labels: np.ndarray, rng: np.random.Generator) -> Box:
    """A square such as a closer look takes: around a hand if one is labelled."""
    places = np.flatnonzero(is_hand(labels))
    y, x = divmod(rng.choice(places) if len(places) else rng.integers(labels.size), labels.shape[1])
    return Box(int(x), int(y), 1, 1).grown(round(min(labels.shape) * rng.uniform(0.17, 0.3)), labels.shape)


def _rows(method: Located, rgb: np.ndarray, labels: np.ndarray, area: int) -> Rows:
    descriptions = describe(method.network.run(rgb, input_size((rgb.shape[1], rgb.shape[0]), area)))
    grid = descriptions.shape[1::-1]
    hand, known = (
        cv2.resize(mask.astype(np.float32), grid, interpolation=cv2.INTER_AREA).ravel()
        for mask in (is_hand(labels), labels != int(Part.UNKNOWN))
    )
    descriptions = descriptions.reshape(len(hand), -1)
    targets = hand / np.maximum(known, 1e-6)
    interest = 0.2 + np.maximum(targets, sigmoid(descriptions[:, 0]))  # background is plentiful and easy
    return Rows(descriptions, targets, (interest * known).astype(np.float64))
