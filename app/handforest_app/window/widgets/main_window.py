"""The window: it holds the other widgets, and takes drops and left-over keys."""

from importlib.metadata import version
from pathlib import Path

from PyQt5.QtCore import QByteArray, QSize, Qt, QTimer
from PyQt5.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PyQt5.QtWidgets import QAbstractButton, QMainWindow, QMessageBox, QWidget

from handforest.errors import HandforestError
from handforest_app.window.commands.bindings import bind_commands
from handforest_app.window.commands.command import SHARED_KEYS
from handforest_app.window.commands.words import GESTURES, TOPICS
from handforest_app.window.dialogs.common import confirm
from handforest_app.window.dialogs.shortcuts import ShortcutsDialog
from handforest_app.window.kit.basics import resize_within_screen, row
from handforest_app.window.poster import Poster
from handforest_app.window.state.session import Session
from handforest_app.window.widgets.menu_bar import MenuBar
from handforest_app.window.widgets.side_bar import SideBar
from handforest_app.window.widgets.stage import Stage
from handforest_app.window.widgets.status_bar import StatusBar
from handforest_app.window.widgets.tool_bar import ToolBar

SIZE = QSize(1280, 760)
ZOOM_STEP = 1.5
SAVE_DELAY = 500  # milliseconds after the last change of a preference


class MainWindow(QMainWindow):
    """After it closes, `session.join` waits for its threads."""

    def __init__(self) -> None:
        super().__init__()
        self._poster = Poster()
        self.session = session = Session(self._poster.post)
        self.commands = commands = bind_commands(self, session)
        self.stage = Stage(session, commands)
        self.side_bar = SideBar(session, commands)
        self._add_commands()
        self.menus = MenuBar(session, commands)
        self.tools = ToolBar(commands, self.menus.cameras)
        self.status = StatusBar(session, commands)
        self.setMenuBar(self.menus)
        self.addToolBar(self.tools)
        self.setStatusBar(self.status)
        self.setCentralWidget(QWidget())
        self.centralWidget().setLayout(row(self.stage, self.side_bar, spacing=0))
        self.setAcceptDrops(True)
        resize_within_screen(self, SIZE)
        if self.size() != SIZE:  # on a small screen, the picture needs all of it
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(QByteArray.fromBase64(session.preferences.now.geometry.encode()))
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)

        self._said_unsaved = False
        self._saver = QTimer(self)
        self._saver.setSingleShot(True)
        self._saver.timeout.connect(self._save_preferences)
        session.preferences.changed.connect(lambda: self._saver.start(SAVE_DELAY))
        session.changed.connect(self._refresh)
        session.changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = QKeySequence(event.key() | int(event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier))
        if event.key() == Qt.Key.Key_Escape:
            self.session.labeller.drop_polygon()
            self.session.selection.clear()
            self.session.notices.dismiss()
            self._set_full_screen(False)
            self.stage.focus()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):  # Qt gives it to buttons only in dialogs
            focused = self.focusWidget()
            if isinstance(focused, QAbstractButton):
                focused.click()
            elif focused is self.stage.panes.canvas and self.session.teacher.trial:
                self.stage.verdict.keep.click()
        elif keys.toString() in SHARED_KEYS:
            for command in self.commands.values():
                if command.shortcut() == keys and command.isEnabled():
                    command.trigger()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls())

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls()[:1]:
            self.session.player.open(Path(url.toLocalFile()) if url.isLocalFile() else url.toString())

    def closeEvent(self, event: QCloseEvent) -> None:
        session = self.session
        session.labeller.release()
        try:
            session.book.flush()
        except HandforestError as error:
            if not confirm(self, f"{error}\n\nClose anyway, and lose them?"):
                event.ignore()
                return
        session.preferences.set(geometry=self.saveGeometry().toBase64().data().decode())
        self._save_preferences()
        session.stop()
        self._poster.close()

    def _add_commands(self) -> None:
        add, canvas = self.commands.add, self.stage.panes.canvas
        add("zoom in", lambda: canvas.zoom_by(ZOOM_STEP))
        add("zoom out", lambda: canvas.zoom_by(1 / ZOOM_STEP))
        add("full screen", self._set_full_screen, checked=self.isFullScreen)
        add("shortcuts", self._show_shortcuts)
        add("about", self._show_about)
        add("quit", self.close)

    def _set_full_screen(self, on: bool) -> None:
        if on != self.isFullScreen():
            self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
            self.session.changed.emit()

    def _show_shortcuts(self) -> None:
        topics = {
            topic: {self.commands[name].keys: words.tip for name, words in entries.items() if words.keys}
            for topic, entries in TOPICS.items()
        }
        ShortcutsDialog(self, {"On the picture": GESTURES} | topics).show()

    def _show_about(self) -> None:
        about = f"handforest {version('handforest')}\n\nLabels every hand pixel, live, on an ordinary CPU."
        QMessageBox.about(self, "About handforest", f"{about}\nFree software under the GNU GPL, version 3.")

    def _save_preferences(self) -> None:
        try:
            self.session.preferences.save()
        except OSError as error:
            if not self._said_unsaved:  # on a read-only home, every control would say it again
                self._said_unsaved = True
                self.session.notices.show("preferences", f"Settings cannot be remembered: {error}")

    def _refresh(self) -> None:
        source, bare = self.session.player.source, self.isFullScreen()
        self.setWindowTitle(f"{source.name} \N{EN DASH} handforest" if source else "handforest")
        for widget in (self.menus, self.tools, self.status):
            widget.setVisible(not bare)
        self.side_bar.setVisible(not bare and self.session.screen.picture is not None)
        self.stage.show_only_picture(bare)
