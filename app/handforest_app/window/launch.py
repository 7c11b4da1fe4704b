"""Starting Qt and the window, and ending the process when it closes."""

import gc
import os
import signal
import sys
from functools import cache
from typing import Any

import cv2
from PyQt5.QtCore import QMessageLogContext, Qt, QTimer, QtMsgType, qInstallMessageHandler
from PyQt5.QtWidgets import QApplication

from handforest.sources import Spec
from handforest.threads import thread_count
from handforest_app.window.kit.theme import apply_theme
from handforest_app.window.widgets.main_window import MainWindow

CLOSING_SECONDS = 8.0
SWITCH_INTERVAL = 0.0005  # seconds. At Python's 5 ms, a thread that compiles or imports starves the picture.


def start_qt() -> QApplication:
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_EnableHighDpiScaling)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseHighDpiPixmaps)
    QApplication.setHighDpiScaleFactorRoundingPolicy(Qt.HighDpiScaleFactorRoundingPolicy.PassThrough)
    qInstallMessageHandler(_exit_if_fatal)
    app = QApplication(["handforest"])
    qInstallMessageHandler(None)
    apply_theme(app)
    sys.setswitchinterval(SWITCH_INTERVAL)
    cv2.setNumThreads(max(1, thread_count() - 1))  # its idle threads spin, so leave a core for painting
    return app


def open_window(
    spec: Spec | None = None,
    options: dict[str, Any] | None = None,
    model: str | None = None,
    settings: dict[str, Any] | None = None,
) -> MainWindow:
    """Show a window on `spec`, or on the first camera. `options` go to `handforest.open`."""
    window = MainWindow()
    session = window.session
    sys.excepthook = lambda kind, error, trace: session.notices.fail("command", error)  # PyQt would abort
    session.tuning.ask_for(model, settings or {})
    if spec is None:
        session.devices.search(open_first=True)
    else:
        session.player.open(spec, **options or {})
    session.screen.changed.connect(lambda: session.screen.has_result and _settle_memory())
    window.show()
    return window


def run(*request: Any) -> None:
    """Take the arguments of `open_window`, and return when the user has closed it."""
    app = start_qt()
    window = open_window(*request)
    for interrupt in (signal.SIGINT, signal.SIGTERM):
        signal.signal(interrupt, lambda *_: QTimer.singleShot(0, window.close))
    heartbeat = QTimer()  # Python handles a signal only when it next runs
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start(500)
    app.exec()
    sys.excepthook = sys.__excepthook__
    if not window.session.join(CLOSING_SECONDS):
        os._exit(0)  # a compiler or a driver cannot be interrupted, and all files are written


@cache
def _settle_memory() -> None:
    """Hide all that has been loaded from the garbage collector, whose full pass would cost three frames."""
    gc.freeze()


def _exit_if_fatal(level: QtMsgType, context: QMessageLogContext, message: str | None) -> None:
    if level == QtMsgType.QtFatalMsg:  # Qt would abort when this returns
        print(
            "handforest: the window needs a display, and none could be opened. "
            "Without one, use `handforest export` or `handforest live`.",
            file=sys.stderr,
            flush=True,
        )
        os._exit(1)
