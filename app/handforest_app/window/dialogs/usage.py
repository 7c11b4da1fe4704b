"""Which features a model's trees test, by kind, channel and position: the paper's Figure 9."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PyQt5.QtCore import QSize
from PyQt5.QtWidgets import QWidget

from handforest.views import PROBABILITY_COLOURS
from handforest_app.window.dialogs.common import Dialog
from handforest_app.window.kit.basics import column, row, text
from handforest_app.window.kit.plots import SERIES, new_plot

if TYPE_CHECKING:
    from handforest.inspection import Usage


class UsageDialog(Dialog):
    def __init__(self, parent: QWidget, name: str, usage: "Usage") -> None:
        super().__init__(parent, f"Feature usage of {name}", QSize(860, 500))
        counts = np.log1p(usage.positions)  # the centre alone may outweigh all the rest
        levels, colours = (0, max(1, counts.max())), PROBABILITY_COLOURS[:, 0]
        positions = new_plot()
        positions.addItem(pg.ImageItem(counts, axisOrder="row-major", levels=levels, lut=colours))
        positions.setAspectLocked()
        positions.invertY()
        for side in ("left", "bottom"):
            positions.hideAxis(side)
        left = column(
            text("By kind, in %", "heading"),
            _bars(usage.kinds),
            text("By position in the patch, on a log scale", "heading"),
            positions,
        )
        left.setStretch(1, 1)
        left.setStretch(3, 2)
        right = column(text("By channel, in %", "heading"), _bars(usage.channels))
        self.fill(row(left, right, spacing=16))


def _bars(counts: dict[str, int]) -> pg.PlotWidget:
    plot = new_plot()
    shares = 100 * np.array(list(counts.values())) / max(1, sum(counts.values()))
    plot.addItem(
        pg.BarGraphItem(x0=0, y=np.arange(len(shares)), width=shares, height=0.7, brush=SERIES[0], pen=None)
    )
    plot.getAxis("left").setTicks([list(enumerate(counts))])
    plot.invertY()
    return plot
