"""The menus."""

from pathlib import Path

from PyQt5.QtWidgets import QMenu, QMenuBar

from handforest.views import VIEWS
from handforest_app.window.commands.command import Commands
from handforest_app.window.kit.basics import literal
from handforest_app.window.state.session import Session
from handforest_app.window.widgets.camera_menu import CameraMenu

# Each menu is groups of commands, with a line between groups.
MENUS = {
    "&File": (
        ("open", "folder", "depth", "stream", "demo"),
        ("scenery", "backdrop"),
        ("snapshot", "record", "export", "captures"),
        ("close", "quit"),
    ),
    "&Play": (("play", "back", "forward", "start", "end", "go"), ("slower", "faster", "loop", "sequence")),
    "&View": (
        VIEWS,
        ("on depth", "beside"),
        ("compare", "difference"),
        ("zoom in", "zoom out", "fit", "full screen"),
        ("Tune", "Inspect", "Speed"),
    ),
    "R&eview": (("doubt", "next hand"), ("swap", "remove", "split", "join"), ("undo", "redo")),
    "&Label": (
        ("Label",),
        ("grabcut", "accept", "delete"),
        ("teach",),
        ("labels", "show labels"),
    ),
    "&Help": (("shortcuts", "about"), ("reset",)),
}


class MenuBar(QMenuBar):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        menus = {title: self.addMenu(title) for title in MENUS}
        for title, groups in MENUS.items():
            menus[title].setToolTipsVisible(True)
            for group in groups:
                menus[title].addSeparator()
                menus[title].addActions(commands[name] for name in group)
        self.cameras = CameraMenu(self, session, commands)
        self.insertMenu(menus["&Play"].menuAction(), self.cameras)
        self.recent = QMenu("Open rece&nt", self)
        self.recent.aboutToShow.connect(self._list_recent)
        menus["&File"].insertMenu(commands["demo"], self.recent)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._session.preferences.now.recent:
            self.recent.addAction(literal(path), lambda path=path: self._session.player.open(Path(path)))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)
