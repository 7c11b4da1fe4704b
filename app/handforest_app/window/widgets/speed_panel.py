"""The tab that holds the speed plots, and redraws them only while they are in view."""

import time
from typing import TYPE_CHECKING

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtGui import QShowEvent
from PyQt5.QtWidgets import QWidget

from handforest_app.window.kit.basics import column, text
from handforest_app.window.state.session import Session

if TYPE_CHECKING:
    from handforest_app.window.widgets.speed_plots import SpeedPlots

INTERVAL = 0.25  # seconds


class SpeedPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._meter = session.meter
        self._drawn = 0.0
        self.plots: SpeedPlots | None = None
        self._hint = text("The plots appear while something plays.", "muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._hint.setMargin(12)
        self.setLayout(column(self._hint))
        session.meter.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._plot()

    def _refresh(self) -> None:
        """A frame has just been painted, so plotting now delays the next one least."""
        if self.isVisible() and (time.perf_counter() - self._drawn > INTERVAL or not self._meter.readings):
            self._drawn = time.perf_counter()
            QTimer.singleShot(0, self._plot)

    def _plot(self) -> None:
        if self.plots is None:
            from handforest_app.window.widgets.speed_plots import SpeedPlots

            self.plots = SpeedPlots(self._meter)
            self.layout().addWidget(self.plots)
        played = len(self._meter.readings) > 1
        self._hint.setVisible(not played)
        self.plots.setVisible(played)
        if played:
            self.plots.refresh()
