"""The open source's labelled frames, saved in the background as they change."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from handforest.data.frames import Frame
from handforest.errors import HandforestError
from handforest.labelling.drawing import draw_labels
from handforest.labelling.folders import Labelled, find_folder
from handforest.labelling.store import LabelStore
from handforest.sources import Kind
from handforest.support.progress import Progress
from handforest.views import Style, picture
from handforest_app.window.state.events import Event
from handforest_app.window.state.jobs import Jobs
from handforest_app.window.state.notices import Notices
from handforest_app.window.state.preferences import Preferences

THUMBNAIL_HEIGHT = 112


@dataclass(frozen=True, eq=False)
class _Write:
    store: LabelStore
    labelled: tuple[Frame, np.ndarray] | None  # None deletes


def own_folder(labelled: Labelled, preferences: Preferences) -> tuple[str, Path]:
    """As `find_folder`. Labels under an earlier name are carried over to today's."""
    chosen = preferences.now.label_folders
    name, folder, earlier = find_folder(labelled, chosen)
    if earlier in chosen:
        preferences.set(label_folders={name if key == earlier else key: path for key, path in chosen.items()})
    elif earlier:
        with suppress(OSError):  # it is read-only or in use, and serves under its old name
            folder = folder.rename(folder.with_name(name))
    return name, folder


class LabelBook:
    """A write that fails, say on a full disk, is held in memory and tried again with the next one."""

    def __init__(self, notices: Notices, jobs: Jobs, preferences: Preferences) -> None:
        self.changed: Event[[]] = Event()
        self.leaving: Event[[]] = Event()  # the last chance to save to this store
        self.opened: Event[[]] = Event()
        self.saved: Event[[]] = Event()
        self.store: LabelStore | None = None
        self.thumbnails: dict[str, np.ndarray | None] = {}  # of each labelled frame; None until it is read
        self._notices = notices
        self._jobs = jobs
        self._preferences = preferences
        self.labelled: Labelled | None = None
        self._default_name = ""
        self._kind: Kind = "colour"
        self._unsaved: dict[tuple[Path, str], _Write] = {}
        self._queue_lock = threading.Lock()
        self._write_lock = threading.Lock()

    def open_for(self, labelled: Labelled) -> None:
        """Switch to the labels of this source."""
        if self.labelled and (self.labelled.first, self.labelled.kind) == (labelled.first, labelled.kind):
            return
        self.close()
        self.labelled, self._kind = labelled, labelled.kind
        try:
            self._default_name, folder = own_folder(labelled, self._preferences)
            self._open(LabelStore(folder, labelled.kind))
        except (HandforestError, OSError) as error:
            self._notices.fail("labels", error)

    def choose_folder(self, folder: Path) -> None:
        self._open(LabelStore(folder, self._kind))
        folders = self._preferences.now.label_folders | {self._default_name: str(folder)}
        self._preferences.set(label_folders=folders)
        self._preferences.save()  # an export reads it from there

    def close(self) -> None:
        if self.labelled:
            self.leaving.emit()
            self.labelled, self.store, self.thumbnails = None, None, {}
            self._jobs.cancel("thumbnails")
            self.changed.emit()

    def read(self, name: str) -> tuple[Frame, np.ndarray]:
        """One of the labelled frames, and its labels."""
        assert self.store
        write = self._unsaved.get((self.store.folder, name))
        return write.labelled if write and write.labelled else self.store.read_marks(name)

    def save(self, name: str, frame: Frame, labels: np.ndarray) -> None:
        self.thumbnails[name] = self._thumbnail(frame, labels)
        self._queue(name, (frame, labels.copy()))

    def delete(self, name: str) -> None:
        if name in self.thumbnails:
            del self.thumbnails[name]
            self._queue(name, None)

    def flush(self) -> None:
        """Write all that is unsaved, or raise the first error. May be called from any thread."""
        errors = []
        with self._write_lock:
            for key, write in self._unsaved.copy().items():
                try:
                    if write.labelled is None:
                        write.store.delete(key[1])
                    else:
                        write.store.save(key[1], *write.labelled)
                except (HandforestError, OSError) as error:
                    errors.append(error)
                    continue
                with self._queue_lock:
                    if self._unsaved.get(key) is write:
                        del self._unsaved[key]
        if errors:
            raise HandforestError(f"Some labels are not saved yet: {errors[0]}")

    def _queue(self, name: str, labelled: tuple[Frame, np.ndarray] | None) -> None:
        assert self.store
        with self._queue_lock:
            self._unsaved[self.store.folder, name] = _Write(self.store, labelled)
        self._jobs.start("labels", lambda progress: self.flush(), lambda _: self.saved.emit())
        self.changed.emit()

    def _open(self, store: LabelStore) -> None:
        self.leaving.emit()
        unsaved = self._unsaved.copy()  # first, since a write that ends now moves from here to the disk
        names = store.names()
        self.store, self.thumbnails = store, dict.fromkeys(names)
        for (folder, name), write in unsaved.items():
            if folder == store.folder and write.labelled:
                self.thumbnails[name] = self._thumbnail(*write.labelled)
            elif folder == store.folder:
                self.thumbnails.pop(name, None)
        self.opened.emit()
        self.changed.emit()

        def read(progress: Progress) -> dict[str, np.ndarray]:
            thumbnails: dict[str, np.ndarray] = {}
            for name in names:
                progress("Reading labels", len(thumbnails), len(names))
                with suppress(HandforestError):  # it is named when it is revisited or taught
                    thumbnails[name] = self._thumbnail(*store.read(name))
            return thumbnails

        def show(thumbnails: dict[str, np.ndarray]) -> None:
            for name, thumbnail in self.thumbnails.items():
                if thumbnail is None:
                    self.thumbnails[name] = thumbnails.get(name)
            self.changed.emit()

        self._jobs.start("thumbnails", read, show)

    def _thumbnail(self, frame: Frame, labels: np.ndarray) -> np.ndarray:
        height, width = labels.shape
        size = (min(max(1, width * THUMBNAIL_HEIGHT // height), 3 * THUMBNAIL_HEIGHT), THUMBNAIL_HEIGHT)
        small = cv2.resize(picture(frame, Style()), size)
        return draw_labels(small, cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST))
