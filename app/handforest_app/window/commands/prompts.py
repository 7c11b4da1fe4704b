"""Commands that ask the user something first."""

from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtCore import QUrl
from PyQt5.QtGui import QDesktopServices
from PyQt5.QtWidgets import QFileDialog, QInputDialog, QWidget

from handforest.errors import InputError
from handforest.images import IMAGE_SUFFIXES
from handforest.progress import Progress
from handforest.sources import RECORDING_SUFFIXES
from handforest_app.window.state.capture import is_address
from handforest_app.window.state.session import Session
from handforest_app.window.widgets.depth_dialog import DepthDialog

if TYPE_CHECKING:
    from handforest.inspection import Usage


def open_file(window: QWidget, session: Session) -> None:
    from handforest.sources.video import VIDEO_SUFFIXES

    suffixes = sorted({*VIDEO_SUFFIXES, *IMAGE_SUFFIXES, *RECORDING_SUFFIXES})
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in suffixes)
    filters = f"Videos, images and recordings ({patterns});;All files (*)"
    options = QFileDialog.HideNameFilterDetails
    path, _ = QFileDialog.getOpenFileName(window, "Open", _last_folder(session), filters, options=options)
    if path:
        session.player.open(Path(path))


def open_folder(window: QWidget, session: Session) -> None:
    if folder := ask_folder(window, "Open a folder of images", _last_folder(session)):
        session.player.open(folder)


def open_depth(window: QWidget, session: Session) -> None:
    if folder := ask_folder(window, "Open a folder of depth images", _last_folder(session)):
        DepthDialog(window, session, folder).open()


def open_stream(window: QWidget, session: Session) -> None:
    address, accepted = QInputDialog.getText(window, "Open a stream", "Address (http://… or rtsp://…):")
    if accepted and (address := address.strip()):
        if not is_address(address):
            raise InputError("A stream's address begins with its protocol, such as http:// or rtsp://")
        session.player.open(address)


def go_to(window: QWidget, session: Session) -> None:
    player = session.player
    player.play(False)
    last = player.length - 1
    index, accepted = QInputDialog.getInt(
        window, "Go to frame", f"Frame, 0 to {last}:", player.position, 0, last
    )
    if accepted:
        player.seek(index)


def choose_captures(window: QWidget, session: Session) -> None:
    if folder := ask_folder(window, "Folder for snapshots and recordings", str(session.outputs.folder)):
        session.preferences.set(capture_folder=str(folder))


def choose_labels(window: QWidget, session: Session) -> None:
    if folder := ask_folder(window, "Folder for labelled frames", str(Path.home())):
        session.book.choose_folder(folder)
        session.labeller.reopen()


def show_labels(window: QWidget, session: Session) -> None:
    if session.book.store:
        show_folder(session.book.store.folder)


def show_usage(window: QWidget, session: Session) -> None:
    if not (choice := session.tuning.current):
        return
    model = choice.segmenter.model

    def count(progress: Progress) -> "Usage":
        from handforest.inspection import feature_usage

        return feature_usage(model)

    def show(usage: "Usage") -> None:
        from handforest_app.window.widgets.usage_dialog import UsageDialog

        UsageDialog(window, model.name, usage).show()

    session.jobs.start("usage", count, show, "Counting features")


def ask_folder(window: QWidget, title: str, start: str) -> Path | None:
    folder = QFileDialog.getExistingDirectory(window, title, start)
    return Path(folder) if folder else None


def show_folder(folder: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder)))


def _last_folder(session: Session) -> str:
    return next((str(Path(path).parent) for path in session.preferences.now.recent), "")
