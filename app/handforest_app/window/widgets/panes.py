"""The picture, or two side by side, under their captions."""

from functools import partial

from PyQt5.QtWidgets import QWidget

from handforest.labelling.sheet import Area, Point
from handforest_app.window.state.capture import is_demo
from handforest_app.window.state.session import Session
from handforest_app.window.state.tuning import Choice
from handforest_app.window.widgets.basics import column, row, text, yielding
from handforest_app.window.widgets.canvas import Canvas, Marks
from handforest_app.window.widgets.legend import Legend


class Panes(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.pinned, self.canvas = Canvas(session.viewport), Canvas(session.viewport)
        self._captions = [yielding(text(role="muted")) for _ in range(2)]
        self.badge = text("Synthetic", "badge")
        self.badge.setToolTip("This scene is rendered, not filmed. The model that labels it is the real one.")
        self.title = yielding(text(role="muted"))
        self.header = QWidget()
        self.header.setMinimumWidth(1)  # on a small screen the legend gives way
        self.header.setLayout(row(self.badge, self.title, Legend(session), margins=(10, 5, 10, 5), spacing=8))
        self.header.layout().setStretch(1, 1)
        captions = row(*self._captions, margins=(10, 0, 10, 0), spacing=20)
        self.setLayout(column(self.header, captions, row(self.pinned, self.canvas, spacing=2), spacing=0))
        self.layout().setStretch(2, 1)
        self.setFocusProxy(self.canvas)
        self.pinned.hide()

        labeller = session.labeller
        self.canvas.dragged.connect(labeller.drag)
        self.canvas.released.connect(labeller.release)
        self.canvas.finished.connect(labeller.close_polygon)
        self.canvas.painted.connect(self._count)
        for index, canvas in ((0, self.pinned), (-1, self.canvas)):
            canvas.pressed.connect(partial(self._press, index))
        labeller.painted.connect(self._show_area)
        labeller.changed.connect(self._show_picture)
        session.screen.changed.connect(self._show_picture)
        session.changed.connect(self._refresh)

    def _press(self, pane: int, point: Point) -> None:
        if self._session.inspector.active:
            self._session.inspector.pick(point, pane)
        else:
            self._session.labeller.press(point)

    def _count(self, seconds: float) -> None:
        if picture := self._session.screen.picture:
            self._session.meter.painted(picture, seconds)

    def _show_picture(self) -> None:
        picture, page = self._session.screen.picture, self._session.labeller.page
        if picture:
            self.canvas.show_image(page.draw() if page else picture.panes[-1].rgb)
            self.pinned.setVisible(len(picture.panes) > 1)
            if len(picture.panes) > 1:
                self.pinned.show_image(picture.panes[0].rgb)

    def _show_area(self, area: Area) -> None:
        if (page := self._session.labeller.page) and page.backdrop[area].size:
            self.canvas.show_area(area, page.draw(area))

    def _refresh(self) -> None:
        session = self._session
        player, tuning, labeller, inspector = (
            session.player,
            session.tuning,
            session.labeller,
            session.inspector,
        )
        self.badge.setVisible(is_demo(player.spec))
        self.title.setText(player.source.name if player.source and not is_demo(player.spec) else "")
        names = ("Before", "After") if session.teacher.trial else ("Pinned", "Now")
        for caption, name, choice in zip(self._captions, names, (tuning.pinned, tuning.current), strict=True):
            caption.setVisible(bool(tuning.pinned))
            caption.setText(f"{name}: {_describe(choice)}" if choice else "")
        for index, canvas in ((0, self.pinned), (-1, self.canvas)):
            marks = None
            if inspector.active:
                explained = inspector.explanation if inspector.pane == index else None
                marks = Marks(box=explained.box if explained else None)
            elif labeller.active and not tuning.pinned:
                width = 0 if labeller.tool == "polygon" else session.preferences.now.brush
                marks = Marks(width, tuple(labeller.corners))
            canvas.show_marks(marks)


def _describe(choice: Choice) -> str:
    settings = choice.segmenter.settings
    scales = ", ".join(f"{scale:g}" for scale in settings.scales)
    return (
        f"{choice.segmenter.model.name} · stride {settings.stride} · scales {scales} · "
        f"k {settings.k:g} · threshold {settings.threshold:g}"
    )
