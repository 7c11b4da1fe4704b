"""Teach the locator where hands are, by fitting a head on its features; then teach the forest."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from handforest.data.boxes import Box
from handforest.data.labels import PARTS, Part, is_hand
from handforest.datasets.samples import Sample, check_samples
from handforest.errors import ModelError
from handforest.methods.hands.locator import Locator, input_size
from handforest.methods.hands.maps import CELL, centre_map
from handforest.methods.hands.method import Hands
from handforest.methods.hands.options import Presence
from handforest.model.model import Model
from handforest.nets.perceptron import Fitting, fit_perceptron, sigmoid
from handforest.support.batches import map_batches
from handforest.support.progress import Progress
from handforest.teaching.colour import varied_frames, with_new_trees
from handforest.training.augment import Labelled

_LESSON_ROWS = 2000  # added to the memory, so that the next lesson does not undo this one
_OWN_TREES = slice(4)  # the first, which training grew: trees from lesson upon lesson would drift
_MAX_MEMORY = 40_000
_STEPS, _BATCH = 1000, 256  # each step takes that many taught rows, and as many that hold the old answers
_FITTING = Fitting(units=96, rate=0.01, noise=0.3)
# A lesson reaches only the locator's centres and skin, so the reader and the sizes must not outvote those.
_TAUGHT_PRESENCE = Presence(first=(0.7, 0.5), closer=(1.0, 0.6), reader=0.15, surprise=-1)


class _Rows(NamedTuple):
    cells: np.ndarray  # (N, D) float32, from `Cells.rows`
    targets: np.ndarray  # (N, 1 or 2): the share of each cell that is hand, and its centre map
    weights: np.ndarray  # (N,) float64: how often each is drawn


def teach_hands(
    method: Hands, model: Model, samples: Sequence[Sample], seed: int, progress: Progress
) -> Model:
    rng = np.random.default_rng(seed)
    frames = varied_frames(model, samples, rng)
    judgement = method.options.judgement.model_copy(update={"presence": _TAUGHT_PRESENCE})
    options = method.options.model_copy(update={"judgement": judgement})
    method = replace(method, options=options, locator=_with_new_head(method, frames, rng, progress))
    parts = not check_samples(samples).isdisjoint(PARTS)
    near = replace(method, options=method.options.model_copy(update={"search_area": 0}))  # thrice as fast
    return replace(
        with_new_trees(replace(model, method=near), frames, _OWN_TREES, parts, progress), method=method
    )


def _with_new_head(
    method: Hands, frames: list[Labelled], rng: np.random.Generator, progress: Progress
) -> Locator:
    locator, options, n_taught = method.locator, method.options, method.locator.n_taught
    if locator.memory is None or not len(locator.memory):
        raise ModelError("this model keeps no memory of its training, so it cannot be taught")
    looks = []
    for frame in frames:
        looks.append((frame, Box(0, 0, *frame.parts.shape[::-1]), options.frame_area))
        looks.append((frame, _closer_box(frame, rng), options.closer_area or options.frame_area))
    rows = map_batches(lambda look: _rows(locator, *look), looks, "Looking at the frames", progress)
    taught = _Rows(*map(np.concatenate, zip(*rows, strict=True)))

    memory = np.nan_to_num(locator.memory.astype(np.float32))
    cells, targets = (
        np.vstack([taught.cells, memory[:, :-n_taught]]),
        np.vstack([taught.targets, memory[:, -n_taught:]]),
    )
    batches = np.hstack([_draw(taught.weights, rng), _draw(np.ones(len(memory)), rng) + len(taught.weights)])
    report = partial(progress, "Teaching where to look")
    head = fit_perceptron(cells, targets, batches, _FITTING, rng, cells[:, :n_taught].copy(), report)

    lesson = taught.cells[
        rng.choice(len(taught.weights), _LESSON_ROWS, p=taught.weights / taught.weights.sum())
    ]
    memory = np.vstack([memory, np.hstack([lesson, sigmoid(lesson[:, :n_taught] + head(lesson))])])
    return replace(locator, head=head, memory=rng.permutation(memory)[:_MAX_MEMORY].astype(np.float16))


def _closer_box(frame: Labelled, rng: np.random.Generator) -> Box:
    """A square such as a closer look takes: around a hand if one is labelled."""
    shape, places = frame.parts.shape, np.flatnonzero(is_hand(frame.parts))
    y, x = divmod(rng.choice(places) if len(places) else rng.integers(frame.parts.size), shape[1])
    return Box(int(x), int(y), 1, 1).grown(round(min(shape) * rng.uniform(0.17, 0.4)), shape)


def _rows(locator: Locator, frame: Labelled, box: Box, area: int) -> _Rows:
    cells = locator.look_untaught(frame.rgb[box.slices], input_size(box.size, area)).rows()
    parts, grid = frame.parts[box.slices], (cells.shape[1], cells.shape[0])

    def shares(mask: np.ndarray) -> np.ndarray:
        return cv2.resize(mask.astype(np.float32), grid, interpolation=cv2.INTER_AREA)

    known, centres = shares(parts != int(Part.UNKNOWN)), np.zeros(grid[::-1], np.float32)
    owners = frame.owners[box.slices] * is_hand(parts, forearm=False)
    for owner in range(1, owners.max() + 1):
        moments = cv2.moments(shares(owners == owner))
        if moments["m00"] > 0.5:
            middle = (np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5) * CELL - 0.5
            np.maximum(centres, centre_map(centres.shape, middle, CELL * moments["m00"] ** 0.5), out=centres)
    targets = np.dstack([shares(is_hand(parts)) / np.maximum(known, 1e-6), centres])[..., : locator.n_taught]
    doubts = np.maximum(targets, sigmoid(cells[..., : locator.n_taught]))
    interest = 0.2 + doubts.sum(axis=2)  # background is plentiful and easy
    return _Rows(
        cells.reshape(known.size, -1),
        targets.reshape(known.size, -1),
        (interest * known).ravel().astype(np.float64),
    )


def _draw(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(steps, batch) row numbers. It is `rng.choice`, less its slow search for each draw."""
    counts = rng.multinomial(_STEPS * _BATCH, weights / weights.sum())
    return rng.permutation(np.repeat(np.arange(len(counts)), counts)).reshape(_STEPS, _BATCH)
