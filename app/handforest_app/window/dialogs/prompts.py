"""The commands that go through a dialog."""

from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtGui import QColor
from PyQt5.QtWidgets import QColorDialog, QInputDialog, QWidget

from handforest.data.images import IMAGE_SUFFIXES
from handforest.drawing.backgrounds import parse_background
from handforest.sources import RECORDING_SUFFIXES
from handforest.support.progress import Progress
from handforest_app.window.dialogs.common import ask_file, ask_folder, show_folder
from handforest_app.window.dialogs.depth import DepthDialog
from handforest_app.window.state.session import Session

if TYPE_CHECKING:
    from handforest.inspection import Usage


def open_file(window: QWidget, session: Session) -> None:
    from handforest.sources.video import VIDEO_SUFFIXES

    suffixes = {*VIDEO_SUFFIXES, *IMAGE_SUFFIXES, *RECORDING_SUFFIXES}
    if path := ask_file(window, "Open", _last_folder(session), "Videos, images and recordings", suffixes):
        session.player.open(path)


def open_folder(window: QWidget, session: Session) -> None:
    if folder := ask_folder(window, "Open a folder of images", _last_folder(session)):
        session.player.open(folder)


def open_depth(window: QWidget, session: Session) -> None:
    if folder := ask_folder(window, "Open a folder of depth images", _last_folder(session)):
        DepthDialog(window, session, folder).open()


def go_to(window: QWidget, session: Session) -> None:
    player = session.player
    player.play(False)
    last = player.length - 1
    index, accepted = QInputDialog.getInt(
        window, "Go to frame", f"Frame, 0 to {last}:", player.position, 0, last
    )
    if accepted:
        player.seek(index)


def choose_background(window: QWidget, session: Session) -> None:
    from handforest.sources.video import VIDEO_SUFFIXES

    suffixes = {*VIDEO_SUFFIXES, *IMAGE_SUFFIXES}
    if path := ask_file(window, "Background", _last_folder(session), "Images and videos", suffixes):
        session.preferences.set_style(view="cutout", **parse_background(str(path)))


def choose_backdrop(window: QWidget, session: Session) -> None:
    colour = QColorDialog.getColor(
        QColor(*session.preferences.now.style.backdrop), window, "Background colour"
    )
    if colour.isValid():
        session.preferences.set_style(view="cutout", backdrop=colour.getRgb()[:3], background="")


def choose_captures(window: QWidget, session: Session) -> None:
    if folder := ask_folder(window, "Folder for snapshots and recordings", str(session.outputs.folder)):
        session.preferences.set(capture_folder=str(folder))


def choose_labels(window: QWidget, session: Session) -> None:
    if folder := ask_folder(window, "Folder for labelled frames", str(Path.home())):
        session.book.choose_folder(folder)


def show_labels(session: Session) -> None:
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
        from handforest_app.window.dialogs.usage import UsageDialog

        UsageDialog(window, model.name, usage).show()

    session.jobs.start("usage", count, show, "Counting features")


def _last_folder(session: Session) -> str:
    return next((str(Path(path).parent) for path in session.preferences.now.recent), "")
