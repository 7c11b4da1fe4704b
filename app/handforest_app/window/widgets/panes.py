"""The picture, or two side by side, under the legend."""

import time
from functools import partial

from PyQt5.QtWidgets import QWidget

from handforest.labelling.sheet import Area, Point
from handforest_app.window.kit.basics import column, row, text, yielding
from handforest_app.window.state.capture import is_demo
from handforest_app.window.state.session import Session
from handforest_app.window.widgets.canvas import Canvas, Marks
from handforest_app.window.widgets.legend import Legend

READABLE = 0.4  # seconds for which a time stays on screen


class Panes(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.pinned, self.canvas, self.beside = (Canvas(session.viewport) for _ in range(3))
        self._captioned = 0.0
        self.badge = text("Synthetic", "badge")
        self.badge.setToolTip("This scene is rendered, not filmed. The model that labels it is the real one.")
        self.title = yielding(text(role="muted"))
        self.header = QWidget()
        self.header.setMinimumWidth(1)  # on a small screen the legend gives way
        self.header.setLayout(row(self.badge, self.title, Legend(session), margins=(10, 5, 10, 5), spacing=8))
        self.header.layout().setStretch(1, 1)
        self.setLayout(column(self.header, row(self.pinned, self.canvas, self.beside, spacing=2), spacing=0))
        self.layout().setStretch(1, 1)
        self.setFocusProxy(self.canvas)
        self.pinned.hide()
        self.beside.hide()
        for canvas in (self.canvas, self.beside):
            canvas.clicked.connect(session.selection.pick)

        labeller = session.labeller
        self.canvas.dragged.connect(labeller.drag)
        self.canvas.released.connect(labeller.release)
        self.canvas.finished.connect(labeller.close_polygon)
        self.canvas.painted.connect(self._count)
        for index, canvas in ((0, self.pinned), (-1, self.canvas)):
            canvas.pressed.connect(partial(self._press, index))
        labeller.painted.connect(self._show_area)
        labeller.turned.connect(self._show_picture)
        session.screen.changed.connect(self._follow_screen)
        session.changed.connect(self._refresh)

    def _press(self, pane: int, point: Point) -> None:
        if self._session.inspector.active:
            self._session.inspector.pick(point, pane)
        else:
            self._session.labeller.press(point)

    def _count(self, seconds: float) -> None:
        if picture := self._session.screen.picture:
            self._session.meter.painted(picture, seconds)

    def _follow_screen(self) -> None:
        if not self._session.labeller.page:  # which follows the screen itself
            self._show_picture()

    def _show_picture(self) -> None:
        picture, page = self._session.screen.picture, self._session.labeller.page
        if picture:
            self.canvas.show_image(page.draw() if page else picture.panes[-1].rgb)
            self.pinned.setVisible(len(picture.panes) > 1)
            if len(picture.panes) > 1:
                self.pinned.show_image(picture.panes[0].rgb)
                if time.monotonic() - self._captioned > READABLE:
                    self._show_captions()
            self.beside.setVisible(picture.beside is not None)
            if picture.beside is not None:
                self.beside.show_image(picture.beside)

    def _show_captions(self) -> None:
        session, self._captioned = self._session, time.monotonic()
        left, right, picture = session.tuning.pinned, session.tuning.current, session.screen.picture
        times = (
            {pane.segmenter: f"{1000 * pane.seconds:.1f} ms · " for pane in picture.panes if pane.seconds}
            if picture
            else {}
        )
        names = ("Before", "After") if session.teacher.trial else ("Pinned", "Now")
        for canvas, name, own, other in zip(
            (self.pinned, self.canvas), names, (left, right), (right, left), strict=True
        ):
            canvas.show_caption(
                f"{name}: {times.get(own.segmenter, '')}{own.against(other)}" if own and other else ""
            )

    def _show_area(self, area: Area) -> None:
        if (page := self._session.labeller.page) and page.backdrop[area].size:
            self.canvas.show_area(area, page.draw(area))

    def _refresh(self) -> None:
        session = self._session
        player, tuning = session.player, session.tuning
        labeller, inspector = session.labeller, session.inspector
        self.badge.setVisible(is_demo(player.spec))
        self.title.setText(player.source.name if player.source and not is_demo(player.spec) else "")
        self._show_captions()
        chosen = session.selection.hand if session.selection.is_chosen else None
        self.canvas.show_outline(chosen.box if chosen else None)
        for index, canvas in ((0, self.pinned), (-1, self.canvas)):
            marks = None
            if inspector.active:
                explained = inspector.explanation if inspector.pane == index else None
                marks = Marks(box=explained.box if explained else None)
            elif labeller.active and not tuning.pinned:
                width = 0 if labeller.tool == "polygon" else session.preferences.now.brush
                marks = Marks(width, tuple(labeller.corners))
            canvas.show_marks(marks)
