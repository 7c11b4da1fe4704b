"""Zoom, pan and mirror: where the frame lies in a pane."""

from handforest.labelling.sheet import Point
from handforest_app.window.state.events import Event

Size = tuple[int, int]  # width and height
MAX_ZOOM = 64.0


class Viewport:
    """Panes that are compared share one, so they zoom and pan together."""

    def __init__(self) -> None:
        self.changed: Event[[]] = Event()
        self.zoom = 1.0  # 1 fits the frame into the pane
        self.mirror = False
        self._centre = [0.5, 0.5]  # the point in the middle of the pane, as a share of the frame's sides

    def placement(self, frame: Size, pane: Size) -> tuple[Point, Point]:
        """The scale and offset in x and y: the frame's `point` is at `scale * point + offset`."""
        scale = self.zoom * min(pane[0] / frame[0], pane[1] / frame[1])
        scales = (-scale if self.mirror else scale, scale)
        centre = self._centre_within(frame, pane, scale)
        x, y = (pane[axis] / 2 - scales[axis] * centre[axis] * frame[axis] for axis in (0, 1))
        return scales, (x, y)

    def to_frame(self, point: Point, frame: Size, pane: Size) -> Point:
        scale, offset = self.placement(frame, pane)
        return (point[0] - offset[0]) / scale[0], (point[1] - offset[1]) / scale[1]

    def zoom_by(self, factor: float, anchor: Point, frame: Size, pane: Size) -> None:
        """Zoom, keeping what is at `anchor` in the pane where it is."""
        held = self.to_frame(anchor, frame, pane)
        self.zoom = min(max(self.zoom * factor, 1.0), MAX_ZOOM)
        scale, offset = self.placement(frame, pane)
        x, y = (anchor[axis] - scale[axis] * held[axis] - offset[axis] for axis in (0, 1))
        self.pan((x, y), frame, pane)

    def pan(self, shift: Point, frame: Size, pane: Size) -> None:
        """Move the frame by `shift` pixels of the pane."""
        centre = self.to_frame((pane[0] / 2 - shift[0], pane[1] / 2 - shift[1]), frame, pane)
        self._centre = [centre[0] / frame[0], centre[1] / frame[1]]
        self.changed.emit()

    def fit(self) -> None:
        self.zoom, self._centre = 1.0, [0.5, 0.5]
        self.changed.emit()

    def _centre_within(self, frame: Size, pane: Size, scale: float) -> list[float]:
        """The centre, moved so that the frame leaves no more of the pane empty than it must."""
        margins = [min(0.5, pane[axis] / (2 * scale * frame[axis])) for axis in (0, 1)]
        return [min(max(at, margin), 1 - margin) for at, margin in zip(self._centre, margins, strict=True)]
