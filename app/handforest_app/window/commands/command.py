"""Actions that follow the state."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QIcon, QKeySequence
from PyQt5.QtWidgets import QAction, QWidget

from handforest_app.window import theme
from handforest_app.window.state.session import Session

# Buttons, sliders and lists use these keys themselves. The window gets them only when they are left over.
SHARED_KEYS = {"Space", "Left", "Right", "Home", "End"}


class Command(QAction):
    """With `checked`, it is a switch, and `run` is given the new position."""

    def __init__(
        self,
        parent: QWidget,
        text: str,
        keys: str,
        tip: str,
        run: Callable[..., Any],
        icon: str | QIcon = "",
        enabled: Callable[[], object] = lambda: True,
        checked: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(text, parent)
        self.tip = tip
        self._run = run
        self._enabled = enabled
        self._checked = checked
        self.setCheckable(checked is not None)
        self.setShortcuts([QKeySequence(key) for key in keys.split()])
        self.setToolTip(f"{tip}  ({self.shortcut().toString(QKeySequence.NativeText)})" if keys else tip)
        if icon:
            self.setIcon(theme.icon(icon) if isinstance(icon, str) else icon)
            self.setIconVisibleInMenu(False)
        if keys in SHARED_KEYS:
            self.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        else:
            parent.addAction(self)  # so that the shortcut also works in full screen, with no menus
        self.triggered.connect(self._trigger)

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
    """One window's commands, by name."""

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__()
        self.window = window
        self._session = session
        session.changed.connect(self._refresh)

    def add(self, name: str, *args: Any, **kwargs: Any) -> None:
        self[name] = Command(self.window, *args, **kwargs)

    def prompt(self, ask: Callable[[QWidget, Session], object]) -> Callable[[], object]:
        return partial(ask, self.window, self._session)

    def _refresh(self) -> None:
        for command in self.values():
            command.refresh()
