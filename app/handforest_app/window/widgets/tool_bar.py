"""The few commands that are always in view."""

from PyQt5.QtCore import QSize, Qt
from PyQt5.QtGui import QResizeEvent
from PyQt5.QtWidgets import QAction, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from handforest.views import VIEWS
from handforest_app.window.commands.command import Commands
from handforest_app.window.kit import theme

ROOMY = 960  # in a narrower bar, buttons that have an icon lose their text


class ToolBar(QToolBar):
    def __init__(self, commands: Commands, cameras: QMenu) -> None:
        super().__init__("Tools")
        self.setMovable(False)
        self.setIconSize(QSize(18, 18))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        commands["open"].setIconText("Open")
        camera = QAction(theme.icon("camera"), "Camera", self)
        camera.setToolTip("Choose a camera  (Alt+E)")
        self.addActions([commands["open"], camera])
        button = self.widgetForAction(camera)
        camera.triggered.connect(lambda: cameras.popup(button.mapToGlobal(button.rect().bottomLeft())))
        self._add_space()
        self.addActions(commands[view] for view in VIEWS)
        self.addSeparator()
        self.addAction(commands["compare"])
        self._add_space()
        self.addActions(commands[name] for name in ("snapshot", "record", "export"))
        for button in self.findChildren(QToolButton):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def resizeEvent(self, event: QResizeEvent) -> None:
        styles = Qt.ToolButtonStyle
        self.setToolButtonStyle(
            styles.ToolButtonTextBesideIcon if self.width() > ROOMY else styles.ToolButtonIconOnly
        )
        super().resizeEvent(event)

    def _add_space(self) -> None:
        space = QWidget()
        space.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Preferred)
        self.addWidget(space)
