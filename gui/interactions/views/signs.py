"""A small sign for each tone, so that a mark in a drawing is never a colour alone."""

from __future__ import annotations

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from gui.theme import Colours, Tone

_RADIUS = 6.5
_STROKES: dict[Tone, list[list[tuple[float, float]]]] = {
    Tone.GOOD: [[(-3, 0), (-1, 2.5), (3, -2.5)]],
    Tone.BAD: [[(-2.5, -2.5), (2.5, 2.5)], [(-2.5, 2.5), (2.5, -2.5)]],
    Tone.ACCENT: [[(-1, -3), (2, 0), (-1, 3)]],
    Tone.UNSURE: [[(0, -3.5), (0, 0), (2.5, 1.5)]],
    Tone.NEUTRAL: [],
}


def paint_sign(painter: QPainter, colours: Colours, centre: QPointF, tone: Tone) -> None:
    """A tick, a cross, an arrow, a clock, or an empty ring."""
    empty = tone is Tone.NEUTRAL
    radius = _RADIUS * (0.6 if empty else 1)
    painter.setPen(QPen(colours.muted, 1.2) if empty else Qt.PenStyle.NoPen)
    painter.setBrush(colours.surface if empty else colours.of(tone))
    painter.drawEllipse(centre, radius, radius)
    painter.setPen(QPen(colours.surface, 1.6, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
    for stroke in _STROKES[tone]:
        painter.drawPolyline(QPolygonF([centre + QPointF(*point) for point in stroke]))
