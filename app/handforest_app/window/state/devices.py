"""The cameras on this machine, and the controls of the open one."""

from pathlib import Path

from handforest.errors import SourceError
from handforest.sources.camera import Camera
from handforest.sources.devices import Device, list_devices, list_webcams
from handforest.sources.realsense import RealSenseCamera
from handforest.sources.realsense_sdk import load_sdk
from handforest.support.progress import Progress
from handforest_app import system
from handforest_app.window.state.events import Event, Post
from handforest_app.window.state.jobs import Jobs
from handforest_app.window.state.notices import Notices
from handforest_app.window.state.outputs import Outputs
from handforest_app.window.state.player import Player
from handforest_app.window.state.preferences import Preferences

RESOLUTIONS = ((640, 360), (640, 480), (1280, 720), (1920, 1080))


class Devices:
    def __init__(
        self,
        post: Post,
        notices: Notices,
        jobs: Jobs,
        preferences: Preferences,
        player: Player,
        outputs: Outputs,
    ) -> None:
        self.changed: Event[[]] = Event()
        self.found: list[Device] | None = None  # None until the first search ends
        self.realsense_trouble = ""  # why no RealSense can be listed
        self.exposure_locked = False
        self._post = post
        self._notices = notices
        self._jobs = jobs
        self._preferences = preferences
        self._player = player
        self._outputs = outputs
        self._recorded: tuple[RealSenseCamera, Path] | None = None
        player.changed.connect(self._follow_player)

    @property
    def camera(self) -> Camera | None:
        return self._player.source if isinstance(self._player.source, Camera) else None

    @property
    def realsense(self) -> RealSenseCamera | None:
        return self._player.source if isinstance(self._player.source, RealSenseCamera) else None

    @property
    def recording_depth(self) -> bool:
        return self._recorded is not None

    def search(self, open_first: bool = False) -> None:
        def look(progress: Progress) -> tuple[list[Device], str]:
            if open_first and (webcams := list_webcams()):
                return webcams, ""
            return list_devices(), _realsense_trouble()

        def show(outcome: tuple[list[Device], str]) -> None:
            self.found, self.realsense_trouble = outcome
            if open_first and self.found and self._player.spec is None:
                self._player.open(self.found[0].spec)
            self.changed.emit()

        if "devices" not in self._jobs.running:
            self._jobs.start("devices", look, show)

    def set_resolution(self, resolution: tuple[int, int]) -> None:
        self._preferences.set(resolution=resolution)
        if self.camera and self._player.spec is not None:
            self._player.open(self._player.spec)

    def lock_exposure(self, locked: bool) -> None:
        self.exposure_locked = locked
        self._follow_player()
        self.changed.emit()

    def record_depth(self, on: bool) -> None:
        """Have the open RealSense write its own depth and colour to a file that can be replayed."""
        if on and (camera := self.realsense) and not self._recorded:
            path = self._outputs.new_path(".db3")

            def started(_: None) -> None:
                self._recorded = camera, path
                self._follow_player()

            self._player.play()
            self._jobs.start("record depth", lambda _: camera.start_recording(path), started)
        elif not on and self._recorded:
            (recorder, file), self._recorded = self._recorded, None
            self._jobs.start(
                f"record {file.name}",
                lambda _: recorder.stop_recording(),
                lambda _: self._outputs.announce("record", file),
            )

    def _follow_player(self) -> None:
        if self.camera:  # also after reconnecting
            self.camera.lock_exposure(self.exposure_locked, lambda: self._post(self._on_lock_refused))
        if self._recorded and self._recorded[0] is not self._player.source:
            self.record_depth(False)

    def _on_lock_refused(self) -> None:
        self.lock_exposure(False)
        self._notices.show("exposure", "This camera's exposure cannot be locked on this system.", "error")


def _realsense_trouble() -> str:
    if lacking := system.missing(system.REALSENSE):
        return f"For RealSense cameras, {system.advice(lacking)}"
    try:
        load_sdk()
    except SourceError as error:
        return str(error)
    return ""
