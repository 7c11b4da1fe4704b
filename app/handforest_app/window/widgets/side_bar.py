"""The tabs beside the picture. The open tab decides what a click on the picture does."""

from PyQt5.QtWidgets import QTabWidget

from handforest_app.window.commands.command import Commands
from handforest_app.window.kit.basics import scrolling
from handforest_app.window.state.session import Session
from handforest_app.window.widgets.inspect_panel import InspectPanel
from handforest_app.window.widgets.label_panel import LabelPanel
from handforest_app.window.widgets.speed_panel import SpeedPanel
from handforest_app.window.widgets.tune_panel import TunePanel

WIDTH = 36  # in average characters, so that it grows with the font


class SideBar(QTabWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self.tune = TunePanel(session, commands)
        self.label = LabelPanel(session, commands)
        self.inspect = InspectPanel(session, commands)
        self.speed = SpeedPanel(session)
        tabs = {
            "Tune": scrolling(self.tune),
            "Label": self.label,
            "Inspect": scrolling(self.inspect),
            "Speed": scrolling(self.speed),
        }
        for name, tab in tabs.items():
            index = self.addTab(tab, name)
            commands.add(
                name,
                lambda _, index=index: self.setCurrentIndex(index),
                enabled=lambda: session.screen.picture,
                checked=lambda index=index: self.currentIndex() == index,
            )
            self.setTabToolTip(index, commands[name].toolTip())
        self.setDocumentMode(True)
        self.tabBar().setExpanding(True)
        self.tabBar().setDrawBase(False)
        self.setFixedWidth(max(280, WIDTH * self.fontMetrics().averageCharWidth()))
        self.currentChanged.connect(self._switch)

    def _switch(self, index: int) -> None:
        self._session.labeller.activate(self.tabText(index) == "Label")
        self._session.inspector.activate(self.tabText(index) == "Inspect")
