"""The way from any thread to Qt's."""

from collections.abc import Callable

from PyQt5.QtCore import QObject, Qt, pyqtSignal


class Poster(QObject):
    """`post` is the `Post` that the state is given. After `close`, what is posted is dropped."""

    _posted = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self._open = True
        self._posted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def post(self, function: Callable[[], object]) -> None:
        if self._open:
            self._posted.emit(function)

    def close(self) -> None:
        self._open = False

    def _run(self, function: Callable[[], object]) -> None:
        if self._open:
            function()
