"""The first screen: a column of examples for each language."""

from __future__ import annotations

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from gui.examples import Example, examples_of
from gui.language import Language
from gui.languages import LANGUAGES
from gui.theme import theme
from gui.widgets.controls import button, label, row

_NARROWEST_COLUMN = 250


class Card(QPushButton):
    def __init__(self, example: Example) -> None:
        super().__init__()
        self.example = example
        self.setProperty("card", True)
        self.setAccessibleName(example.title)
        self.setAccessibleDescription(example.summary)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(14, 9, 14, 9)
        self._layout.setSpacing(2)
        self._layout.addWidget(label(example.title, "heading", wrap=True))
        self._layout.addWidget(label(example.summary, "muted", wrap=True))

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._layout.minimumSize()


class Gallery(QScrollArea):
    example_chosen = Signal(Example)
    new_file_chosen = Signal(Language)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Examples")
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._columns = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._columns.setSpacing(24)
        for language in LANGUAGES:
            self._columns.addLayout(self._column(language), 1)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(36, 20, 36, 20)
        layout.addWidget(label("Triptych", "title"))
        layout.addWidget(label("Open an example, then press F5 to run it.", "muted", wrap=True))
        layout.addSpacing(10)
        layout.addLayout(self._columns)
        layout.addStretch()
        self.setWidget(page)
        theme().changed.connect(self._arrange)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        fits = self.width() >= len(LANGUAGES) * theme().pixels(_NARROWEST_COLUMN)
        directions = QBoxLayout.Direction
        self._columns.setDirection(directions.LeftToRight if fits else directions.TopToBottom)

    def _column(self, language: Language) -> QVBoxLayout:
        column = QVBoxLayout()
        column.setSpacing(7)
        new = button("New File", lambda: self.new_file_chosen.emit(language))
        new.setAccessibleName(f"New {language.name} file")
        heading = label(f"{language.panel_name}  ·  {language.name}", "heading")
        column.addWidget(row(heading, None, new))
        question = label(language.question, "muted", wrap=True)
        question.setAlignment(Qt.AlignmentFlag.AlignTop)
        column.addWidget(question)
        for example in examples_of(language.key):
            card = Card(example)
            card.clicked.connect(lambda _=False, chosen=example: self.example_chosen.emit(chosen))
            column.addWidget(card)
        column.addStretch()
        return column
