"""The inside views, and what the trees say about one pixel."""

import cv2
import numpy as np
from PyQt5.QtCore import QSize, Qt
from PyQt5.QtGui import QPixmap
from PyQt5.QtWidgets import (
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QSizePolicy,
    QWidget,
)

from handforest.data.labels import PALETTE
from handforest_app.window.commands.command import Commands
from handforest_app.window.kit import theme
from handforest_app.window.kit.basics import ComboBox, check_box, column, panel, push_button, row, text
from handforest_app.window.kit.slider import buddy
from handforest_app.window.state.layers import UNCERTAINTY
from handforest_app.window.state.session import Session

HINT = "Click a pixel to see its patch and the leaves that voted, or use Alt+arrows and Enter."
PATCH_SIDE = 150
LEAF_SIDE = 32


class InspectPanel(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._inspector = inspector = session.inspector
        self._jobs = session.jobs
        self._channels: list[str] | None = None
        self._shown: object = None
        self.layer = ComboBox()
        self.layer.setMaxVisibleItems(24)
        self.layer.activated.connect(lambda index: inspector.show(instead=self.layer.itemData(index)))
        self.patch = QLabel()
        self.patch.setFixedSize(PATCH_SIDE, PATCH_SIDE)
        self.patch.setScaledContents(True)
        self.patch.setToolTip(
            "The patch, and where the chosen tree's tests read: dark at the root, bright at the leaf"
        )
        self.summary = text(role="muted", wrap=True)
        self.trees = QListWidget()
        self.trees.setAccessibleName("Trees")
        self.trees.setIconSize(QSize(2 * LEAF_SIDE + 2, LEAF_SIDE))
        self.trees.setToolTip("Each tree's leaf: its probability of hand, and its parts")
        self.trees.currentRowChanged.connect(self._show_path)
        self.path = QPlainTextEdit()
        self.path.setAccessibleName("Path")
        self.path.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.path.setTabChangesFocus(True)
        self.path.setToolTip("The chosen tree's tests, from its root to that leaf. Click one to pick it out")
        self.path.cursorPositionChanged.connect(
            lambda: self._draw_tests(self.path.textCursor().blockNumber())
        )
        tip = "Show the uncertainty, or a channel that the trees read, in place of the overlay"
        layer = column(buddy("Sho&w", self.layer, tip), self.layer, spacing=3)
        pixel = row(self.patch, self.summary, spacing=10)
        layout = panel(
            layer,
            check_box(commands["regions"]),
            pixel,
            self.trees,
            self.path,
            push_button(commands["usage"]),
        )
        for view in (self.trees, self.path):
            view.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Ignored)
            view.setMinimumHeight(3 * LEAF_SIDE)
            layout.setStretchFactor(view, 1)
        self.setLayout(layout)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        inspector = self._inspector
        if inspector.channels != self._channels:
            self._channels = inspector.channels
            self.layer.clear()
            self.layer.addItem("The overlay")
            self.layer.addItem(UNCERTAINTY, UNCERTAINTY)
            for name in inspector.channels:
                self.layer.addItem(f"Channel: {name}", name)
        self.layer.setCurrentIndex(max(0, self.layer.findData(inspector.layers.instead)))
        self.summary.setText(self._summarise())
        self.patch.setVisible(inspector.explanation is not None)
        if inspector.explanation is not self._shown:
            self._shown = inspector.explanation
            self._show_trees()

    def _summarise(self) -> str:
        point, explanation = self._inspector.point, self._inspector.explanation
        if point is None:
            return HINT
        where = f"Pixel {point[0]}, {point[1]}"
        if explanation:
            return f"{where}\nIts patch reached these {len(explanation.trees)} leaves."
        if "explain" in self._jobs.running:
            return where
        return f"{where} is outside every region, so no tree was asked and it is background."

    def _show_trees(self) -> None:
        self.trees.clear()
        if not (explanation := self._inspector.explanation):
            return
        for number, tree in enumerate(explanation.trees, 1):
            grey = np.repeat(tree.probability[..., None], 3, axis=2)
            gap = np.full((len(grey), 1, 3), 90, np.uint8)
            item = QListWidgetItem(f"Tree {number}: {tree.probability.mean() / 255:.0%} hand", self.trees)
            item.setIcon(theme.untinted(_blocky(np.hstack([grey, gap, PALETTE[tree.parts]]), LEAF_SIDE)))
        self.trees.setCurrentRow(0)

    def _show_path(self, tree: int) -> None:
        explanation = self._inspector.explanation
        steps = explanation.trees[tree].steps if explanation and 0 <= tree < len(explanation.trees) else []
        self.path.setPlainText("\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1)))
        self._draw_tests(None)

    def _draw_tests(self, step: int | None) -> None:
        explanation, tree = self._inspector.explanation, self.trees.currentRow()
        if explanation and 0 <= tree < len(explanation.trees):
            from handforest.inspection import draw_tests

            self.patch.setPixmap(theme.to_pixmap(draw_tests(explanation, tree, 2 * PATCH_SIDE, step)))


def _blocky(rgb: np.ndarray, height: int) -> QPixmap:
    """Enlarged with square pixels, with enough of them for a screen at 200%."""
    scale = 2 * height / len(rgb)
    return theme.to_pixmap(cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST))
