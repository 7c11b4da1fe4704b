"""Sliders that jump to a click."""

from collections.abc import Callable

from PyQt5.QtCore import QSignalBlocker, Qt
from PyQt5.QtGui import QMouseEvent, QWheelEvent
from PyQt5.QtWidgets import QLabel, QSlider, QStyle, QWidget

from handforest_app.window.kit.basics import column, row, text

HANDLE = 14  # pixels, as in theme.qss


class Slider(QSlider):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def follow(self, value: int, low: int, high: int) -> None:
        """Show the state's value, without sending it back."""
        with QSignalBlocker(self):
            self.setRange(low, high)
            if not self.isSliderDown():
                self.setValue(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # on a small screen, the wheel is scrolling the side bar past this

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            along, span = event.x() - HANDLE // 2, self.width() - HANDLE
            self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, span))
        super().mousePressEvent(event)


class NamedSlider(QWidget):
    """A slider under its name and value. Alt and the name's marked letter go to it."""

    def __init__(
        self, name: str, tip: str, step: float, form: str, change: Callable[[float], object]
    ) -> None:
        super().__init__()
        self._step = step
        self._form = form
        self.slider = Slider()
        self.slider.setAccessibleName(name.replace("&", ""))
        self.slider.valueChanged.connect(lambda steps: change(round(steps * step, 6)))
        self._value = text(role="muted")
        self.setLayout(column(row(buddy(name, self.slider, tip), None, self._value), self.slider, spacing=0))

    def follow(self, value: float, low: float, high: float) -> None:
        self.slider.follow(*(round(number / self._step) for number in (value, low, high)))
        self._value.setText(self._form.format(value))


def buddy(name: str, control: QWidget, tip: str) -> QLabel:
    """The label of `control`. Both get the tooltip, with the shortcut."""
    label = QLabel(name)
    label.setBuddy(control)
    for widget in (label, control):
        widget.setToolTip(f"{tip}  (Alt+{name.partition('&')[2][0].upper()})")
    return label
