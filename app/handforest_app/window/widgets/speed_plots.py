"""Time per stage, frame rate, delay and dropped frames over the last seconds."""

import numpy as np
import pyqtgraph as pg
from PyQt5.QtWidgets import QGridLayout, QLabel, QWidget

from handforest_app.window.kit.basics import panel, row, text
from handforest_app.window.kit.plots import SERIES, new_plot
from handforest_app.window.state.meter import Meter, frame_rate

SECONDS = 10
LONGEST_GAP = 0.5  # seconds: no line is drawn across a pause


class _Chart:
    def __init__(self, title: str) -> None:
        self.value = text(role="muted")
        self.heading = row(text(title), None, self.value)
        self.plot = new_plot()
        self.plot.setMinimumHeight(50)
        self.plot.hideAxis("bottom")
        self.plot.getAxis("left").setWidth(28)
        self.plot.setXRange(-SECONDS, 0, padding=0)
        self.curves: dict[str, pg.PlotCurveItem] = {}
        self._top = 0.0

    def show(self, value: str, ages: np.ndarray, series: dict[str, np.ndarray]) -> None:
        self.value.setText(value)
        if list(series) != list(self.curves):
            self.plot.clear()
            self.curves = {
                name: pg.PlotCurveItem(pen=SERIES[i % len(SERIES)]) for i, name in enumerate(series)
            }
            for curve in self.curves.values():
                self.plot.addItem(curve)
        joined = np.diff(ages, append=ages[-1]) < LONGEST_GAP
        for name, values in series.items():
            self.curves[name].setData(ages, values, connect=joined)
        top = 5 * (max(values.max() for values in series.values()) // 5 + 1)
        if top != self._top:  # a steady axis is easier to read, and cheaper to draw
            self._top = top
            self.plot.setYRange(0, top, padding=0.08)
            self.plot.getAxis("left").setTicks([[(tick, f"{tick:g}") for tick in (0, top)]])


class SpeedPlots(QWidget):
    def __init__(self, meter: Meter) -> None:
        super().__init__()
        self._meter = meter
        self.stages = _Chart("Time per stage")
        self.rate = _Chart("Frame rate")
        self.delay = _Chart("Capture to screen")
        self.drops = _Chart("Dropped frames")
        self._key = QGridLayout()
        self._key.setSpacing(2)
        self._entries = [text() for _ in SERIES]
        for index, (entry, colour) in enumerate(zip(self._entries, SERIES, strict=True)):
            entry.setStyleSheet(f"color: {colour}")
            self._key.addWidget(entry, *divmod(index, 2))
        layout = panel()
        for chart in (self.stages, self.rate, self.delay, self.drops):
            layout.addLayout(chart.heading)
            layout.addWidget(chart.plot, 2 if chart is self.stages else 1)
        layout.insertLayout(2, self._key)
        self.setLayout(layout)

    def refresh(self) -> None:
        """Plot the last seconds of playing, however long ago they were."""
        readings = self._meter.latest(SECONDS, until=self._meter.readings[-1].at)
        if len(readings) < 2:
            return
        ages = np.array([reading.at for reading in readings]) - readings[-1].at
        names = dict.fromkeys(name for reading in reversed(readings) for name in reading.timings)
        stages = {name: 1e3 * np.array([each.timings.get(name, 0) for each in readings]) for name in names}
        self.stages.show(f"{sum(values.mean() for values in stages.values()):.1f} ms", ages, stages)
        means = [f"{name} {values.mean():.1f} ms" for name, values in stages.items()]
        for index, entry in enumerate(self._entries):
            _show(entry, means[index] if index < len(means) else "")

        a_second_before = np.searchsorted(ages, ages[1:] - 1)
        earlier = np.minimum(a_second_before, np.arange(len(ages) - 1))
        rates = (np.arange(1, len(ages)) - earlier) / (ages[1:] - ages[earlier])
        self.rate.show(f"{frame_rate(readings):.1f} fps", ages[1:], {"rate": rates})
        delays = 1e3 * np.array([reading.delay for reading in readings])
        self.delay.show(f"{np.median(delays):.0f} ms", ages, {"delay": delays})
        drops = np.array([reading.dropped for reading in readings])
        self.drops.show(f"{self._meter.dropped} in all", ages, {"dropped": drops})


def _show(label: QLabel, content: str) -> None:
    label.setText(content)
    label.setVisible(bool(content))
