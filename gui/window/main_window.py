"""The main window: editor tabs on the left, the current file's panel on the right."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QInputDialog,
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from engines.core import Diagnostic, InputError, write_file
from gui import dialogs
from gui.examples import Example
from gui.icons import application_icon
from gui.languages import LANGUAGES
from gui.marks import Marks
from gui.panel import Panel
from gui.report import report_html
from gui.result_view import Export
from gui.storage import Settings
from gui.theme import APPEARANCES, SCALES, theme
from gui.widgets.controls import label
from gui.window.commands import Commands
from gui.window.gallery import Gallery
from gui.window.manual import Manual
from gui.window.panel_frame import PanelFrame
from gui.window.presenting import Presentation
from gui.window.problems import LiveChecker, Problems
from gui.window.tab import Tab
from gui.window.tabs import Tabs

_MESSAGE_MILLISECONDS = 5000
_USUAL_SIZE = QSize(1360, 820)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings.load()
        theme().configure(
            self.settings.appearance if self.settings.appearance in APPEARANCES else "system",
            self.settings.scale if self.settings.scale in SCALES else 1.0,
        )
        self.tabs = Tabs(self.settings)
        self.gallery = Gallery()
        self.problems = Problems()
        self.checker = LiveChecker(self)
        self.manual: Manual | None = None
        self._awaiting_report: Panel | None = None
        self._panels = PanelFrame()
        self._place = label("", "muted")
        self._lay_out()
        self.commands = Commands(self)
        self.presentation = Presentation(self)
        self._connect()
        self.tabs.restore()
        self._refresh()

    @property
    def tab(self) -> Tab | None:
        """The tab on show; None while the gallery is."""
        return None if self._pages.currentWidget() is self.gallery else self.tabs.current

    @property
    def panel(self) -> Panel | None:
        return self.tabs.leading.panel if self.tab and self.tabs.leading else None

    def open_example(self, example: Example) -> None:
        try:
            self.tabs.open_path(example.copy())
        except InputError as problem:
            dialogs.show_problem(self, problem.diagnostics[0].message)

    def new_like_current(self) -> None:
        self.tabs.new_file((self.tab and self.tab.language) or LANGUAGES[0])

    def toggle_gallery(self) -> None:
        self._show_page(self.gallery if self.tab or not self.tabs.count() else self._workbench)

    def toggle_presenting(self) -> None:
        self.presentation.set_active(not self.presentation.active)

    def toggle_wrapping(self) -> None:
        self.settings.wrap_lines = not self.settings.wrap_lines
        for tab in self.tabs.all:
            tab.editor.set_wrapping(self.settings.wrap_lines)

    def run(self) -> None:
        if self.panel:
            self.panel.run()

    def stop(self) -> None:
        if self.panel:
            self.panel.stop()

    def step(self, steps: int) -> None:
        if self.panel:
            self.panel.step(steps)

    def cycle_tabs(self, steps: int) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + steps) % self.tabs.count())

    def focus_next_pane(self) -> None:
        """Tab indents in the editor, so F6 is the way out of it."""
        focus = QApplication.focusWidget()
        if focus and self.tabs.isAncestorOf(focus):
            self._panels.focus_first_control()
        elif focus and self._panels.isAncestorOf(focus) and self.problems.diagnostics:
            self.problems.table.setFocus()
        elif self.tab:
            self.tab.setFocus()

    def ask_for_line(self, tab: Tab) -> None:
        editor = tab.editor
        current, last = editor.textCursor().blockNumber() + 1, editor.blockCount()
        line, accepted = QInputDialog.getInt(self, "Go to Line", "Line:", current, 1, last)
        if accepted:
            editor.go_to_line(line)
            editor.setFocus()

    def export_report(self) -> None:
        panel = self.panel
        self._awaiting_report = panel if panel and panel.worker.busy else None
        if self._awaiting_report:
            self._tell("The report follows when this job ends.")
        if panel is None or self._awaiting_report:
            return

        def write(path: Path) -> None:
            verdict = (panel.banner.tone, panel.banner.sentence)
            write_file(path, report_html(panel.sources, *verdict, panel.report_sections()))
            self._tell(f"Wrote {path}")

        panel.export(Export("Report", {".html": "Web page"}, write))

    def copy_picture(self) -> None:
        picture = self.panel.picture() if self.panel else None
        if picture:
            QApplication.clipboard().setImage(picture.image())
        self._tell(f"Copied: {picture.title}" if picture else "No picture is on show.")

    def show_manual(self) -> None:
        self.manual = self.manual or Manual(self)
        language = self.tab.language if self.tab else None
        self.manual.open_page(language.key if language else "getting-started")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.tabs.open_path(Path(url.toLocalFile()))

    def changeEvent(self, event: QEvent) -> None:
        # Network drives send no notice of a change.
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.tabs.compare_with_disk()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.presentation.set_active(False)
        self.settings.geometry = _as_text(self.saveGeometry())
        self.settings.splitters = [_as_text(each.saveState()) for each in self._splitters]
        event.setAccepted(self.tabs.close_all())
        if event.isAccepted():
            self.checker.close()

    def _lay_out(self) -> None:
        self.setWindowIcon(application_icon())
        self.setAcceptDrops(True)
        left = QSplitter(Qt.Orientation.Vertical)
        self._workbench = QSplitter(Qt.Orientation.Horizontal)
        self._splitters = (self._workbench, left)
        for splitter, parts, sizes in [
            (left, (self.tabs, self.problems), [5400, 1000]),
            (self._workbench, (left, self._panels), [4000, 6000]),
        ]:
            splitter.setChildrenCollapsible(False)
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes(sizes)
        for splitter, state in zip(self._splitters, self.settings.splitters, strict=False):
            splitter.restoreState(_as_bytes(state))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.gallery)
        self._pages.addWidget(self._workbench)
        self.setCentralWidget(self._pages)
        self._place.setContentsMargins(0, 0, 10, 0)
        self.statusBar().addPermanentWidget(self._place)
        if not self.restoreGeometry(_as_bytes(self.settings.geometry)):
            room = self.screen().availableSize()
            self.resize(_USUAL_SIZE.boundedTo(room * 0.9))
            if self.size() != _USUAL_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def _connect(self) -> None:
        self.tabs.tab_opened.connect(self._adopt)
        self.tabs.tab_closing.connect(lambda tab: self._retire(tab.panel))
        self.tabs.tab_shown.connect(lambda: self._show_page(self._workbench))
        self.tabs.view_changed.connect(self._refresh)
        self.tabs.drafts.failed.connect(self._warn_of_drafts)
        self.gallery.example_chosen.connect(self.open_example)
        self.gallery.new_file_chosen.connect(self.tabs.new_file)
        self.problems.chosen.connect(self._go_to_problem)
        self.checker.checked.connect(self._decorate)
        theme().changed.connect(self._remember_theme)
        theme().changed.connect(self._decorate)

    def _adopt(self, tab: Tab) -> None:
        tab.editor.set_wrapping(self.settings.wrap_lines)
        tab.editor.cursor_moved.connect(self._on_cursor_moved)
        tab.editor.cursorPositionChanged.connect(self._show_place)
        tab.panel_replaced.connect(self._retire)
        tab.panel_replaced.connect(lambda _old: self._adopt_panel(tab.panel))
        self._adopt_panel(tab.panel)

    def _adopt_panel(self, panel: Panel) -> None:
        self._panels.add(panel)
        panel.state_changed.connect(self._on_panel_state)
        panel.marks_changed.connect(self._decorate)
        panel.problems_changed.connect(self._decorate)

    def _retire(self, panel: Panel) -> None:
        panel.shut_down()
        self._panels.remove(panel)
        panel.deleteLater()

    def _show_page(self, page: QWidget) -> None:
        self._pages.setCurrentWidget(page)
        self._refresh()

    def _refresh(self) -> None:
        if not self.tabs.count():
            self._pages.setCurrentWidget(self.gallery)
        tab, panel = self.tab, self.panel
        if panel:
            self._panels.show_panel(panel)
            panel.check_freshness()
        changed = "• " if tab and tab.document.modified else ""
        self.setWindowTitle(f"{changed}{tab.document.title} – Triptych" if tab else "Triptych")
        self.presentation.refresh()
        self._on_panel_state()
        self._decorate()
        self._show_place()

    def _on_panel_state(self) -> None:
        self.commands.refresh()
        self.checker.watch(self.tab)
        panel = self._awaiting_report
        if panel and not (panel is self.panel and panel.worker.busy):
            self._awaiting_report = None
            if panel is self.panel and panel.has_result:
                self.export_report()

    def _decorate(self) -> None:
        tab, panel = self.tab, self.panel
        if tab is None or panel is None:
            return
        found = [*tab.diagnostics, *(() if panel.out_of_date else panel.problems)]
        diagnostics = list({each.headline: each for each in found}.values())
        diagnostics.sort(key=lambda each: each.severity != "error")
        self.problems.show_diagnostics(diagnostics)
        tab.editor.decorate(Marks() if panel.out_of_date else panel.marks, diagnostics)

    def _on_cursor_moved(self, offset: int) -> None:
        tab, panel = self.tab, self.panel
        if tab and panel and not panel.out_of_date:
            names = [source.name for source in panel.sources if tab.document.shows(source)]
            panel.cursor_moved(names[0] if names else tab.document.name, offset)

    def _show_place(self) -> None:
        cursor = self.tab.editor.textCursor() if self.tab else None
        place = cursor and f"Line {cursor.blockNumber() + 1}, column {cursor.positionInBlock() + 1}"
        self._place.setText(place or "")

    def _go_to_problem(self, diagnostic: Diagnostic) -> None:
        if diagnostic.span:
            self.tabs.reveal(diagnostic.span)
            if self.tab:
                self.tab.setFocus()

    def _remember_theme(self) -> None:
        self.settings.appearance, self.settings.scale = theme().appearance, theme().scale
        self.settings.save()

    def _warn_of_drafts(self, reason: str) -> None:
        self._tell(f"Unsaved text is not being backed up: {reason}")

    def _tell(self, message: str) -> None:
        self.statusBar().showMessage(message, _MESSAGE_MILLISECONDS)


def _as_text(state: QByteArray) -> str:
    return bytes(state.toBase64().data()).decode()


def _as_bytes(text: str) -> QByteArray:
    return QByteArray.fromBase64(text.encode("ascii", "replace"))
