"""The tools for labelling, and the button that teaches."""

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QGridLayout, QWidget

from handforest_app.window.commands.command import Commands
from handforest_app.window.kit.basics import (
    check_box,
    column,
    panel,
    push_button,
    row,
    scrolling,
    text,
    tool_button,
)
from handforest_app.window.kit.slider import NamedSlider
from handforest_app.window.state.labeller import LABELS, TOOLS
from handforest_app.window.state.preferences import BRUSH_RANGE
from handforest_app.window.state.session import Session
from handforest_app.window.widgets.strip import Strip


class LabelPanel(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        under, beside = (
            Qt.ToolButtonStyle.ToolButtonTextUnderIcon,
            Qt.ToolButtonStyle.ToolButtonTextBesideIcon,
        )
        self.hint = text(role="muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.hint.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        tools = row(*(tool_button(commands[tool], under, "framed") for tool in TOOLS))
        labels = QGridLayout()
        labels.setSpacing(6)
        for index, part in enumerate(LABELS):
            labels.addWidget(tool_button(commands[part.name.lower()], beside, "framed"), *divmod(index, 2))
        for index in (0, 1):
            labels.setColumnStretch(index, 1)
        sides = row(
            *(tool_button(commands[name], beside, "framed") for name in ("any side", "left", "right"))
        )
        tip = "The width of the brush and eraser; [ and ] change it too"
        self.brush = NamedSlider(
            "&Width", tip, 1, "{:g} px", lambda value: session.preferences.set(brush=int(value))
        )
        helpers, history = (
            row(*(push_button(commands[name]) for name in pair))
            for pair in (("grabcut", "accept"), ("undo", "redo"))
        )
        self.count = text(role="muted")
        self.strip = Strip(session, commands)
        self.teach = push_button(commands["teach"], "primary")
        painting = self.hint, tools, labels, sides, self.brush, check_box(commands["clip"]), helpers, history
        upper = QWidget()
        upper.setLayout(panel(*painting, None, self.count, self.strip))
        footer = row(self.teach, margins=(12, 4, 12, 8))  # always in view
        self.setLayout(column(scrolling(upper), footer, spacing=0))
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.brush.follow(self._session.preferences.now.brush, *BRUSH_RANGE)
        count = len(self._session.book.thumbnails)
        self.count.setText(f"{count} labelled {'frame' if count == 1 else 'frames'}; about five is enough")
        self.hint.setText(self._hint())

    def _hint(self) -> str:
        session = self._session
        if session.teacher.trial:
            return "Compare before and after, then keep or discard the taught model."
        if session.tuning.pinned:
            return "Turn off Compare to label."
        if session.player.playing:
            return "Pause, or click the picture, on a frame that the model gets wrong."
        if session.labeller.tool == "polygon":
            return "Click each corner, and double-click the last. Esc starts again."
        return "Paint a few strokes where the model is wrong: drag, or press Shift+arrows."
