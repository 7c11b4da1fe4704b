"""Play, pause, step, seek, speed and loop."""

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QResizeEvent
from PyQt5.QtWidgets import QComboBox, QWidget

from handforest_app.window.commands.command import Commands
from handforest_app.window.kit import theme
from handforest_app.window.kit.basics import row, text, tool_button
from handforest_app.window.kit.slider import Slider
from handforest_app.window.state.preferences import SPEEDS
from handforest_app.window.state.session import Session

ROOMY = 560  # a narrower bar leaves out the time and the speed, to keep a timeline


class Transport(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._play = commands["play"]
        self._icons = {False: theme.icon("play"), True: theme.icon("pause")}
        self._playing = False
        back, self.play, forward, loop = (
            tool_button(commands[n]) for n in ("back", "play", "forward", "loop")
        )
        self.timeline = Slider()
        self.timeline.setAccessibleName("Position")
        self.timeline.setToolTip("Drag to seek. Go to a frame by its number with Ctrl+G")
        self.timeline.valueChanged.connect(session.player.seek)
        self.position = text(role="muted")
        self.position.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._speed = QComboBox()
        self._speed.addItems(f"{speed:g}\N{MULTIPLICATION SIGN}" for speed in SPEEDS)
        self._speed.setToolTip("Speed  (< and >)")
        self._speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._speed.activated.connect(lambda index: session.preferences.set(speed=SPEEDS[index]))
        self._live = text(role="muted")
        self._for_files = (back, forward, self.timeline, self.position, self._speed, loop)
        layout = row(back, self.play, self._live, *self._for_files[1:], margins=(8, 4, 8, 4))
        layout.setStretchFactor(self.timeline, 1)
        layout.setStretchFactor(self._live, 1)
        self.setLayout(layout)
        self.setMinimumWidth(ROOMY // 2)
        session.changed.connect(self._refresh)
        session.screen.changed.connect(self._show_position)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        player = self._session.player
        if player.playing != self._playing:
            self._playing = player.playing
            self._play.setIcon(self._icons[player.playing])
        for widget in self._for_files:
            widget.setVisible(player.length > 0 and (widget is not self._speed or self.width() >= ROOMY))
        self._live.setVisible(player.length == 0)
        self._live.setText("Live" if player.playing else "Frozen")
        self._speed.setCurrentIndex(sum(speed < self._session.preferences.now.speed for speed in SPEEDS))
        # A fixed size keeps each frame's new text from laying out the whole window again.
        size = self.fontMetrics().size(0, self._describe(player.length - 1))
        self.position.setFixedSize(size.width() + 8, size.height())
        self._show_position()

    def _show_position(self) -> None:
        player, picture = self._session.player, self._session.screen.picture
        if player.length:
            self.timeline.follow(player.position, 0, player.length - 1)
            elsewhere = picture and not picture.shot.in_source
            self.position.setText("Saved" if elsewhere else self._describe(player.position))

    def _describe(self, index: int) -> str:
        source = self._session.player.source
        if not (source and source.length):
            return ""
        counted = f"{index} / {source.length - 1}"
        if not source.sequence or self.width() < ROOMY:
            return counted
        minutes, seconds = divmod(round(source.time_of(index), 2), 60)
        return f"{minutes:.0f}:{seconds:05.2f} · {counted}"
