"""The tabs beside the picture. The open tab decides what a click on the picture does."""

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QFrame, QScrollArea, QTabWidget

from handforest_app.window.commands.command import Commands
from handforest_app.window.state.session import Session
from handforest_app.window.widgets.inspect_panel import InspectPanel
from handforest_app.window.widgets.label_panel import LabelPanel
from handforest_app.window.widgets.speed_panel import SpeedPanel
from handforest_app.window.widgets.tune_panel import TunePanel

TABS = {
    "Tune": "The model and its settings",
    "Label": "Correct the model, and teach it",
    "Inspect": "See inside the forest",
    "Speed": "Time per stage, frame rate, delay and dropped frames",
}
WIDTH = 36  # in average characters, so that it grows with the font


class SideBar(QTabWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self.tune = TunePanel(session, commands)
        self.label = LabelPanel(session, commands)
        self.inspect = InspectPanel(session, commands)
        self.speed = SpeedPanel(session)
        panels = (self.tune, self.label, self.inspect, self.speed)
        for index, (name, panel) in enumerate(zip(TABS, panels, strict=True)):
            scroller = QScrollArea()
            scroller.setWidget(panel)
            scroller.setWidgetResizable(True)
            scroller.setFrameShape(QFrame.NoFrame)
            scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.addTab(scroller, name)
            commands.add(
                name,
                name,
                name[0],
                TABS[name],
                lambda _, index=index: self.setCurrentIndex(index),
                checked=lambda index=index: self.currentIndex() == index,
            )
            self.setTabToolTip(index, commands[name].toolTip())
        self.setDocumentMode(True)
        self.tabBar().setExpanding(True)
        self.tabBar().setDrawBase(False)
        self.setFixedWidth(max(280, WIDTH * self.fontMetrics().averageCharWidth()))
        self.currentChanged.connect(self._switch)

    def _switch(self) -> None:
        panel = self.currentWidget().widget()
        self._session.labeller.activate(panel is self.label)
        self._session.inspector.activate(panel is self.inspect)
