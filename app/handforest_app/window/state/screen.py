"""The picture on screen, and the hand-over to it from the inference thread."""

import threading
from collections.abc import Callable

from handforest_app.window.state.events import Event, Post
from handforest_app.window.state.inference import Inference, Picture, next_serial
from handforest_app.window.state.notices import Notices


class Screen:
    def __init__(self, post: Post, notices: Notices) -> None:
        self.changed: Event[[]] = Event()
        self.began_compiling: Event[[]] = Event()
        self.picture: Picture | None = None
        self.taps: dict[str, Callable[[Picture], None]] = {}  # called on the thread that drew the picture
        self.inference = Inference(self._publish, self._fail)
        self._post = post
        self._notices = notices
        self._lock = threading.Lock()
        self._waiting: Picture | None = None
        self._oldest = 0  # the serial below which a picture comes too late
        self._failure = ""

    @property
    def has_result(self) -> bool:
        return bool(self.picture and self.picture.panes[-1].result)

    def clear(self) -> None:
        """Forget the last source's frames, also those still on their way."""
        self.inference.submit(None)
        with self._lock:
            self._waiting, self._oldest = None, next_serial()
        self.picture = None
        self._notices.clear("compiling")
        self.changed.emit()

    def _publish(self, picture: Picture) -> None:
        with self._lock:
            if picture.shot.serial < self._oldest:
                return
            announced = self._waiting is not None
            self._waiting, self._oldest = picture, picture.shot.serial
        if not announced:
            self._post(self._take)
        for tap in self.taps.copy().values():
            tap(picture)

    def _take(self) -> None:
        with self._lock:
            picture, self._waiting = self._waiting, None
        if picture is None:
            return
        if picture.panes[-1].result is not None:
            self._failure = ""
            self._notices.clear("inference")
            if not self.inference.compiling:
                self._notices.clear("compiling")
        self.picture = picture
        self.changed.emit()

    def _fail(self, error: Exception) -> None:
        if self._failure != str(error):  # say it once, not for every frame
            self._failure = str(error)
            self._post(lambda: self._notices.fail("inference", error))

    def report_compiling(self, compiling: bool) -> None:
        """May be called from any thread."""
        self.inference.compiling = compiling
        if compiling:
            self._post(self._announce_compiling)
        else:
            self._post(self._after_compiling)

    def _announce_compiling(self) -> None:
        text = "Compiling for this computer's processor. This happens only once."
        self._notices.show("compiling", text, "waiting")
        self.began_compiling.emit()

    def _after_compiling(self) -> None:
        if not self.inference.compiling and self.has_result:
            self._notices.clear("compiling")
