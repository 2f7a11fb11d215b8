"""Which invariant supports which, as a graph with the property on top."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QPainter, QPainterPath, QPen, QShowEvent
from PySide6.QtWidgets import QSizePolicy

from gui.lustre.drawing import drawing_font
from gui.lustre.proof.facts import Fact, FactChoice, FactsView
from gui.panel import Export
from gui.pictures import Picture
from gui.theme import Colours
from gui.widgets.canvas import Canvas
from gui.widgets.controls import label, row

TITLE = "Support graph"

_MARGIN, _PADDING, _TAG_WIDTH = 24, 8, 30
_GAP_ACROSS, _GAP_DOWN = 26, 50
_LETTERS_PER_LINE, _MOST_LINES = 26, 4
_MOST_IN_A_ROW = 6
# Past this many, only the selected fact's arrows are drawn.
_MOST_ARROWS = 300
_LEAST_FITTED_ZOOM = 0.6
_ARROW_LENGTH = 9


class SupportDrawing:
    """Each fact is a box, one layer below the first fact that rests on it."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.facts = facts
        self.boxes: dict[int, QRectF] = {}
        self.arrows = [(each, at) for at, fact in enumerate(facts) for each in fact.rests_on]
        self._texts = [_wrapped(fact.text) for fact in facts]
        rows = [[(number, self._box_size(number)) for number in layer] for layer in _layers(facts)]
        widths = [
            sum(size.width() + _GAP_ACROSS for _, size in each) - _GAP_ACROSS for each in rows
        ]
        widest, top = max(widths, default=0), float(_MARGIN)
        for boxes, width in zip(rows, widths, strict=True):
            left = _MARGIN + (widest - width) / 2
            height = max(size.height() for _, size in boxes)
            for number, size in boxes:
                self.boxes[number] = QRectF(left, top, size.width(), height)
                left += size.width() + _GAP_ACROSS
            top += height + _GAP_DOWN
        self.size = QSizeF(widest + 2 * _MARGIN, top - _GAP_DOWN + 2 * _MARGIN)

    def fact_at(self, point: QPointF) -> int | None:
        return next((number for number, box in self.boxes.items() if box.contains(point)), None)

    def picture(self, title: str) -> Picture:
        whole = QRectF(QPointF(), self.size)
        return Picture(
            title, self.size, lambda painter, colours: self.paint(painter, whole, colours)
        )

    def paint(
        self, painter: QPainter, area: QRectF, colours: Colours, chosen: int | None = None
    ) -> None:
        if len(self.arrows) <= _MOST_ARROWS:
            strength = 0.9 if chosen is None else 0.35
            for arrow in self.arrows:
                self._paint_arrow(painter, *arrow, colours.tint(colours.muted, strength), 1.3)
        for number, box in self.boxes.items():
            if box.intersects(area):
                self._paint_box(painter, number, colours, number == chosen)
        for supporter in () if chosen is None else self.facts[chosen].rests_on[:_MOST_ARROWS]:
            self._paint_arrow(painter, supporter, chosen or 0, colours.accent, 2.2)

    def _box_size(self, number: int) -> QSizeF:
        text = QFontMetricsF(drawing_font()).size(0, self._texts[number])
        return text + QSizeF(_TAG_WIDTH + 2 * _PADDING + 2, 2 * _PADDING)

    def _paint_box(self, painter: QPainter, number: int, colours: Colours, chosen: bool) -> None:
        box, colour = self.boxes[number], colours.blue if number else colours.green
        painter.setPen(
            QPen(colours.accent, 2.5) if chosen else QPen(colours.tint(colour, 0.7), 1.2)
        )
        painter.setBrush(colours.tint(colour, 0.24 if chosen else 0.1))
        painter.drawRoundedRect(box, 7, 7)
        middle = Qt.AlignmentFlag.AlignVCenter
        painter.setFont(drawing_font(12, bold=True))
        painter.setPen(colour)
        painter.drawText(box.adjusted(_PADDING, 0, 0, 0), middle, self.facts[number].tag)
        painter.setFont(drawing_font())
        painter.setPen(colours.text)
        painter.drawText(box.adjusted(_PADDING + _TAG_WIDTH, 0, 0, 0), middle, self._texts[number])

    def _paint_arrow(
        self, painter: QPainter, supporter: int, supported: int, colour: QColor, width: float
    ) -> None:
        """Leaves and enters on the sides that face each other; within a layer it hangs below."""
        source, target = self.boxes[supporter], self.boxes[supported]
        leaving = -1 if source.top() > target.top() else 1
        entering = -1 if source.top() < target.top() else 1
        start = _port(source, target, leaving, outgoing=True)
        tip = _port(target, source, entering, outgoing=False)
        end = tip + QPointF(0, entering * _ARROW_LENGTH)
        reach = _GAP_DOWN * (0.5 if leaving == entering else 0.42)
        path = QPainterPath(start)
        path.cubicTo(start + QPointF(0, leaving * reach), end + QPointF(0, entering * reach), end)
        painter.strokePath(path, QPen(colour, width))
        head = QPainterPath(tip)
        head.lineTo(end + QPointF(-4.5, 0))
        head.lineTo(end + QPointF(4.5, 0))
        painter.fillPath(head, colour)


class SupportCanvas(Canvas):
    def __init__(self, choice: FactChoice) -> None:
        super().__init__(TITLE)
        self.drawing = SupportDrawing(())
        self._choice = choice
        self._fitted = False
        self.clicked.connect(self._on_click)

    def show_facts(self) -> None:
        if self.drawing.facts != self._choice.facts:
            self.drawing, self._fitted = SupportDrawing(self._choice.facts), False
            self.set_drawing_size(self.drawing.size)
            self._fit_once()

    def paint_drawing(self, painter: QPainter, area: QRectF, colours: Colours) -> None:
        self.drawing.paint(painter, area, colours, self._choice.number)

    def tip_at(self, point: QPointF) -> str:
        number = self.drawing.fact_at(point)
        return "" if number is None else self.drawing.facts[number].text

    def showEvent(self, _event: QShowEvent) -> None:
        self._fit_once()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrow keys walk the facts in the order in which they are drawn."""
        forward = event.key() in (Qt.Key.Key_Right, Qt.Key.Key_Down)
        if not forward and event.key() not in (Qt.Key.Key_Left, Qt.Key.Key_Up):
            super().keyPressEvent(event)
            return
        order, number = list(self.drawing.boxes), self._choice.number
        place = 0 if number is None else order.index(number) + (1 if forward else -1)
        self._choice.choose(order[max(0, min(place, len(order) - 1))])

    def _fit_once(self) -> None:
        if self.isVisible() and not self._fitted:
            self._fitted = True
            self.fit()
            self.set_zoom(max(self.zoom, _LEAST_FITTED_ZOOM))
            self.centre_on(self.drawing.boxes[0].center())

    def _on_click(self, point: QPointF) -> None:
        number = self.drawing.fact_at(point)
        if number is None:
            self._choice.select(None)
        else:
            self._choice.choose(number)


class SupportView(FactsView):
    def __init__(self, choice: FactChoice) -> None:
        super().__init__(choice)
        self.canvas = SupportCanvas(choice)
        self.caption = label("", "muted", wrap=True)
        self.caption.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.column.addWidget(self.canvas, 1)
        self.column.addWidget(row(self.caption, self.canvas.zoom_buttons()))
        choice.changed.connect(self._follow_choice)

    def show_facts(self) -> None:
        self.canvas.show_facts()
        self._follow_choice()

    def picture(self) -> Picture:
        return self.canvas.drawing.picture(TITLE)

    def exports(self) -> Sequence[Export]:
        return [Export.of_picture(TITLE, self.picture)]

    def _follow_choice(self) -> None:
        box = (
            None
            if self.choice.number is None
            else self.canvas.drawing.boxes.get(self.choice.number)
        )
        crowded = len(self.canvas.drawing.arrows) > _MOST_ARROWS
        legend = "An arrow leads from a fact to one that it helps to keep true."
        legend += " Click a fact to see its arrows." if crowded else ""
        self.caption.setText(self.choice.sentence if box else legend)
        if box:
            self.canvas.ensure_visible(box)
        self.canvas.viewport().update()


def _layers(facts: Sequence[Fact]) -> list[list[int]]:
    """Breadth first from the property. A layer that is too wide takes several rows."""
    layers: list[list[int]] = []
    unplaced = dict.fromkeys(range(len(facts)))
    layer = list(unplaced)[:1]
    while layer:
        for number in layer:
            del unplaced[number]
        width = math.ceil(len(layer) / math.ceil(len(layer) / _MOST_IN_A_ROW))
        layers += [layer[at : at + width] for at in range(0, len(layer), width)]
        below = (each for number in layer for each in facts[number].rests_on if each in unplaced)
        layer = list(dict.fromkeys(below)) or list(unplaced)
    return layers


def _port(box: QRectF, other: QRectF, side: int, outgoing: bool) -> QPointF:
    """Leans towards the other box. The two arrows of a cycle run side by side."""
    lean = (other.center().x() - box.center().x()) / 6
    lean = max(-box.width() / 4, min(lean, box.width() / 4))
    apart = 7 * side * (1 if outgoing else -1)
    return QPointF(box.center().x() + lean + apart, box.bottom() if side > 0 else box.top())


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _LETTERS_PER_LINE, max_lines=_MOST_LINES, placeholder=" …")
