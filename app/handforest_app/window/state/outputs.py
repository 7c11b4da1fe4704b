"""What the window writes: snapshots, recordings and exports."""

import threading
from datetime import datetime
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import platformdirs
from PIL import Image

import handforest
from handforest.support.files import atomic
from handforest.support.progress import Progress
from handforest_app.window.state.events import Event, Post
from handforest_app.window.state.inference import Picture, Shot
from handforest_app.window.state.jobs import Jobs
from handforest_app.window.state.label_book import LabelBook
from handforest_app.window.state.notices import Notices
from handforest_app.window.state.player import Player
from handforest_app.window.state.preferences import Preferences
from handforest_app.window.state.screen import Screen
from handforest_app.window.state.tuning import Tuning

LONGEST_GAP = 0.5  # seconds: a pause takes no longer than this in a recording


def as_seen(picture: Picture, mirror: bool) -> np.ndarray:
    panes = [cv2.flip(rgb, 1) if mirror else rgb for rgb in picture.images]
    return panes[0] if len(panes) == 1 else np.hstack(panes)


class Recording:
    """The pictures on screen, going to a video file."""

    def __init__(self, path: Path) -> None:
        from handforest.exporting import Recorder

        self.path = path
        self.seconds = 0.0
        self._recorder: Recorder | None = Recorder(path)
        self._last: Shot | None = None
        self._lock = threading.Lock()

    def add(self, picture: Picture, mirror: bool) -> None:
        with self._lock:
            last, shot = self._last, picture.shot
            if self._recorder and (last is None or shot.at > last.at):
                self.seconds += min(shot.at - last.at, LONGEST_GAP) if last else 0
                self._last = shot
                self._recorder.add(as_seen(picture, mirror), self.seconds)

    def close(self) -> None:
        with self._lock:
            recorder, self._recorder = self._recorder, None
        if recorder:
            recorder.close()


class Outputs:
    def __init__(
        self,
        post: Post,
        notices: Notices,
        jobs: Jobs,
        preferences: Preferences,
        screen: Screen,
        player: Player,
        tuning: Tuning,
        book: LabelBook,
    ) -> None:
        self.changed: Event[[]] = Event()
        self.exported: Event[[]] = Event()
        self.recording: Recording | None = None
        self._post = post
        self._notices = notices
        self._jobs = jobs
        self._preferences = preferences
        self._screen = screen
        self._player = player
        self._tuning = tuning
        self._book = book

    @property
    def folder(self) -> Path:
        """Where snapshots and recordings go."""
        return Path(self._preferences.now.capture_folder or platformdirs.user_pictures_path() / "handforest")

    @property
    def can_export(self) -> bool:
        return bool(self._player.length and self._tuning.current and "export" not in self._jobs.running)

    def new_path(self, suffix: str) -> Path:
        return self.folder / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}{suffix}"

    def snapshot(self) -> None:
        if not (picture := self._screen.picture):
            return
        path, mirror = self.new_path(".png"), self._preferences.now.mirror

        def write(progress: Progress) -> None:
            with atomic(path) as partial:
                Image.fromarray(as_seen(picture, mirror)).save(partial, "PNG")

        self._jobs.start("snapshot", write, lambda _: self.announce("snapshot", path))

    def record(self, on: bool) -> None:
        if on and not self.recording and (picture := self._screen.picture):
            self.recording = Recording(self.new_path(".mp4"))
            self._add(picture)
            self._screen.taps["record"] = self._add
        elif not on and (recording := self.recording):
            self.recording = None
            self._screen.taps.pop("record", None)
            self._jobs.start(
                f"record {recording.path.name}",
                lambda _: recording.close(),
                lambda _: self.announce("record", recording.path),
            )
        self.changed.emit()

    def export(self, out: Path, formats: tuple[str, ...], **selection: Any) -> None:
        """Export the open source with the model, settings and style on screen."""
        spec, options, choice = self._player.spec, self._player.options, self._tuning.current
        if spec is None or choice is None:
            return
        self._preferences.set(export_folder=str(out), formats=formats)
        style = self._screen.inference.setup.style

        def work(progress: Progress) -> list[Path]:
            self._book.flush()
            return handforest.export(
                spec,
                out,
                formats,
                model=choice.segmenter,
                style=style,
                progress=progress,
                **selection,
                **options,
            )

        def announce(folders: list[Path]) -> None:
            self._notices.show("export", f"Exported to {folders[0]}", folder=folders[0])
            self.exported.emit()

        self._jobs.start("export", work, announce, "Exporting")

    def announce(self, topic: str, path: Path) -> None:
        self._notices.show(topic, f"Saved {path}", folder=path.parent)

    def _add(self, picture: Picture) -> None:
        try:
            if recording := self.recording:
                recording.add(picture, self._preferences.now.mirror)
        except Exception as error:
            self._screen.taps.pop("record", None)
            failure = error
            self._post(lambda: self.record(False))
            self._post(lambda: self._notices.fail("record", failure))
