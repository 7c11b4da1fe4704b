"""The open source, and where in it we are."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from handforest import sources
from handforest.data.frames import Frame
from handforest.sources import Source, Spec
from handforest_app.window.state.capture import Capture, first_export, plays_at_once, try_export, try_source
from handforest_app.window.state.events import Event, Post
from handforest_app.window.state.inference import Shot
from handforest_app.window.state.jobs import Jobs
from handforest_app.window.state.notices import Notices, complaint
from handforest_app.window.state.preferences import Preferences
from handforest_app.window.state.rereader import Rereader
from handforest_app.window.state.screen import Screen

if TYPE_CHECKING:
    from handforest.exporting.record import Origin

MAX_RECENT = 8


class Player:
    def __init__(
        self, post: Post, notices: Notices, jobs: Jobs, preferences: Preferences, screen: Screen
    ) -> None:
        self.changed: Event[[]] = Event()
        self.opened: Event[[Frame]] = Event()  # a new source, with its first frame; not sent on reconnecting
        self.spec: Spec | None = None  # a file or folder is always a Path
        self.options: dict[str, Any] = {}  # for `handforest.open`
        self.source: Source | None = None  # None until it has given a frame
        self.first: Frame | None = None
        self.export: Path | None = None  # if the source was opened by way of its results
        self.reopening: Event[[Origin]] = Event()  # with how those were made
        self.playing = False
        self.position = 0  # the frame on screen, or the one being sought
        self.seeking = False
        self._post = post
        self._notices = notices
        self._jobs = jobs
        self._preferences = preferences
        self._screen = screen
        self._capture: Capture | None = None
        self._earlier: Rereader | None = None
        preferences.changed.connect(self._apply_preferences)
        screen.changed.connect(self._follow_screen)

    @property
    def length(self) -> int:
        """0 unless there is a source that can seek."""
        return (self.source and self.source.length) or 0

    def open(self, spec: Spec, **options: Any) -> None:
        """A file replaces an open source only once it has given a frame."""
        if isinstance(spec, Path) and (spec / "record.json").is_file():
            self._jobs.start(
                "open", lambda _: try_export(spec, options), lambda found: self._reopen(spec, *found)
            )
        elif isinstance(spec, Path) and (inner := first_export(spec)):
            self.open(inner, **options)
        elif self.source and isinstance(spec, Path):
            self._jobs.start(
                "open", lambda _: try_source(spec, options), lambda _: self._switch(spec, options)
            )
        else:
            self._switch(spec, options)

    def _reopen(self, folder: Path, spec: Spec, options: dict[str, Any], origin: "Origin | None") -> None:
        if origin:
            self.reopening.emit(origin)
        self._switch(spec, options)
        self.export = folder if origin else None

    def _switch(self, spec: Spec, options: dict[str, Any]) -> None:
        before = self._capture if spec == self.spec else None
        self.close()
        self.spec, self.options = spec, options
        self._earlier = Rereader(partial(sources.open, spec, **options))
        wishes = {"resolution": self._preferences.now.resolution, **options}
        self._capture = Capture(spec, wishes, listener := _Listener(self, self._earlier))
        listener.capture, self._capture.after = self._capture, before
        self._apply_preferences()
        self._jobs.adopt(self._capture)
        self.changed.emit()

    def close(self) -> None:
        self._jobs.cancel("open")
        self._notices.clear("open")
        if self._capture:
            self._capture.stop()
        if self._earlier:
            self._earlier.close()
        self._capture = self._earlier = self.spec = self.source = self.first = self.export = None
        self.playing, self.position, self.seeking = False, 0, False
        self._notices.clear("source")
        self._screen.clear()
        self.changed.emit()

    def play(self, playing: bool = True) -> None:
        if self._capture and self.source and playing != self.playing:
            if playing and self.position == self.length - 1 and not self._preferences.now.loop:
                self.seek(0)
            self.playing = playing
            self._capture.control(playing=playing)
            self._settle()
            self.changed.emit()

    def seek(self, index: int) -> None:
        if self._capture and self.length:
            self.position, self.seeking = min(max(index, 0), self.length - 1), True
            self._capture.control(seek=self.position)
            self.changed.emit()

    def step(self, frames: int) -> None:
        self.play(False)
        self.seek(self.position + frames)

    def show_still(self, frame: Frame) -> None:
        """Pause on a frame from elsewhere, such as one that was labelled earlier."""
        self.play(False)
        self._screen.inference.submit(Shot(frame, in_source=False))

    def _settle(self) -> None:
        """Playing may have dropped frames, so the one that it stopped on is labelled again."""
        shot = self._screen.inference.shot
        if not self.playing and shot and shot.playing and shot.earlier:
            self._screen.inference.submit(replace(shot, playing=False))

    def _apply_preferences(self) -> None:
        if self._capture:
            self._capture.control(speed=self._preferences.now.speed, loop=self._preferences.now.loop)

    def _follow_screen(self) -> None:
        if (picture := self._screen.picture) and picture.shot.in_source:
            index = picture.shot.frame.index
            if not self.seeking or index == self.position or (self.playing and picture.shot.playing):
                self.position, self.seeking = index, False

    def _on_opened(self, source: Source, first: Frame) -> None:
        reconnected, self.source = self.source is not None, source
        if source.live:
            self._notices.clear("source")
        if not reconnected:
            self.first, self.playing = first, plays_at_once(source)
            if isinstance(self.spec, Path):
                recent = dict.fromkeys([str(self.export or self.spec), *self._preferences.now.recent])
                self._preferences.set(recent=tuple(recent)[:MAX_RECENT])
            self.opened.emit(first)
        self.changed.emit()

    def _on_ended(self) -> None:
        self.playing = False
        self._settle()
        self.changed.emit()

    def _on_failed(self, error: Exception, retrying: bool) -> None:
        if not retrying and self.source is None:
            self.close()
        if retrying:
            self._notices.show("source", f"{complaint(error).rstrip('.')}. Trying again…", "waiting")
        else:
            self._notices.fail("source", error)


class _Listener:
    """Carries one capture thread's news to the player, until another source is opened."""

    def __init__(self, player: Player, earlier: Rereader) -> None:
        self._earlier: Rereader | None = earlier
        self.capture: Capture | None = None
        self._player = player
        self._run: object = None

    def opened(self, source: Source, first: Frame) -> None:
        self._run = object() if source.sequence else None
        if source.live or not source.sequence:
            self._earlier = None
        self._tell(lambda: self._player._on_opened(source, first))

    def captured(self, frame: Frame, playing: bool) -> None:
        if self.capture is self._player._capture:
            if self._earlier:
                self._earlier.keep(frame)
            self._player._screen.inference.submit(Shot(frame, self._run, playing, earlier=self._earlier))

    def ended(self) -> None:
        self._tell(self._player._on_ended)

    def skipped(self, error: Exception) -> None:
        self._tell(lambda: self._player._notices.fail("source", error))

    def failed(self, error: Exception, retrying: bool) -> None:
        self._tell(lambda: self._player._on_failed(error, retrying))

    def _tell(self, news: Callable[[], None]) -> None:
        self._player._post(lambda: news() if self.capture is self._player._capture else None)
