"""Looking inside the forest: one pixel's votes, the channels, and the features in use."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from handforest.labelling.sheet import Point
from handforest.support.progress import Progress
from handforest_app.window.state.events import Event
from handforest_app.window.state.jobs import Jobs
from handforest_app.window.state.layers import UNCERTAINTY, Layers
from handforest_app.window.state.player import Player
from handforest_app.window.state.screen import Screen

if TYPE_CHECKING:
    from handforest.inspection import Explanation


class Inspector:
    def __init__(self, jobs: Jobs, screen: Screen, player: Player) -> None:
        self.changed: Event[[]] = Event()
        self.active = False
        self.point: tuple[int, int] | None = None
        self.pane = -1  # which pane was clicked
        self.explanation: Explanation | None = None  # None also for a point outside every region
        self.channels: list[str] = []
        self._layers = Layers(alone=True)
        self._jobs = jobs
        self._screen = screen
        self._player = player
        self._explained: object = None  # the result that `explanation` is about
        self._listed: object = None  # the model that `channels` is about
        screen.changed.connect(self._follow)

    @property
    def layers(self) -> Layers:
        return self._layers if self.active else Layers()

    def activate(self, active: bool) -> None:
        self.active = active
        self._listed = self._explained = None  # or a model that is no longer used would stay in memory
        self._follow()
        self.changed.emit()

    def show(self, **layers: Any) -> None:
        """Set fields of `Layers`."""
        self._layers = replace(self._layers, **layers)
        self.changed.emit()

    def pick(self, point: Point, pane: int) -> None:
        self._player.play(False)
        self.point, self.pane, self._explained = (int(point[0] // 1), int(point[1] // 1)), pane, None
        self._follow()

    def _follow(self) -> None:
        picture = self._screen.picture
        pane = picture.panes[min(self.pane, len(picture.panes) - 1)] if picture else None
        if not (self.active and picture and pane and pane.segmenter and pane.result):
            self._forget_point()
            return
        frame, segmenter = picture.shot.frame, pane.segmenter
        if segmenter.model is not self._listed:
            self._listed = segmenter.model

            def list_channels(progress: Progress) -> list[str]:
                from handforest.inspection import channel_images

                return list(channel_images(segmenter, frame))

            self._jobs.start("channels", list_channels, self._set_channels)
        height, width = pane.rgb.shape[:2]
        point = self.point
        if self._player.playing or not (point and 0 <= point[0] < width and 0 <= point[1] < height):
            self._forget_point()
        elif pane.result is not self._explained:
            self._explained = pane.result

            def work(progress: Progress) -> "Explanation | None":
                from handforest.inspection import explain

                return explain(segmenter, frame, *point)

            self._jobs.start("explain", work, self._set_explanation)

    def _forget_point(self) -> None:
        if self.point:
            self._jobs.cancel("explain")
            self.point = None
            self._set_explanation(None)

    def _set_explanation(self, explanation: "Explanation | None") -> None:
        self.explanation = explanation
        self.changed.emit()

    def _set_channels(self, channels: list[str]) -> None:
        self.channels = channels
        if self._layers.instead not in (UNCERTAINTY, *channels):
            self._layers = replace(self._layers, instead=None)
        self.changed.emit()
