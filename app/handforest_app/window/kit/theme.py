"""The window's colours and icons."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

import cv2
import numpy as np
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QColor, QIcon, QImage, QPainter, QPalette, QPen, QPixmap
from PyQt5.QtSvg import QSvgRenderer
from PyQt5.QtWidgets import QApplication

COLOURS = {
    "stage": "#121417",
    "panel": "#1d2025",
    "raised": "#2a2e35",
    "line": "#3a3f48",
    "faint": "#6b727e",
    "muted": "#a0a7b3",
    "text": "#e6e9ee",
    "accent": "#56b4e9",
    "chosen": "#24445a",
    "warning": "#e69f00",
    "danger": "#f0625d",
}
_ROLES = {
    "panel": (QPalette.Window,),
    "stage": (QPalette.HighlightedText,),
    "raised": (QPalette.Base, QPalette.AlternateBase, QPalette.Button, QPalette.Light),
    "text": (QPalette.WindowText, QPalette.Text, QPalette.ButtonText),
    "accent": (QPalette.Highlight, QPalette.Link),
    "faint": (QPalette.PlaceholderText,),
}
_ASSETS = Path(str(files("handforest_assets")))
_ICON_PIXELS = 72  # sharp at up to 400% scale


def colour(name: str) -> QColor:
    return QColor(COLOURS[name])


def apply_theme(app: QApplication) -> None:
    palette = QPalette(colour("raised"), colour("panel"))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(role, colour(name))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.Disabled, role, colour("faint"))
    app.setStyle("Fusion")
    app.setPalette(palette)
    sheet = Template((_ASSETS / "theme.qss").read_text("utf-8"))
    app.setStyleSheet(sheet.substitute(COLOURS, assets=_ASSETS.as_posix()))
    app.setWindowIcon(logo())


def logo() -> QIcon:
    pixmap = _clear_pixmap(256)
    with QPainter(pixmap) as painter:
        QSvgRenderer((_ASSETS / "icon.svg").read_bytes()).render(painter)
    return QIcon(pixmap)


def icon(name: str) -> QIcon:
    """The drawing of this name in icons.svg, or an empty icon if it has none."""
    picture, sheet = QIcon(), _icon_sheet()
    if not sheet.elementExists(name):
        return picture
    for mode, opacity in ((QIcon.Normal, 1.0), (QIcon.Disabled, 0.35)):
        pixmap = _clear_pixmap(_ICON_PIXELS)
        with QPainter(pixmap) as painter:
            painter.setOpacity(opacity)
            sheet.render(painter, name)
        picture.addPixmap(pixmap, mode)
    return picture


def swatch(rgb: np.ndarray) -> QIcon:
    pixmap = _clear_pixmap(_ICON_PIXELS)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.Antialiasing)
        painter.setPen(QPen(QColor(255, 255, 255, 90), 4))  # so that a dark colour shows
        painter.setBrush(QColor(*rgb.tolist()))
        painter.drawEllipse(pixmap.rect().adjusted(8, 8, -8, -8))
    return QIcon(pixmap)


def to_bgra(rgb: np.ndarray) -> np.ndarray:
    """Pixels in the byte order that Qt scales fastest."""
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA)


def wrap(bgra: np.ndarray) -> QImage:
    """An image that shares the memory of `bgra`, which must outlive it."""
    return QImage(bgra.data, bgra.shape[1], bgra.shape[0], bgra.strides[0], QImage.Format_RGB32)


def to_pixmap(rgb: np.ndarray) -> QPixmap:
    bgra = to_bgra(rgb)
    return QPixmap.fromImage(wrap(bgra).copy())


def untinted(pixmap: QPixmap) -> QIcon:
    """An icon that keeps its colours when its item is selected."""
    picture = QIcon(pixmap)
    picture.addPixmap(pixmap, QIcon.Selected)
    return picture


@cache
def _icon_sheet() -> QSvgRenderer:
    return QSvgRenderer((_ASSETS / "icons.svg").read_bytes())


def _clear_pixmap(side: int) -> QPixmap:
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap
