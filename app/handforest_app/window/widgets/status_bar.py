"""The frame's size, the speed, and the progress of background work."""

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtWidgets import QProgressBar, QStatusBar, QWidget

from handforest_app.window.commands.command import Commands
from handforest_app.window.kit.basics import row, text, tool_button, yielding
from handforest_app.window.state.meter import frame_rate
from handforest_app.window.state.session import Session

INTERVAL = 400  # milliseconds
LONGEST_TASK = 48  # characters


class StatusBar(QStatusBar):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self.summary = yielding(text(role="muted"))
        self.summary.setIndent(8)
        self._recording = text(role="badge")
        self.task = text()
        self.progress = QProgressBar()
        self.progress.setTextVisible(False)
        self.progress.setFixedWidth(140)
        self.cancel = tool_button(commands["cancel"], Qt.ToolButtonStyle.ToolButtonTextOnly)
        self._job = QWidget()
        self._job.setLayout(row(self.task, self.progress, self.cancel, spacing=8))
        self.setSizeGripEnabled(False)
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)
        self.addWidget(self.summary, 1)
        self.addPermanentWidget(self._recording)
        self.addPermanentWidget(self._job)
        self._timer = QTimer(self)
        self._timer.setInterval(INTERVAL)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._refresh)
        session.changed.connect(self._refresh)
        session.screen.changed.connect(self._refresh_soon)

    def _refresh_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _refresh(self) -> None:
        session = self._session
        self.summary.setText(" · ".join(self._facts()))
        recording = session.outputs.recording
        self._recording.setVisible(bool(recording or session.devices.recording_depth))
        self._recording.setText(f"Recording {recording.seconds:.0f} s" if recording else "Recording depth")
        job = session.jobs.shown
        self._job.setVisible(job is not None)
        if job:
            step = job.task if job.task.startswith(job.title) else f"{job.title}: {job.task}"
            self.task.setText("Stopping…" if job.cancelled else step.removesuffix(": ")[:LONGEST_TASK])
            self.progress.setRange(0, max(1, job.total))
            self.progress.setValue(job.done)
            self._refresh_soon()

    def _facts(self) -> list[str]:
        session = self._session
        if not (picture := session.screen.picture):
            return []
        pane = picture.panes[-1]
        facts = [f"{pane.rgb.shape[1]}\N{MULTIPLICATION SIGN}{pane.rgb.shape[0]}"]
        if picture.shot.frame.name:
            facts.insert(0, picture.shot.frame.name)
        if session.broadcast.camera:
            facts.append("sending to a virtual camera")
        readings = session.meter.latest(2)
        if session.player.playing and len(readings) > 1:
            delay = 1e3 * sum(reading.delay for reading in readings) / len(readings)
            facts += [
                f"{frame_rate(readings):.0f} fps",
                f"{delay:.0f} ms delay",
                f"{session.meter.dropped} dropped",
            ]
            self._refresh_soon()  # so that the figures go when the source stalls
        return facts
