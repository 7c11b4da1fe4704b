"""When each side is in view, and where the result is doubtful. A click seeks, and the wheel zooms."""

import numpy as np
from PyQt5.QtCore import QEvent, QRect, Qt
from PyQt5.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PyQt5.QtWidgets import QToolTip, QWidget

from handforest.drawing.hands import SIDE_COLOURS
from handforest_app.window.kit import theme
from handforest_app.window.state.session import Session

LANES = ("Left", "Right", "Doubt")
DOUBT, CHECKED = (235, 80, 60), (0, 158, 115)
FEWEST_FRAMES = 60  # in view, when zoomed in


class TimelineView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._review, self._player = session.review, session.player
        self._span: tuple[float, float] | None = None  # the frames in view, if not all
        self._drawn: object = None  # what `_pixmap` is of
        self._pixmap = QPixmap()
        self._font = self.font()
        self._font.setPointSizeF(0.85 * self._font.pointSizeF())
        self._lane = self.fontMetrics().height() - 3
        self.setFixedHeight(len(LANES) * self._lane)
        self.setAccessibleName("Timeline")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        session.player.opened.connect(lambda _: setattr(self, "_span", None))
        for event in (session.review.changed, session.screen.changed, session.player.changed):
            event.connect(self.update)

    def frame_at(self, x: float) -> int:
        area, (first, last) = self._area(), self._in_view()
        return min(
            max(int(first + (x - area.x()) / area.width() * (last - first)), 0), self._player.length - 1
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        area, (first, last), position = self._area(), self._in_view(), self._player.position
        if self._span and not first <= position < last:
            self._show(position - (last - first) / 2, last - first)
            first, last = self._in_view()
        if self._drawn != (key := (self._review.tracks, area, first, last)):
            self._drawn, self._pixmap = key, self._lanes(area.width(), first, last)
        with QPainter(self) as painter:
            painter.setFont(self._font)
            painter.setPen(theme.colour("muted"))
            for number, name in enumerate(LANES):
                lane = QRect(area.x(), number * self._lane, area.width(), self._lane - 2)
                painter.drawText(
                    QRect(0, lane.y(), area.x() - 6, lane.height()), Qt.AlignRight | Qt.AlignVCenter, name
                )
                painter.drawPixmap(lane, self._pixmap, QRect(0, number, area.width(), 1))
            x = area.x() + int((position + 0.5 - first) / (last - first) * area.width())
            painter.fillRect(x - 1, 0, 2, self.height(), QColor("white"))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._player.seek(self.frame_at(event.x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        first, last = self._in_view()
        length = max((last - first) * 0.6 ** (event.angleDelta().y() / 120), FEWEST_FRAMES)
        position = self._player.position + 0.5  # it stays in its place
        self._show(position - (position - first) * length / (last - first), length)
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._player.length:
            tip = f"Frame {self.frame_at(event.x())}. Click to seek, and scroll to zoom"
            QToolTip.showText(event.globalPos(), tip + "\nGrey: side unknown. Red: doubtful. Green: painted")
            return True
        return super().event(event)

    def _area(self) -> QRect:
        left = self.fontMetrics().horizontalAdvance(max(LANES, key=len)) + 6
        return QRect(left, 0, max(self.width() - left, 1), self.height())

    def _in_view(self) -> tuple[float, float]:
        return self._span or (0, max(self._player.length, 1))

    def _show(self, first: float, length: float) -> None:
        first = min(max(first, 0), self._player.length - length)
        self._span = (first, first + length) if length < self._player.length else None

    def _lanes(self, width: int, first: float, last: float) -> QPixmap:
        """A row of pixels for each lane. What has not been looked at is darker."""
        rows = np.full((len(LANES), width, 3), theme.colour("stage").getRgb()[:3], np.float32)
        if timeline := self._review.timeline:
            frames, ((left, unsure, right), doubt) = timeline.frames, timeline.binned(first, last, width)
            edges = np.linspace(first, last, width + 1)
            rows[:, (edges[1:] > frames.start) & (edges[:-1] < frames.stop)] += 38
            rows[:2, unsure] = np.multiply(SIDE_COLOURS[None], 0.7)
            rows[0, left], rows[1, right] = SIDE_COLOURS["left"], SIDE_COLOURS["right"]
            rows[2] += (DOUBT - rows[2]) * doubt[:, None]
            for start, end in (painted.span for painted in self._review.painted):
                rows[2, (edges[1:] > start) & (edges[:-1] < end + 1)] = CHECKED
        return theme.to_pixmap(rows.astype(np.uint8))
