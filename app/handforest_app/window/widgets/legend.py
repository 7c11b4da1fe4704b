"""What the colours in the picture mean."""

import numpy as np
from PyQt5.QtWidgets import QLabel, QWidget

from handforest.data.labels import PALETTE, PARTS, Part
from handforest.drawing.hands import SIDE_COLOURS
from handforest.views import DEPTH_COLOURS, PROBABILITY_COLOURS
from handforest_app.window.kit import theme
from handforest_app.window.kit.basics import row, text
from handforest_app.window.state.layers import DIFFERENCES, UNCERTAINTY
from handforest_app.window.state.session import Session

SWATCH = 14
RAMP = 72, 10


class Legend(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._parts = {
            part: _entry(_swatch(PALETTE[part]), text(part.name.title())) for part in (*PARTS, Part.HAND)
        }
        self._sides = [
            _entry(_swatch(np.array(colour)), text((side or "unsure").title()))
            for side, colour in SIDE_COLOURS.items()
        ]
        self._differences = [
            _entry(_swatch(np.array(colour)), text(name)) for name, colour in DIFFERENCES.items()
        ]
        self._low, self._high, self._near, self._far = (text() for _ in range(4))
        self._heat = _entry(self._low, _ramp(PROBABILITY_COLOURS), self._high)
        self._depth = _entry(self._near, _ramp(DEPTH_COLOURS[:47:-1]), self._far)
        self.setLayout(
            row(self._depth, *self._parts.values(), *self._sides, *self._differences, self._heat, spacing=9)
        )
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        setup, choice, first = session.screen.inference.setup, session.tuning.current, session.player.first
        style = setup.style
        view = setup.layers.instead or ("parts" if session.labeller.page else style.view)
        if setup.difference and len(setup.segmenters) > 1:
            view = "difference"
        for entry in self._differences:
            entry.setVisible(view == "difference")
        shown: tuple[Part, ...] = ()
        if choice and view == "parts":
            shown = PARTS if choice.segmenter.model.has_parts else (Part.HAND,)
        forearm = session.labeller.page or any(each.settings.forearm for each in setup.segmenters)
        for part, entry in self._parts.items():
            entry.setVisible(part in shown and (part != Part.FOREARM or bool(forearm)))
        for entry in self._sides:
            entry.setVisible(bool(choice) and view == "hands")
        ends = {"probability": ("Background", "Hand"), UNCERTAINTY: ("Sure", "Unsure")}.get(view)
        self._heat.setVisible(bool(ends))
        for label, end in zip((self._low, self._high), ends or ("", ""), strict=True):
            label.setText(end)
        on_depth = bool(first and first.depth and (style.on_depth or setup.beside or first.rgb is None))
        self._depth.setVisible(on_depth and not setup.layers.instead)
        self._near.setText(f"{style.near:g} m")
        self._far.setText(f"{style.far:g} m")


def _entry(*widgets: QWidget) -> QWidget:
    entry = QWidget()
    entry.setLayout(row(*widgets, spacing=4))
    return entry


def _swatch(colour: np.ndarray) -> QLabel:
    label = QLabel()
    label.setPixmap(theme.swatch(colour).pixmap(SWATCH))
    return label


def _ramp(colours: np.ndarray) -> QLabel:
    label = QLabel()
    label.setPixmap(theme.to_pixmap(colours.reshape(1, -1, 3).copy()))
    label.setScaledContents(True)
    label.setFixedSize(*RAMP)
    return label
