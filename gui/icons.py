"""Line icons from resources/icons, coloured by the theme whenever they are painted."""

from __future__ import annotations

from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from gui.theme import Tone, theme
from resources import ICONS


@cache
def icon(name: str, colour: str = "text") -> QIcon:
    """`colour` names a field of Colours."""
    return QIcon(_ThemedIcon(name, colour))


def tone_icon(tone: Tone) -> QIcon:
    return icon(tone.value, tone.colour_name)


def application_icon() -> QIcon:
    return QIcon(str(ICONS / "triptych.svg"))


@cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    drawing = (ICONS / f"{name}.svg").read_text(encoding="utf-8")
    renderer = QSvgRenderer(drawing.replace("currentColor", colour).encode())
    renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
    return renderer


class _ThemedIcon(QIconEngine):
    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self._name = name
        self._colour = colour

    def clone(self) -> QIconEngine:
        return _ThemedIcon(self._name, self._colour)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, _state: QIcon.State) -> None:
        colours = theme().colours
        disabled = mode == QIcon.Mode.Disabled
        colour = colours.tint(colours.muted, 0.5) if disabled else getattr(colours, self._colour)
        _renderer(self._name, colour.name()).render(painter, QRectF(rect))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap
