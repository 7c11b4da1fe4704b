"""Which features a model's trees test, by kind, channel and position: the paper's Figure 9."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QDialog, QDialogButtonBox, QWidget

from handforest.views import PROBABILITY_COLOURS
from handforest_app.window.widgets.basics import column, row, text
from handforest_app.window.widgets.plots import SERIES, new_plot

if TYPE_CHECKING:
    from handforest.inspection import Usage


class UsageDialog(QDialog):
    def __init__(self, parent: QWidget, name: str, usage: "Usage") -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Feature usage of {name}")
        self.resize(min(860, parent.width()), min(500, parent.height()))
        positions = new_plot()
        positions.addItem(
            pg.ImageItem(
                usage.positions.astype(float),
                axisOrder="row-major",
                levels=(0, max(1, usage.positions.max())),
                lut=PROBABILITY_COLOURS[:, 0],
            )
        )
        positions.setAspectLocked()
        positions.invertY()
        for side in ("left", "bottom"):
            positions.hideAxis(side)
        left = column(
            text("By kind, in %", "heading"),
            _bars(usage.kinds),
            text("By position in the patch; brighter is more", "heading"),
            positions,
        )
        left.setStretch(1, 1)
        left.setStretch(3, 2)
        right = column(text("By channel, in %", "heading"), _bars(usage.channels))
        buttons = QDialogButtonBox(QDialogButtonBox.Close)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(row(left, right, spacing=16), buttons, margins=(14, 8, 14, 12)))


def _bars(counts: dict[str, int]) -> pg.PlotWidget:
    plot = new_plot()
    shares = 100 * np.array(list(counts.values())) / max(1, sum(counts.values()))
    plot.addItem(
        pg.BarGraphItem(x0=0, y=np.arange(len(shares)), width=shares, height=0.7, brush=SERIES[0], pen=None)
    )
    plot.getAxis("left").setTicks([list(enumerate(counts))])
    plot.invertY()
    return plot
