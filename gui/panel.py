"""What the three panels have in common: controls, a verdict, jobs, marks and exports."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStackedWidget, QVBoxLayout, QWidget

from engines.core import Diagnostic, InputError, Progress, Source, Span
from gui import dialogs
from gui.editor.document import Document, same_text
from gui.jobs.child import Failure
from gui.jobs.worker import Job, Worker
from gui.marks import Marks
from gui.result_view import Export, ResultView
from gui.theme import Tone
from gui.widgets.banner import Banner, Offer
from gui.widgets.controls import label
from gui.widgets.flow import flow

Value = TypeVar("Value")

_QUIET_MILLISECONDS = 200


class Workspace(Protocol):
    """What a panel may ask of the window."""

    def reveal(self, span: Span) -> None:
        """Scroll the editor to the span. If it is in another file, this panel stays."""

    def open_path(self, path: Path) -> None:
        """Open a file in a tab."""

    def open_text(self, name: str, text: str) -> None:
        """Open an unsaved tab; the ending of `name` chooses its language."""

    def open_source(self, name: str) -> Source | None:
        """The text in the editor, saved or not, if that file is open."""

    def file_settings(self, path: Path) -> dict[str, Any]:
        """JSON values that are remembered for a file, between starts too."""


class Panel(ResultView):
    """The right-hand side of one tab: controls, a banner, then a hint or the result.

    A subclass calls `set_controls` and `set_content`, implements `run`, and overrides the
    hooks it needs. `run` calls `begin` and then `start_job`.
    """

    state_changed = Signal()
    marks_changed = Signal()
    problems_changed = Signal()

    def __init__(self, document: Document, workspace: Workspace, hint: str) -> None:
        super().__init__()
        self.document = document
        self.workspace = workspace
        self.worker = Worker(self)
        self.banner = Banner()
        self.stale_notice = Banner("Out of date")
        self.sources: Sequence[Source] = ()
        self.problems: Sequence[Diagnostic] = ()
        self._layers: dict[str, Marks] = {}
        self._unsaved_settings: dict[str, Any] = {}
        self._controls = QWidget()
        self._hint = label(hint, "muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._body = QStackedWidget()
        self._body.addWidget(self._hint)
        self._activity = _Activity()
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(6, 8, 10, 0)
        for widget in (self._controls, self.stale_notice, self.banner):
            self._layout.addWidget(widget)
        self._layout.addWidget(self._body, 1)
        self._layout.addWidget(self._activity)
        self.worker.busy_changed.connect(self._on_busy_changed)

    # Hooks for a subclass, beside those of ResultView.

    def run(self) -> None:
        """F5."""
        raise NotImplementedError

    def companions(self) -> tuple[Any, ...]:
        """Picklable extra arguments for the language's `diagnose`."""
        return ()

    def show_outline(self, outline: Any) -> None:
        """The language's `diagnose` has found this in the text that is being typed."""

    def set_presenting(self, presenting: bool) -> None:
        """Hide all but the result."""
        self._controls.setVisible(not presenting)

    # Services for a subclass.

    def set_controls(self, *widgets: QWidget) -> None:
        controls = flow(*widgets)
        self._layout.replaceWidget(self._controls, controls)
        self._controls.deleteLater()
        self._controls = controls

    def set_content(self, content: QWidget) -> None:
        """The widget that `show_content` puts in place of the hint."""
        self._body.addWidget(content)

    def show_content(self) -> None:
        self._body.setCurrentIndex(1)

    def show_hint(self, hint: str) -> None:
        self._hint.setText(hint)
        self._body.setCurrentIndex(0)

    def begin(self, *sources: Source) -> None:
        """Forget the last result; the next is computed from these texts, the main one first."""
        self.worker.abandon()
        self.sources = sources
        self._layers.clear()
        self.marks_changed.emit()
        self.show_problems(())
        self.say(Tone.NEUTRAL, "")
        self.check_freshness()

    def start_job(
        self,
        function: Callable[..., Value],
        *arguments: object,
        on_result: Callable[[Value], None],
        on_partial: Callable[[Any], None] = lambda _value: None,
        on_failure: Callable[[Failure], None] | None = None,
        seconds: float | None = None,
    ) -> None:
        """Queue `function(JobContext, *arguments)` in this panel's child process."""
        failed = on_failure or self.show_failure
        progress = self._activity.show_progress
        self.worker.submit(
            Job(function, arguments, on_result, failed, on_partial, progress, seconds)
        )

    def say(self, tone: Tone, sentence: str, *offers: Offer) -> None:
        self.banner.say(tone, sentence, *offers)
        self.state_changed.emit()

    def show_failure(self, failure: Failure) -> None:
        span = failure.diagnostics[0].span if failure.diagnostics else None
        offers: list[Offer] = []
        if span:
            offers.append(("Show", lambda: self.workspace.reveal(span)))
        if failure.details:
            offers.append(
                ("Details", lambda: dialogs.show_problem(self, failure.sentence, failure.details))
            )
        self.say(Tone.UNSURE if failure.stopped else Tone.BAD, failure.sentence, *offers)
        if failure.diagnostics:
            self.show_problems(failure.diagnostics)

    def show_problems(self, diagnostics: Sequence[Diagnostic]) -> None:
        """Errors and warnings of a run, listed beside those found while typing."""
        self.problems = diagnostics
        self.problems_changed.emit()

    def mark(self, layer: str, marks: Marks) -> None:
        """Replace one layer of marks in the editor; `Marks()` clears it."""
        self._layers[layer] = marks
        self.marks_changed.emit()

    @property
    def settings(self) -> dict[str, Any]:
        """JSON values remembered for this file. Check their types when reading."""
        path = self.document.path
        if path is None:
            return self._unsaved_settings
        settings = self.workspace.file_settings(path)
        settings.update(self._unsaved_settings)  # Chosen before the first save.
        self._unsaved_settings.clear()
        return settings

    def export(self, export: Export) -> None:
        """Ask where to write an export, and write it."""
        suggestion = self.document.folder / Path(self.document.title).stem
        path = dialogs.choose_destination(self, export.title, suggestion, export.formats)
        if path is None:
            return
        if path.suffix.lower() not in export.formats:
            endings = ", ".join(export.formats)
            dialogs.show_problem(self, f"Nothing was written: the name must end in {endings}.")
            return
        try:
            export.write(path)
        except InputError as problem:
            dialogs.show_problem(self, problem.diagnostics[0].message)

    # For the window.

    @property
    def marks(self) -> Marks:
        return Marks.merged(self._layers.values())

    @property
    def has_result(self) -> bool:
        return bool(self.sources and self.banner.sentence)

    @property
    def out_of_date(self) -> bool:
        return bool(self.stale_notice.sentence)

    def check_freshness(self) -> None:
        """Say whether any text that the result came from has been edited since."""
        stale = any(self._was_edited(source) for source in self.sources)
        if stale and not self.out_of_date:
            sentence = "Out of date: the text has changed since this result."
            self.stale_notice.say(Tone.UNSURE, sentence, ("Run Again", self.run))
        elif not stale:
            self.stale_notice.clear()

    def stop(self) -> None:
        """Shift+F5."""
        self._activity.show_progress(Progress("Stopping"))
        self.worker.stop()

    def shut_down(self) -> None:
        self.worker.close()

    def _was_edited(self, source: Source) -> bool:
        mine = source.name in self.document.names
        current = self.document.source() if mine else self.workspace.open_source(source.name)
        return current is not None and not same_text(current, source)

    def _on_busy_changed(self, busy: bool) -> None:
        self._activity.set_busy(busy)
        self.state_changed.emit()


class _Activity(QWidget):
    """A progress bar that a quick job never shows."""

    def __init__(self) -> None:
        super().__init__()
        self._message = label("", "muted")
        self._message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._delay = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._delay.timeout.connect(self.show)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 4)
        layout.addWidget(self._message)
        layout.addWidget(self._bar)
        self.hide()

    def set_busy(self, busy: bool) -> None:
        if busy:
            self.show_progress(Progress("Working"))
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def show_progress(self, progress: Progress) -> None:
        self._message.setText(f"{progress.message}…")
        self._bar.setRange(0, 1000 if progress.total else 0)
        if progress.total:
            self._bar.setValue(1000 * min(progress.done or 0, progress.total) // progress.total)
