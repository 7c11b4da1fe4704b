"""Actions that follow the state."""

from collections.abc import Callable
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QIcon, QKeySequence
from PyQt5.QtWidgets import QAction, QWidget

from handforest_app.window.commands.words import WORDS
from handforest_app.window.kit import theme
from handforest_app.window.state.session import Session

# Buttons, sliders and lists use these keys themselves. The window gets them only when they are left over.
SHARED_KEYS = {"Space", "Left", "Right", "Home", "End"}

Condition = Callable[[], object]


class Command(QAction):
    """With `checked`, it is a switch, and `run` is given the new position."""

    def __init__(
        self,
        parent: QWidget,
        name: str,
        run: Callable[..., Any],
        enabled: Condition = lambda: True,
        checked: Condition | None = None,
        icon: QIcon | None = None,
    ) -> None:
        text, keys, tip = WORDS[name]
        super().__init__(icon or theme.icon(name), text, parent)
        self._run = run
        self._enabled = enabled
        self._checked = checked
        self.setCheckable(checked is not None)
        self.setIconVisibleInMenu(False)
        self.setShortcuts([QKeySequence(key) for key in keys.split()])
        self.setToolTip(f"{tip}  ({self.keys})" if keys else tip)
        if keys in SHARED_KEYS:
            self.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        else:
            parent.addAction(self)  # so that the shortcut also works in full screen, with no menus
        self.triggered.connect(self._trigger)

    @property
    def keys(self) -> str:
        """The shortcut, as this system writes it."""
        return self.shortcut().toString(QKeySequence.NativeText)

    def refresh(self) -> None:
        self.setEnabled(bool(self._enabled()))
        if self._checked:
            self.setChecked(bool(self._checked()))

    def _trigger(self, on: bool) -> None:
        try:
            self._run(on) if self._checked else self._run()
        finally:
            self.refresh()


class Commands(dict[str, Command]):
    """One window's commands, by their names in `WORDS`."""

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__()
        self._window = window
        session.changed.connect(self._refresh)

    def add(self, name: str, run: Callable[..., Any], **follows: Any) -> None:
        self[name] = Command(self._window, name, run, **follows)

    def _refresh(self) -> None:
        for command in self.values():
            command.refresh()
