"""The look of every plot.

pyqtgraph is slow to import, so import this only when a plot is first shown, and only on Qt's thread:
sip crashes if one thread loads a Qt module while another handles an event.
"""

import pyqtgraph as pg

from handforest_app.window.kit import theme

# Okabe and Ito's colour-blind-safe set.
SERIES = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00", "#0072b2", "#bbbbbb")


def new_plot() -> pg.PlotWidget:
    plot = pg.PlotWidget(background=theme.colour("panel"), enableMenu=False)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.setFocusPolicy(pg.QtCore.Qt.NoFocus)
    for side in ("left", "bottom"):
        plot.getAxis(side).setPen(theme.colour("line"))
        plot.getAxis(side).setTextPen(theme.colour("muted"))
    return plot
