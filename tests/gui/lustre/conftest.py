"""A driver that knows its way round the Proof panel."""

import pytest

from gui.theme import Tone


class ProofDriver:
    def __init__(self, app):
        self._app = app

    def __getattr__(self, name):
        return getattr(self._app, name)

    @property
    def details(self):
        return self.panel.proof.details

    @property
    def run_view(self):
        panel = self.panel
        return panel.simulator.view if panel.page is panel.simulator else self.details.run

    @property
    def sheet(self):
        return self.run_view.sheet

    @property
    def tabs(self):
        return [self.details.tabs.tabText(at) for at in range(self.details.tabs.count())]

    @property
    def statuses(self):
        return {name: status for status, name, _ in self.rows(self.panel.proof.table)}

    def rows(self, table):
        return [table.row_texts(row) for row in range(table.model().rowCount())]

    def pick(self, box, text):
        """Walk a combo box to an entry with the arrow keys."""
        box.setFocus()
        self.wait(lambda: box.findText(text) >= 0)
        while box.currentText() != text:
            self.press("Down" if box.findText(text) > box.currentIndex() else "Up")
        self.wait_for_jobs()

    def click_tab(self, title):
        tabs = self.details.tabs
        self.wait(lambda: tabs.isVisible() and title in self.tabs)
        self.click(tabs, tabs.tabRect(self.tabs.index(title)).center())

    def click_property(self, name):
        self.click_row(self.panel.proof.table, list(self.statuses).index(name))

    def row_of(self, label):
        return [row.label for row in self.sheet.rows].index(label)

    def click_cell(self, label, step):
        self.click_row(self.run_view.table, self.row_of(label), step)

    def values(self, label):
        model, row = self.run_view.table.model(), self.row_of(label)
        return [model.index(row, step).data() for step in range(model.columnCount())]

    def put_cursor(self, text):
        """Click in the editor, just inside the last occurrence of the text."""
        cursor = self.editor.textCursor()
        cursor.setPosition(self.text.rindex(text) + 1)
        self.editor.go_to_line(cursor.blockNumber() + 1)
        self.click(self.editor.viewport(), self.editor.cursorRect(cursor).center())

    def highlighted(self, tone=Tone.ACCENT):
        marks = self.editor.decorations.highlights
        return {mark.span.text.removesuffix(";") for mark in marks if mark.tone is tone}

    def notes(self):
        return [mark.text for line in self.editor.decorations.notes.values() for mark in line]

    def badges(self):
        return [line[0].tone for _, line in sorted(self.editor.decorations.badges.items())]


@pytest.fixture
def user(app):
    return ProofDriver(app)
