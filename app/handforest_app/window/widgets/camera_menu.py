"""The cameras by name, with the open one's controls."""

from collections.abc import Callable
from functools import partial

from PyQt5.QtWidgets import QMenu, QWidget

from handforest_app.window.commands.command import Commands
from handforest_app.window.kit.basics import literal
from handforest_app.window.state.devices import RESOLUTIONS
from handforest_app.window.state.session import Session


class CameraMenu(QMenu):
    def __init__(self, parent: QWidget, session: Session, commands: Commands) -> None:
        super().__init__("Cam&era", parent)
        self._session = session
        self._commands = commands
        self._resolutions = QMenu("&Resolution", self)
        self.aboutToShow.connect(session.devices.search)
        self.aboutToShow.connect(self._refresh)
        session.devices.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        devices, camera = session.devices, session.devices.camera
        self.clear()
        for device in devices.found or ():
            _add_choice(
                self,
                device.name,
                device.spec == session.player.spec,
                partial(session.player.open, device.spec),
            )
        if not devices.found:
            self.addAction("Looking for cameras…" if devices.found is None else "No camera found").setEnabled(
                False
            )
        if trouble := devices.realsense_trouble:
            self.addAction(
                "Why is there no RealSense?", lambda: session.notices.show("devices", trouble, "error")
            )
        self.addSeparator()
        self._resolutions.clear()
        for size in RESOLUTIONS:
            name = f"{size[0]}\N{MULTIPLICATION SIGN}{size[1]}"
            _add_choice(
                self._resolutions,
                name,
                bool(camera and camera.resolution == size),
                partial(devices.set_resolution, size),
            )
        self.addMenu(self._resolutions).setEnabled(camera is not None)
        self.addActions(self._commands[name] for name in ("exposure", "mirror", "record depth", "broadcast"))


def _add_choice(menu: QMenu, name: str, chosen: bool, choose: Callable[[], None]) -> None:
    action = menu.addAction(literal(name))
    action.setCheckable(True)
    action.setChecked(chosen)
    action.triggered.connect(lambda: choose())
