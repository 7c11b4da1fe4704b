"""One picture, with zoom and pan, and a pointer that the mouse or the arrow keys move."""

import math
import time
from dataclasses import dataclass

import cv2
import numpy as np
from PyQt5.QtCore import QEvent, QPointF, QRect, QRectF, Qt, pyqtSignal
from PyQt5.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
    QRegion,
    QTransform,
    QWheelEvent,
)
from PyQt5.QtWidgets import QSizePolicy, QWidget

from handforest.labelling.sheet import Area, Point
from handforest_app.window.kit import theme
from handforest_app.window.state.viewport import Size, Viewport

BLOCKY_SCALE = 4.0  # from this magnification on, pixels are shown as squares
KEY_STEP = 8  # pixels of the pane
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


@dataclass(frozen=True)
class Marks:
    """What a tool draws over the picture, in pixels of the frame."""

    brush: float = 0  # the width of the ring around the pointer
    corners: tuple[Point, ...] = ()
    box: tuple[float, ...] | None = None  # x, y, width, height


class Canvas(QWidget):
    pressed = pyqtSignal(tuple)  # each with a point of the frame
    dragged = pyqtSignal(tuple)
    released = pyqtSignal()
    clicked = pyqtSignal(tuple)  # with no tool, and without panning
    finished = pyqtSignal()  # a double click, or Shift+Enter
    painted = pyqtSignal(float)  # the seconds that it took

    def __init__(self, viewport: Viewport) -> None:
        super().__init__()
        self._viewport = viewport
        self._rgb: np.ndarray = np.zeros((1, 1, 3), np.uint8)
        self._bgra: dict[int, np.ndarray] = {}  # `_rgb` as it was last painted, by how often it was halved
        self._caption = ""
        self._marks: Marks | None = None  # None: no tool, so the left button pans
        self._pointer: QPointF | None = None
        self._panning = self._pressing = False
        self._pressed_at = QPointF()
        self._outline: tuple[float, ...] | None = None
        self.setAccessibleName("Picture")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        self.setMinimumSize(120, 60)
        self.setMouseTracking(True)
        viewport.changed.connect(self.update)

    def show_image(self, rgb: np.ndarray) -> None:
        self._rgb, self._bgra = rgb, {}
        self.update()

    def show_area(self, area: Area, rgb: np.ndarray) -> None:
        """Change part of the image, in the array that `show_image` was given."""
        self._rgb[area] = rgb
        for halvings, bgra in self._bgra.items():
            block = 2**halvings
            small = tuple(slice(side.start // block, -(-side.stop // block)) for side in area)
            if bgra[small].size:
                large = tuple(slice(side.start * block, side.stop * block) for side in small)
                bgra[small] = _halved(self._rgb[large], halvings)
        self.update()

    def show_caption(self, caption: str) -> None:
        if caption != self._caption:
            self._caption = caption
            self.update()

    def show_marks(self, marks: Marks | None) -> None:
        if marks != self._marks:
            self._marks = marks
            self.setCursor(Qt.CursorShape.CrossCursor if marks else Qt.CursorShape.ArrowCursor)
            self.update()

    def show_outline(self, box: tuple[float, ...] | None) -> None:
        if box != self._outline:
            self._outline = box
            self.update()

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        at = anchor or self._pointer or QRectF(self.rect()).center()
        self._viewport.zoom_by(factor, (at.x(), at.y()), *self._sizes())

    def frame_to_pane(self) -> QTransform:
        scale, offset = self._viewport.placement(*self._sizes())
        return QTransform(scale[0], 0, 0, scale[1], *offset)

    def paintEvent(self, event: QPaintEvent) -> None:
        start = time.perf_counter()
        transform = self.frame_to_pane()
        frame = QRectF(0, 0, *self._sizes()[0])
        image = self._image(transform.m22() * self.devicePixelRatioF())
        with QPainter(self) as painter:
            covered = transform.mapRect(frame).toRect().adjusted(1, 1, -1, -1)
            for margin in (QRegion(self.rect()) - QRegion(covered)).rects():
                painter.fillRect(margin, theme.colour("stage"))
            painter.setRenderHint(QPainter.SmoothPixmapTransform, transform.m22() < BLOCKY_SCALE)
            painter.setTransform(transform)
            painter.drawImage(frame, image)
            painter.resetTransform()
            if self._caption:
                self._draw_caption(painter, covered & self.rect())
            if self._outline:
                path = QPainterPath()
                path.addRoundedRect(transform.mapRect(QRectF(*self._outline)).adjusted(-4, -4, 4, 4), 4, 4)
                _stroke(painter, path)
            if self._marks:
                self._draw_marks(painter, self._marks, transform)
        self.painted.emit(time.perf_counter() - start)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.25 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = self._pressed_at = event.localPos()
        if self._marks and event.button() == Qt.MouseButton.LeftButton:
            self._press()
        else:
            self._panning = True

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._panning and self._pointer is not None:
            self._pan(event.localPos() - self._pointer)
        self._move_pointer(event.localPos())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_still = (event.localPos() - self._pressed_at).manhattanLength() < 4
        if self._panning and is_still and self._pointer and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self._pointed())
        self._panning = False
        self._release()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._marks and self._marks.corners:
            self.finished.emit()
        else:
            self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        if not self._pressing:
            self._move_pointer(None)

    def resizeEvent(self, event: QEvent) -> None:
        self._pointer = self._pointer if self._pressing else None  # it would now be on another pixel

    def focusOutEvent(self, event: QEvent) -> None:
        self._release()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Ctrl+arrows pan. With a tool, Alt+arrows move the pointer, Shift+arrows drag and Enter clicks."""
        held, direction = event.modifiers(), ARROWS.get(Qt.Key(event.key()))
        shift = bool(held & Qt.KeyboardModifier.ShiftModifier)
        step = QPointF(*direction) * KEY_STEP if direction else None
        pointer = self._pointer or QRectF(self.rect()).center()
        if step and held & Qt.KeyboardModifier.ControlModifier:
            self._pan(-5 * step)
        elif step and self._marks and (shift or held & Qt.KeyboardModifier.AltModifier):
            self._pointer = pointer
            if shift and not self._pressing:
                self._press()
            self._move_pointer(
                pointer + step if self.rect().contains((pointer + step).toPoint()) else pointer
            )
        elif self._marks and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._move_pointer(pointer)
            self.finished.emit() if shift else self._press()
            self._release()
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Shift:
            self._release()

    def _sizes(self) -> tuple[Size, Size]:
        return (self._rgb.shape[1], self._rgb.shape[0]), (self.width(), self.height())

    def _image(self, scale: float) -> QImage:
        """The image to draw at `scale`. Qt skips pixels when it shrinks by more than half, so halve first."""
        halvings = min(max(0, int(-math.log2(scale))), int(math.log2(min(self._rgb.shape[:2]))))
        if halvings not in self._bgra:
            self._bgra = {halvings: _halved(self._rgb, halvings)}
        return theme.wrap(self._bgra[halvings])

    def _pan(self, shift: QPointF) -> None:
        self._viewport.pan((shift.x(), shift.y()), *self._sizes())

    def _pointed(self) -> Point:
        assert self._pointer is not None
        return self._viewport.to_frame((self._pointer.x(), self._pointer.y()), *self._sizes())

    def _press(self) -> None:
        self._pressing = True
        self.pressed.emit(self._pointed())

    def _release(self) -> None:
        if self._pressing:
            self._pressing = False
            self.released.emit()

    def _move_pointer(self, to: QPointF | None) -> None:
        self._pointer = to
        if self._pressing:
            self.dragged.emit(self._pointed())
        if self._marks:
            self.update()

    def _draw_caption(self, painter: QPainter, picture: QRect) -> None:
        room, font = picture.adjusted(12, 8, -12, -8), self.fontMetrics()
        caption = font.elidedText(self._caption, Qt.TextElideMode.ElideRight, room.width())
        box = QRect(room.topLeft(), font.size(0, caption))
        painter.fillRect(box.adjusted(-6, -2, 6, 2), theme.colour("stage"))
        painter.drawText(box, 0, caption)

    def _draw_marks(self, painter: QPainter, marks: Marks, transform: QTransform) -> None:
        path = QPainterPath()
        corners = [transform.map(QPointF(*corner)) for corner in marks.corners]
        for corner in corners:
            path.addEllipse(corner, 2.5, 2.5)
        if self._pointer is not None:
            radius = max(2.0, marks.brush * transform.m22() / 2)
            path.addEllipse(self._pointer, radius, radius)
            corners.append(self._pointer)
        path.addPolygon(QPolygonF(corners))
        if marks.box:
            path.addRect(transform.mapRect(QRectF(*marks.box)))
        _stroke(painter, path)


def _stroke(painter: QPainter, path: QPainterPath) -> None:
    painter.setRenderHint(QPainter.Antialiasing)
    painter.strokePath(path, QPen(QColor("black"), 3))  # visible on any picture
    painter.strokePath(path, QPen(QColor("white"), 1.2))


def _halved(rgb: np.ndarray, times: int) -> np.ndarray:
    """BGRA means of square blocks. An odd last row or column is left out."""
    for _ in range(times):
        height, width = rgb.shape[0] // 2, rgb.shape[1] // 2
        rgb = cv2.resize(rgb[: 2 * height, : 2 * width], (width, height))
    return theme.to_bgra(rgb)
