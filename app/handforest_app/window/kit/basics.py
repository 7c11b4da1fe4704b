"""Small widgets and layouts that the others are built from."""

from typing import TypeAlias

from PyQt5.QtCore import QSize, Qt
from PyQt5.QtGui import QKeyEvent, QPaintEvent, QWheelEvent
from PyQt5.QtWidgets import (
    QAbstractButton,
    QAction,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from handforest_app.window.kit import theme

Item: TypeAlias = QWidget | QLayout | None  # None is a stretch
TITLE_BAR = 32  # pixels, which Qt cannot know before a window is shown


class ComboBox(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, Space still means play
        self.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # on a small screen, the wheel is scrolling the side bar past this


class RemarkedComboBox(ComboBox):
    """What follows a colon in an item shows only in the open list."""

    def paintEvent(self, event: QPaintEvent) -> None:
        self.initStyleOption(option := QStyleOptionComboBox())
        option.currentText = option.currentText.partition(": ")[0]
        with QStylePainter(self) as painter:
            painter.drawComplexControl(QStyle.CC_ComboBox, option)
            painter.drawControl(QStyle.CE_ComboBoxLabel, option)


class OptionalNumber(QDoubleSpinBox):
    """A positive number, or the words `unset`, which typing replaces."""

    def __init__(self, unset: str, suffix: str, decimals: int = 2) -> None:
        super().__init__()
        self.setDecimals(decimals)
        self.setRange(0, 999_999)
        self.setSuffix(suffix)
        self.setSpecialValueText(unset)

    def number(self) -> float | None:
        return self.value() or None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.text() == self.specialValueText():
            self.selectAll()
        super().keyPressEvent(event)


def text(content: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """A label that never reads a file's or a model's name as markup. `role` is a style in theme.qss."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(content)
    label.setProperty("role", role)
    label.setWordWrap(wrap)
    return label


def literal(name: str) -> str:
    """`name` for a menu, where a single ampersand would mark a shortcut."""
    return name.replace("&", "&&")


def resize_within_screen(window: QWidget, size: QSize) -> None:
    window.resize(size.boundedTo(window.screen().availableSize() - QSize(0, TITLE_BAR)))


def yielding(label: QLabel) -> QLabel:
    """Let a long text be cut off, so that it cannot widen the window."""
    label.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
    return label


def tool_button(
    action: QAction, style: Qt.ToolButtonStyle = Qt.ToolButtonStyle.ToolButtonIconOnly, role: str = ""
) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setToolButtonStyle(style)
    button.setProperty("role", role)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if role:
        button.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Fixed)
    return button


def push_button(action: QAction, role: str = "") -> QPushButton:
    button = QPushButton(action.icon(), _label(action))
    button.setProperty("role", role)
    _bind(button, action)
    return button


def check_box(action: QAction) -> QCheckBox:
    box = QCheckBox(_label(action))
    _bind(box, action)
    return box


def table(name: str) -> QTreeWidget:
    """Rows of a term and what it means."""
    rows = QTreeWidget()
    rows.setAccessibleName(name)
    rows.setColumnCount(2)
    rows.setHeaderHidden(True)
    rows.setRootIsDecorated(False)
    rows.setItemsExpandable(False)
    rows.setTextElideMode(Qt.TextElideMode.ElideNone)
    rows.header().setSectionResizeMode(0, QHeaderView.ResizeToContents)
    return rows


def table_row(parent: QTreeWidget | QTreeWidgetItem, term: str, meaning: str = "") -> QTreeWidgetItem:
    item = QTreeWidgetItem(parent, [term, meaning])
    item.setForeground(1, theme.colour("muted"))
    return item


def row(*items: Item, margins: tuple[int, int, int, int] = (0, 0, 0, 0), spacing: int = 6) -> QBoxLayout:
    return _fill(QHBoxLayout(), items, margins, spacing)


def column(*items: Item, margins: tuple[int, int, int, int] = (0, 0, 0, 0), spacing: int = 6) -> QBoxLayout:
    return _fill(QVBoxLayout(), items, margins, spacing)


def panel(*items: Item) -> QBoxLayout:
    """The layout of one tab of the side bar."""
    return column(*items, margins=(12, 10, 12, 10), spacing=8)


def scrolling(widget: QWidget) -> QScrollArea:
    """`widget`, with a scroll bar when it is too tall for its place."""
    area = QScrollArea()
    area.setWidget(widget)
    area.setWidgetResizable(True)
    area.setFrameShape(QScrollArea.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def _label(action: QAction) -> str:
    return action.text().replace("&", "")  # the letter is its key within a menu, not in the window


def _bind(button: QAbstractButton, action: QAction) -> None:
    def follow() -> None:
        button.setEnabled(action.isEnabled())
        button.setChecked(action.isChecked())

    button.setCheckable(action.isCheckable())
    button.setToolTip(action.toolTip())
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, Space still means play
    button.clicked.connect(action.trigger)
    button.clicked.connect(follow)
    action.changed.connect(follow)
    follow()


def _fill(layout: QBoxLayout, items: tuple[Item, ...], margins: tuple[int, ...], spacing: int) -> QBoxLayout:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
