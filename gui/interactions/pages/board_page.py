"""A page around the board, with the diagram's links to the text and its exports."""

from __future__ import annotations

from collections.abc import Sequence

from engines.core import write_file
from gui.interactions.file_choices import FileChoices
from gui.interactions.pages.page import Page
from gui.interactions.results import LoadedModel
from gui.interactions.views.board import Board
from gui.marks import Mark, Marks
from gui.panel import Panel
from gui.pictures import Picture
from gui.report import Section, Table
from gui.result_view import Export
from gui.theme import Tone


class BoardPage(Page):
    def __init__(self, panel: Panel, choices: FileChoices, board: Board) -> None:
        super().__init__(panel, choices)
        self.board = board
        self.model: LoadedModel | None = None
        self._column.addWidget(board, 1)
        board.span_chosen.connect(self.reveal)

    def cursor_moved(self, file: str, offset: int) -> None:
        self.board.diagram.select_at(file, offset)
        if self.selection != Marks():
            self.selection = Marks()
            self.changed.emit()

    def picture(self) -> Picture | None:
        if self.board.lanes.hasFocus() and self.board.lanes.lanes:
            return self.board.lanes.picture()
        return self.board.diagram.picture() if self.model else None

    def exports(self) -> Sequence[Export]:
        model = self.model
        if model is None:
            return ()
        return [
            Export.of_picture("Sequence Diagram", self.board.diagram.picture),
            Export("PlantUML", {".puml": "PlantUML"}, lambda to: write_file(to, model.plantuml)),
        ]

    def report_sections(self) -> Sequence[Section]:
        board = self.board
        rows = [
            [entry.note or entry.text, entry.spans[0].line if entry.spans else ""]
            for entry in board.entries
        ]
        table = Table(board.heading.text(), ["What", "Line of the model"], rows)
        return [
            *([table] if rows else []),
            *([board.diagram.picture()] if self.model else []),
            *([board.lanes.picture()] if board.lanes.lanes else []),
        ]

    def set_presenting(self, presenting: bool) -> None:
        self.board.tools.setVisible(not presenting)

    def show_model(self, model: LoadedModel) -> None:
        self.model, self.problems = model, model.warnings
        self.board.show_model(model.diagram)

    def mark_text(self, *others: Mark) -> None:
        """Repeat the diagram's marks in the model's text."""
        marks = [*others, *self.board.marks]
        # What is merely possible gets a badge only: a wash on all of it would hide the rest.
        washed = [mark for mark in reversed(marks) if mark.tone is not Tone.ACCENT]
        self.marks = Marks(highlights=washed, badges=marks)
        self.changed.emit()
