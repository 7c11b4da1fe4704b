"""A user at the real window: clicks and keys go through Qt's own hit testing, focus and shortcuts."""

import numpy as np
from PyQt5.QtCore import QPoint, QPointF, Qt, QTimer
from PyQt5.QtGui import QImage, QKeySequence
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QAbstractButton, QApplication, QScrollArea

from handforest_app.window.launch import open_window
from handforest_app.window.state.capture import is_demo

PATIENCE = 240_000  # milliseconds; the first test waits for kernels to compile


class User:
    def __init__(self, qtbot, *request):
        self._qtbot = qtbot
        self.window = open_window(*request)
        self.session = self.window.session
        self.canvas = self.window.stage.panes.canvas
        self.side_bar = self.window.side_bar
        self.faults = []
        self.session.notices.changed.connect(lambda: self.faults.extend(self.notices("Unexpected")))
        self.activate(self.window)

    def activate(self, window):
        self.wait(lambda: window.windowHandle() and window.windowHandle().isExposed())
        window.activateWindow()
        self.wait(window.isActiveWindow)

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(self.faults or condition()), timeout=PATIENCE)
        assert not self.faults

    def settle(self):
        """Wait until the screen shows what the controls ask for, and return that picture."""
        session = self.session

        def settled():
            picture, player = session.screen.picture, session.player
            return (
                picture
                and picture.panes[-1].result
                and picture.setup == session.screen.inference.setup
                and (player.playing or picture.shot is session.screen.inference.shot)
                and not (
                    player.seeking
                    or set(session.jobs.running) - ({"fill"} if is_demo(player.spec) else set())
                )
            )

        self.wait(settled)
        return session.screen.picture

    def pause_at(self, index):
        self.settle()
        self.session.player.play(False)
        self.session.player.seek(index)
        return self.settle()

    def notices(self, containing=""):
        return [notice.text for notice in self.session.notices.current.values() if containing in notice.text]

    def button(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        [button] = [each for each in buttons if each.isVisible() and each.text().replace("&", "") == text]
        return button

    def click(self, target, at=None):
        """Click a widget, or the button with this text."""
        QApplication.processEvents()
        widget = self.button(target) if isinstance(target, str) else target
        assert widget.isVisible() and widget.isEnabled()
        for area in self.window.findChildren(QScrollArea):  # another system's fonts may make a panel longer
            if area.isAncestorOf(widget):
                area.ensureWidgetVisible(widget, 0, 0)
        self._mouse(QTest.mouseClick, widget, widget.rect().center() if at is None else at)

    def tab(self, name):
        bar = self.side_bar.tabBar()
        self.click(
            bar, bar.tabRect([bar.tabText(index) for index in range(bar.count())].index(name)).center()
        )

    def slide(self, slider, share):
        self.click(slider, QPoint(round(share * (slider.width() - 1)), slider.height() // 2))

    def on_canvas(self, x, y):
        QApplication.processEvents()
        return self.canvas.frame_to_pane().map(QPointF(x + 0.5, y + 0.5)).toPoint()

    def drag(self, *points, button=Qt.LeftButton):
        """Drag through these pixels of the frame."""
        places = [self.on_canvas(*point) for point in points]
        self._mouse(QTest.mousePress, self.canvas, places[0], button)
        for place in places[1:]:
            QTest.mouseMove(self.window.windowHandle(), self.canvas.mapTo(self.window, place))
        self._mouse(QTest.mouseRelease, self.canvas, places[-1], button)

    def press(self, *keys):
        for key in keys:
            code, mask = QKeySequence(key)[0], int(Qt.KeyboardModifierMask) & 0xFFFFFFFF
            for event in (QTest.keyPress, QTest.keyRelease):  # the press may close a dialog
                window = QApplication.activeModalWidget() or self.window
                event(window.windowHandle(), Qt.Key(code & ~mask), Qt.KeyboardModifiers(code & mask))
            QApplication.processEvents()

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def dialog(self):
        self.wait(QApplication.activeModalWidget)
        self.activate(dialog := QApplication.activeModalWidget())
        return dialog

    def will_answer(self, text):
        """Type this, and Enter, into the next dialog that blocks."""
        if dialog := QApplication.activeModalWidget():
            QTest.keyClicks(dialog.focusWidget(), text)
            QTest.keyClick(dialog, Qt.Key_Return)
        else:
            QTimer.singleShot(10, lambda: self.will_answer(text))

    def sees(self, x, y):
        """The colour on screen at this pixel of the frame."""
        image = self.canvas.grab().toImage().convertToFormat(QImage.Format_RGB32)
        return np.array(image.pixelColor(self.on_canvas(x, y) * image.devicePixelRatio()).getRgb()[:3])

    def close(self):
        if self.window.isVisible():
            assert self.window.close()
        assert self.session.join(PATIENCE / 1000)
        assert not self.faults

    def _mouse(self, event, widget, at, button=Qt.LeftButton):
        event(self.window.windowHandle(), button, Qt.NoModifier, widget.mapTo(self.window, at))
        QApplication.processEvents()
