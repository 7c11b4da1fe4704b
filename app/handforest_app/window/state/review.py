"""A recorded source's timeline, and the user's corrections to its results."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from handforest import sources
from handforest.errors import HandforestError
from handforest.labelling.folders import Labelled
from handforest.review import edits
from handforest.review.doubts import Stretch, Timeline
from handforest.review.edits import Edit, EditBook
from handforest.review.tracks import Tracks
from handforest.support.progress import Progress
from handforest_app.window.state.events import Event, Post
from handforest_app.window.state.history import History, Step
from handforest_app.window.state.jobs import Jobs
from handforest_app.window.state.label_book import LabelBook
from handforest_app.window.state.notices import Notices
from handforest_app.window.state.player import Player
from handforest_app.window.state.screen import Screen
from handforest_app.window.state.tuning import Tuning

if TYPE_CHECKING:
    from handforest.pipeline.segmenter import Segmenter
    from handforest.review.corrections import Painted

_SETTLING = 0.3  # seconds for which a slider or a brush must rest before work starts again


class Review:
    def __init__(
        self,
        post: Post,
        notices: Notices,
        jobs: Jobs,
        screen: Screen,
        player: Player,
        tuning: Tuning,
        book: LabelBook,
        history: History,
    ) -> None:
        self.changed: Event[[]] = Event()
        self.tracks: Tracks | None = None  # as edited
        self.timeline: Timeline | None = None
        self.export: Path | None = None  # that the tracks are from
        self.painted: tuple[Painted, ...] = ()
        self.stretch: Stretch | None = None  # the one last gone to
        self._post, self._notices, self._jobs, self._screen = post, notices, jobs, screen
        self._player, self._tuning, self._book, self._history = player, tuning, book, history
        self._labelled: Labelled | None = None
        self._segmenter: Segmenter | None = None
        self._edits: EditBook | None = None
        self._raw: Tracks | None = None
        self._derived_from: tuple[Edit, ...] = ()
        self._is_stale = False
        self._visited: list[Stretch] = []
        for event in (book.opened, book.saved):
            event.connect(self._read_painted)
        for event in (screen.changed, book.changed, tuning.changed):
            event.connect(self._follow)

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self._edits.edits if self._edits else ()

    @property
    def can_edit(self) -> bool:
        """Whether `tracks` have the last edit in them."""
        return bool(self._edits and self.tracks and self._derived_from is self.edits)

    def next_doubt(self) -> None:
        """Go to the worst stretch that has not been seen, and after the last to the worst again."""
        stretches, visited = self.timeline.stretches if self.timeline else [], self._visited
        unseen = (
            each for each in stretches if not any(old.first <= each.worst <= old.last for old in visited)
        )
        if not (stretch := next(unseen, None)):
            visited.clear()
        self.stretch = stretch = stretch or next(iter(stretches), None)
        if stretch:
            visited.append(stretch)
            self._player.play(False)
            self._player.seek(stretch.worst)
        else:
            self._notices.show(
                "review", "Nothing is doubtful" + " so far" * ("fill" in self._jobs.running) + "."
            )
        self.changed.emit()

    def edit(self, make: Callable[..., Edit], *arguments: Any) -> bool:
        """`make` is one of those in `review/edits.py`. Return whether it was made, and is on the disk."""
        if not (self.can_edit and self._edits):
            return False
        try:
            self._edits.add(edit := make(self.tracks, *arguments))
        except (HandforestError, OSError) as error:
            self._notices.fail("review", error)
            return False
        self._notices.clear("review")
        self._history.add(self._step(self._edits, edit))
        self._derive()
        return True

    def use_export(self) -> None:
        """Take the tracks of the one that was just made."""
        self._player.export = None
        if self._labelled and self._segmenter:
            self._find_tracks(self._labelled, self._segmenter)

    def _step(self, book: EditBook, edit: Edit) -> Step:
        def run(change: Callable[[], None]) -> None:
            change()
            self._derive()

        return Step(book, lambda: run(book.remove_last), lambda: run(lambda: book.add(edit)))

    def _follow(self) -> None:
        """Begin once there is an overlay, so as not to delay it."""
        labelled, choice = self._book.labelled, self._tuning.current
        if not (labelled and labelled.source.length):
            labelled = None
        if labelled is not self._labelled:
            self._open(labelled)
        is_ready = choice and not choice.trial and self._screen.has_result
        if labelled and choice and is_ready and choice.segmenter is not self._segmenter:
            self._segmenter = choice.segmenter
            self._read_painted()
            if not self.export:
                self._find_tracks(labelled, choice.segmenter)

    def _open(self, labelled: Labelled | None) -> None:
        self._history.forget(self._edits)
        self._labelled, self._segmenter, self._edits, self._visited = labelled, None, None, []
        self._raw = self.tracks = self.timeline = self.export = self.stretch = None
        self.painted = ()
        for topic in ("fill", "derive", "painted"):
            self._jobs.cancel(topic)
        try:
            if labelled:
                self._edits = EditBook.of(labelled)
                self._history.done[:0] = [self._step(self._edits, edit) for edit in self.edits]
        except (HandforestError, OSError) as error:
            self._notices.fail("review", error)
        self.changed.emit()

    def _find_tracks(self, labelled: Labelled, segmenter: "Segmenter") -> None:
        opened, is_first = self._player.export, self._raw is None

        def take(tracks: Tracks, export: Path | None = None) -> None:
            if (
                self._labelled is labelled
                and (export or self._segmenter is segmenter)
                and (export or not self.export)
            ):
                self._raw, self.export = tracks, export
                self._derive()

        def work(progress: Progress) -> tuple[Tracks, Path | None]:
            from handforest_app.window.state.filling import exported_tracks, fill

            if found := exported_tracks(labelled, opened):
                return found[::-1]
            time.sleep(0 if is_first else _SETTLING)
            progress("", 0, 0)
            show = lambda tracks: self._post(lambda: take(tracks))  # noqa: E731
            return fill(labelled, segmenter, show, lambda: self._player.playing, progress), None

        self._jobs.start("fill", work, lambda found: take(*found))

    def _read_painted(self) -> None:
        labelled, segmenter, store = self._labelled, self._segmenter, self._book.store
        if not (labelled and segmenter and store and labelled is self._book.labelled):
            return

        def work(progress: Progress) -> "tuple[Painted, ...]":
            from handforest.review.corrections import painted_frames

            time.sleep(_SETTLING)
            progress("", 0, 0)
            with sources.open(labelled.spec, **labelled.options) as source:
                return tuple(painted_frames(replace(labelled, source=source), store, segmenter, progress))

        def take(painted: "tuple[Painted, ...]") -> None:
            self.painted = painted
            self._derive()

        if self._book.thumbnails or self.painted:
            self._jobs.start("painted", work, take)

    def _derive(self) -> None:
        """One at a time, and off the interface's thread: ten hours take a moment."""
        raw, made, painted = self._raw, self.edits, self.painted
        self._is_stale = "derive" in self._jobs.running and not self._jobs.running["derive"].cancelled

        def work(progress: Progress) -> tuple[Tracks, Timeline]:
            assert raw
            tracks, kept = edits.edited(raw, made)
            tracks = replace(tracks, rows=tracks.rows[kept])
            return tracks, Timeline.of(tracks, [each.span for each in painted])

        def take(derived: tuple[Tracks, Timeline]) -> None:
            (self.tracks, self.timeline), self._derived_from = derived, made
            self._derive() if self._is_stale else self.changed.emit()

        if raw and not self._is_stale:
            self._jobs.start("derive", work, take)
        self.changed.emit()
