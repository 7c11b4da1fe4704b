"""All of one window's state, wired together."""

import time
from typing import TYPE_CHECKING

from handforest.data.frames import Frame
from handforest.errors import InputError
from handforest.labelling.folders import Labelled
from handforest.support.progress import Progress
from handforest_app.window.state.broadcast import Broadcast
from handforest_app.window.state.capture import is_demo
from handforest_app.window.state.devices import Devices
from handforest_app.window.state.events import Event, Post
from handforest_app.window.state.history import History
from handforest_app.window.state.inference import Setup
from handforest_app.window.state.inspector import Inspector
from handforest_app.window.state.jobs import Jobs
from handforest_app.window.state.label_book import LabelBook
from handforest_app.window.state.labeller import Labeller
from handforest_app.window.state.meter import Meter
from handforest_app.window.state.notices import Notices
from handforest_app.window.state.outputs import Outputs
from handforest_app.window.state.player import Player
from handforest_app.window.state.preferences import Preferences
from handforest_app.window.state.review import Review
from handforest_app.window.state.reviewed import Reviewed
from handforest_app.window.state.screen import Screen
from handforest_app.window.state.selection import Selection
from handforest_app.window.state.teacher import Teacher
from handforest_app.window.state.trailer import Trailer
from handforest_app.window.state.tuning import Tuning
from handforest_app.window.state.viewport import Viewport

if TYPE_CHECKING:
    from handforest.exporting.record import Origin
    from handforest_app.window.state.compiling import CompileWatch


class Session:
    def __init__(self, post: Post) -> None:
        self.changed: Event[[]] = Event()  # anything but the picture, which changes with every frame
        self.notices = notices = Notices()
        self.preferences = preferences = Preferences()
        self.jobs = jobs = Jobs(post, notices)
        self.screen = screen = Screen(post, notices)
        self.player = player = Player(post, notices, jobs, preferences, screen)
        self.tuning = tuning = Tuning(notices, jobs, preferences)
        self.book = LabelBook(notices, jobs, preferences)
        self.outputs = Outputs(post, notices, jobs, preferences, screen, player, tuning, self.book)
        self.broadcast = Broadcast(post, jobs, screen, player)
        self.devices = Devices(post, notices, jobs, preferences, player, self.outputs)
        history = History()
        self.labeller = Labeller(notices, jobs, preferences, screen, player, self.book, history)
        self.review = Review(post, notices, jobs, screen, player, tuning, self.book, history)
        self.selection = Selection(screen, player, self.review)
        self.teacher = Teacher(notices, jobs, player, tuning, self.book)
        self.inspector = Inspector(jobs, screen, player)
        self.viewport = Viewport()
        self.meter = Meter()
        self._trailer = Trailer(post, jobs, screen, player)
        self._compile_watch: CompileWatch | None = None
        self._had_picture = False

        self.labeller.changed.connect(lambda: self.teacher.warm_up() if self.labeller.page else None)
        player.opened.connect(self._on_opened)
        player.reopening.connect(self._ask_as_exported)
        self.outputs.exported.connect(self.review.use_export)
        player.changed.connect(self._watch_compiling)
        screen.changed.connect(self._on_picture)
        screen.changed.connect(self._watch_reach)
        for part in (player, tuning):
            part.changed.connect(self._open_labels)
        for shaping in (preferences, tuning, self.inspector, self.review, self.labeller):
            shaping.changed.connect(self._configure)
        parts = (preferences, jobs, player, tuning, self.outputs, self.devices, self.book, self.labeller)
        for each in (*parts, self.inspector, self.broadcast, self.review, self.selection):
            each.changed.connect(self.changed.emit)
        self._configure()
        jobs.adopt(screen.inference)

    def reset_settings(self) -> None:
        self.preferences.reset()
        self.devices.lock_exposure(False)
        self.viewport.fit()
        if not self.teacher.trial:
            self.tuning.reset()

    def stop(self) -> None:
        """Tell every thread to end. Files that are being written are finished first."""
        self.outputs.record(False)
        self.broadcast.switch(False)
        self.player.close()
        self.screen.inference.stop()
        for topic in list(self.jobs.running):
            self.jobs.cancel(topic)

    def join(self, seconds: float) -> bool:
        """Wait for the threads after `stop`, and return whether all have ended."""
        deadline = time.monotonic() + seconds
        for thread in self.jobs.threads:
            thread.join(None if thread.name.startswith("window-record") else deadline - time.monotonic())
        if self._compile_watch:
            self._compile_watch.close()
            self._compile_watch = None
        self.teacher.close()
        return not any(thread.is_alive() for thread in self.jobs.threads)

    def _on_opened(self, first: Frame) -> None:
        self.meter.reset()
        self.viewport.fit()
        self.tuning.suit(first)

    def _ask_as_exported(self, origin: "Origin") -> None:
        self.tuning.ask_for(origin.model, origin.settings.model_dump())

    def _watch_compiling(self) -> None:
        """Begin when kernels are first needed: after a source's first frame, or before the demo's."""

        def watch(progress: Progress) -> None:
            from handforest_app.window.state.compiling import CompileWatch

            self._compile_watch = CompileWatch(self.screen.report_compiling)

        needed = self.player.source or is_demo(self.player.spec)
        if needed and self._compile_watch is None and "watch" not in self.jobs.running:
            self.jobs.start("watch", watch)

    def _on_picture(self) -> None:
        """A paused picture decides which hands can be chosen."""
        if self._had_picture != (self.screen.picture is not None) or not self.player.playing:
            self._had_picture = self.screen.picture is not None
            self.changed.emit()

    def _watch_reach(self) -> None:
        """Say why depth that is all out of range shows no hands, for as long as it is."""
        picture, current = self.screen.picture, self.tuning.current
        try:
            if picture and current:
                current.segmenter.check_reach([picture.shot.frame])
            self.notices.clear("reach")
        except InputError as error:
            if "reach" not in self.notices.current:
                self.notices.show("reach", f"In this frame, {error}.", "waiting")

    def _configure(self) -> None:
        now, current = self.preferences.now, self.tuning.current
        style = now.style
        if current:
            style = style.model_copy(update=current.segmenter.settings.model_dump(include={"near", "far"}))
        segmenters = tuple(choice.segmenter for choice in (self.tuning.pinned, current) if choice)
        review, is_plain = self.review, len(segmenters) == 1 and not self.inspector.active
        reviewed = Reviewed(review.tracks, review.edits, review.painted, not self.labeller.active)
        self.screen.inference.configure(
            Setup(
                segmenters,
                style,
                self.inspector.layers,
                now.mirror,
                now.beside and is_plain and not self.labeller.active,
                self.tuning.difference,
                reviewed if is_plain and (review.tracks or review.edits or review.painted) else None,
            )
        )
        if self.viewport.mirror != now.mirror:
            self.viewport.mirror = now.mirror
            self.viewport.changed.emit()

    def _open_labels(self) -> None:
        spec, source, current = self.player.spec, self.player.source, self.tuning.current
        if spec is not None and source and current and (first := self.player.first):
            self.book.open_for(
                Labelled(spec, self.player.options, source, first, current.segmenter.model.kind)
            )
        else:
            self.book.close()
