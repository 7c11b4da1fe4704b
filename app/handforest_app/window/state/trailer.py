"""A recording of the demo, which plays on the very first start while the demo's renderer compiles."""

import itertools
import time
from functools import partial
from importlib import resources
from pathlib import Path

from handforest import sources
from handforest.data.frames import Frame
from handforest.support.progress import Progress
from handforest_app.window.state.capture import is_demo
from handforest_app.window.state.events import Post
from handforest_app.window.state.inference import Shot
from handforest_app.window.state.jobs import Jobs
from handforest_app.window.state.player import Player
from handforest_app.window.state.screen import Screen

RECORDING = Path(str(resources.files("handforest_assets") / "demo.mp4"))  # docs/screenshots.py makes it


class Trailer:
    def __init__(self, post: Post, jobs: Jobs, screen: Screen, player: Player) -> None:
        self._post = post
        self._jobs = jobs
        self._screen = screen
        self._player = player
        self._reached: int | None = None
        screen.began_compiling.connect(self._start)
        player.changed.connect(self._stop)

    @property
    def _wanted(self) -> bool:
        return is_demo(self._player.spec) and self._player.source is None

    def _start(self) -> None:
        if self._wanted and "trailer" not in self._jobs.running:
            self._jobs.start("trailer", self._play)

    def _stop(self) -> None:
        if not self._wanted:
            self._jobs.cancel("trailer")
            reached, self._reached = self._reached, None
            if reached and is_demo(self._player.spec):
                self._player.seek(reached)

    def _play(self, progress: Progress) -> None:
        with sources.open(RECORDING) as source:
            for index in itertools.cycle(range(source.length or 0)):
                progress("", 0, 0)  # raises when the job is cancelled
                due = time.perf_counter() + 1 / source.fps
                source.seek(index)
                self._post(partial(self._show, source.read()))
                time.sleep(max(0, due - time.perf_counter()))

    def _show(self, frame: Frame | None) -> None:
        if frame and self._wanted:
            self._reached = frame.index
            self._screen.inference.submit(Shot(frame, in_source=False))
