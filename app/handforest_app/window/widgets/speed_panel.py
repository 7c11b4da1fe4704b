"""The tab that holds the speed plots, and redraws them only while they are in view."""

import time
from typing import TYPE_CHECKING

from PyQt5.QtCore import QTimer
from PyQt5.QtGui import QShowEvent
from PyQt5.QtWidgets import QWidget

from handforest_app.window.kit.basics import column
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
        self.setLayout(column())
        session.meter.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        if self.plots is None:
            from handforest_app.window.widgets.speed_plots import SpeedPlots

            self.plots = SpeedPlots(self._meter)
            self.layout().addWidget(self.plots)
        self.plots.refresh()

    def _refresh(self) -> None:
        """A frame has just been painted, so plotting now delays the next one least."""
        if self.plots and self.isVisible() and time.perf_counter() - self._drawn > INTERVAL:
            self._drawn = time.perf_counter()
            QTimer.singleShot(0, self.plots.refresh)
