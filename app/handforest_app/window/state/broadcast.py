"""Sending the view to a virtual camera, which other programs can choose."""

from typing import TYPE_CHECKING

from handforest_app.window.state.events import Event, Post
from handforest_app.window.state.inference import Picture
from handforest_app.window.state.jobs import Jobs
from handforest_app.window.state.player import Player
from handforest_app.window.state.screen import Screen

if TYPE_CHECKING:
    from handforest.exporting.live import VirtualCamera


class Broadcast:
    """The Mask view goes out as a matte, and the others as they look. None is mirrored."""

    def __init__(self, post: Post, jobs: Jobs, screen: Screen, player: Player) -> None:
        self.changed: Event[[]] = Event()
        self.camera: VirtualCamera | None = None
        self._post = post
        self._jobs = jobs
        self._screen = screen
        self._player = player

    def switch(self, on: bool) -> None:
        if on and not self.camera and (picture := self._screen.picture) and self._player.source:
            from handforest.exporting.live import VirtualCamera

            self.camera = VirtualCamera("overlay", picture.setup.style, self._player.source.fps)
            self._send(picture)
            self._screen.taps["broadcast"] = self._send
        elif not on and (camera := self.camera):
            self.camera = None
            del self._screen.taps["broadcast"]
            self._jobs.start("broadcast", lambda _: camera.close())  # which raises what stopped it
        self.changed.emit()

    def _send(self, picture: Picture) -> None:
        if (camera := self.camera) and (result := picture.panes[-1].result):
            camera.style = picture.setup.style
            camera.picture = "matte" if camera.style.view == "mask" else "overlay"
            try:
                camera.send(picture.shot.frame, result)
            except Exception:
                self._post(lambda: self.switch(False))
