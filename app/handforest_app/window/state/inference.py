"""The thread that segments and draws the newest frame."""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from handforest.data.frames import Frame
from handforest.views import Style, render
from handforest_app.window.state.layers import Layers, difference, draw
from handforest_app.window.state.rereader import Rereader
from handforest_app.window.state.reviewed import Reviewed

if TYPE_CHECKING:
    from handforest.model.model import Model
    from handforest.pipeline.replay import Replay
    from handforest.pipeline.segmenter import Segmenter
    from handforest.results.segmentation import Segmentation

PATIENCE_SECONDS = 0.1  # how long the picture waits for its overlay while something compiles
next_serial = itertools.count().__next__


@dataclass(frozen=True, eq=False)
class Shot:
    """A frame on its way to the screen."""

    frame: Frame
    run: object = None  # shots that follow each other in one sequence share this; None for a lone still
    playing: bool = False
    in_source: bool = True  # whether the frame's index is a position in the open source
    earlier: Rereader | None = None  # if that is a recorded sequence
    at: float = field(default_factory=time.perf_counter)
    serial: int = field(default_factory=next_serial)


@dataclass(frozen=True)
class Setup:
    """What to do with each frame. Two segmenters give two panes, side by side."""

    segmenters: tuple["Segmenter", ...] = ()
    style: Style = field(default_factory=Style)
    layers: Layers = field(default_factory=Layers)
    mirror: bool = False  # whether the picture will be flipped
    beside: bool = False  # whether a frame with colour and depth shows both
    difference: bool = False  # whether the second of two panes shows where they differ
    reviewed: Reviewed | None = None


@dataclass(frozen=True, eq=False)
class Pane:
    rgb: np.ndarray
    segmenter: "Segmenter | None" = None
    result: "Segmentation | None" = None  # None while there is no model to ask
    seconds: float = 0.0  # that a frame takes of late; 0 while unknown


@dataclass(frozen=True, eq=False)
class Picture:
    shot: Shot
    setup: Setup
    panes: tuple[Pane, ...]  # the last one follows the controls
    timings: dict[str, float] = field(default_factory=dict)  # seconds in each stage
    beside: np.ndarray | None = None  # the same result on the frame's other picture
    is_reviewed: bool = False  # whether its hands have the timeline's ids

    @property
    def images(self) -> list[np.ndarray]:
        """From left to right."""
        return [pane.rgb for pane in self.panes] + ([] if self.beside is None else [self.beside])


def fits(model: "Model", frame: Frame) -> bool:
    return model.needs <= frame.holds


class _Lane:
    """One segmenter's place in a sequence, and its last result."""

    def __init__(self, segmenter: "Segmenter", run: object) -> None:
        from handforest.pipeline.stream import Stream
        from handforest.pipeline.tracking import Tracker

        self.run, self._segmenter, self._tracker = run, segmenter, Tracker()
        self._stream = Stream(segmenter, self._tracker)
        self._replay: Replay | None = None
        self._last: tuple[Shot, Segmentation] | None = None
        self.times: deque[float] = deque(maxlen=48)

    def result(self, shot: Shot) -> "Segmentation":
        if self._last is None or self._last[0] is not shot:
            self._last = shot, self._label(shot)
        return self._last[1]

    def _label(self, shot: Shot) -> "Segmentation":
        """A frame that stays on screen gets the labels that an export would give it."""
        if self.run is None:
            result = self._segmenter(shot.frame)
        elif shot.playing or not shot.earlier:
            result = self._stream.push(shot.frame)
        else:
            self._replay = self._replay or self._segmenter.replay(shot.earlier)
            result = self._replay.label(shot.frame.index, shot.frame)[1]
            result.hands = self._tracker.assign(result.hands, shot.frame.time)
        if (seconds := sum(result.timings.values())) < 1:  # or it waited for the compiler
            self.times.append(seconds)
        return result


class Inference(threading.Thread):
    """Keeps only the newest shot and the newest setup, so a slow model never builds up delay."""

    def __init__(self, publish: Callable[[Picture], None], fail: Callable[[Exception], None]) -> None:
        super().__init__(name="window-inference", daemon=True)
        self.compiling = False  # set from outside while Numba compiles
        self._publish = publish
        self._fail = fail
        self._changed = threading.Condition()
        self._wanted: tuple[Shot | None, Setup] = None, Setup()
        self._stopping = False
        self._busy_since: float | None = None
        self._warm = False  # whether the last picture had a result; a model's first waits for kernels to load
        self._lanes: dict[Segmenter, _Lane] = {}

    @property
    def shot(self) -> Shot | None:
        return self._wanted[0]

    @property
    def setup(self) -> Setup:
        return self._wanted[1]

    def submit(self, shot: Shot | None) -> None:
        """While the model is getting ready, the frame is also shown at once, without an overlay."""
        since, setup = self._busy_since, self.setup
        stuck = self.compiling and since and time.perf_counter() - since > PATIENCE_SECONDS
        if shot and (stuck or (setup.segmenters and not self._warm)):
            self._publish(_bare(shot, setup))  # first, so that it cannot replace its own overlay
        with self._changed:
            self._wanted = shot, self._wanted[1]
            self._changed.notify()

    def configure(self, setup: Setup) -> None:
        with self._changed:
            if setup != self._wanted[1]:
                self._wanted = self._wanted[0], setup
                self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()

    def run(self) -> None:
        task = None
        while True:
            with self._changed:
                while self._wanted is task and not self._stopping:
                    self._changed.wait()
                if self._stopping:
                    return
                shot, setup = task = self._wanted
            if shot is not None:
                self._busy_since = time.perf_counter()
                try:
                    picture = self._process(shot, setup)
                except Exception as error:
                    self._fail(error)
                    picture = _bare(shot, setup)
                self._busy_since = None
                self._publish(picture)

    def _process(self, shot: Shot, setup: Setup) -> Picture:
        segmenters = [each for each in setup.segmenters if fits(each.model, shot.frame)]
        if not segmenters:
            self._warm, self._lanes = False, {}
            return _bare(shot, setup)
        run = None if setup.layers.alone else shot.run
        kept = {each: lane for each, lane in self._lanes.items() if lane.run is run}
        for lane in kept.values() if set(segmenters) - set(kept) else ():
            lane.times = deque(list(lane.times)[-1:], lane.times.maxlen)  # time both sides on the same frames
        self._lanes = {each: kept.get(each) or _Lane(each, run) for each in segmenters}
        results = [self._lanes[each].result(shot) for each in segmenters]
        start, frame, style, is_reviewed, beside = time.perf_counter(), shot.frame, setup.style, False, None
        if setup.reviewed and shot.in_source:
            results[-1], is_reviewed = setup.reviewed.apply(frame, results[-1])
        images = [
            draw(frame, each, result, style, setup.layers, setup.mirror)
            for each, result in zip(segmenters, results, strict=True)
        ]
        if len(results) > 1 and setup.difference:
            images[-1] = difference(frame, results[0], results[1], style)
        elif len(results) == 1 and setup.beside and len(frame.holds) > 1:
            view = "hands" if style.view == "parts" else style.view  # with each hand's distance
            other = style.model_copy(update={"on_depth": not style.on_depth, "view": view})
            beside = render(frame, results[0], other, setup.mirror)
        times = (float(np.median(self._lanes[each].times or 0)) for each in segmenters)
        self._warm, panes = True, tuple(map(Pane, images, segmenters, results, times))
        timings = {**results[-1].timings, "draw": time.perf_counter() - start}
        return Picture(shot, setup, panes, timings, beside, is_reviewed)


def _bare(shot: Shot, setup: Setup) -> Picture:
    return Picture(shot, setup, (Pane(render(shot.frame, None, setup.style)),))
