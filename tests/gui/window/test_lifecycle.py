"""Jobs in the real panels while the user stops, edits, closes, or loses the engine."""

import gc
import weakref

import psutil
import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication

from gui.theme import Tone
from tests.gui.driver import has_ended

# Neither has a verdict within the default time limit.
ENDLESS = {
    "m.csp": "channel a\nslow(n) = card({x | x <- {0..2000}, x != n})\n"
    "P(n) = slow(n) > 0 & a -> P(n+1)\nMAIN = P(0)\n",
    "m.lus": "node m(x: int) returns (ok: bool); var n: int;\n"
    "let n = 0 -> pre n + 1; ok = n < 1000000000000; --%PROPERTY ok;\ntel\n",
}


def start_endless_job(app, name):
    app.open(name, ENDLESS[name])
    app.press("F5")
    app.wait(lambda: app.panel.sources and app.panel.worker.process_id)
    app.qtbot.wait(300)
    assert app.panel.worker.busy
    return app.panel.worker.process_id


def collect():
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()


@pytest.mark.parametrize("name", ENDLESS)
def test_a_killed_engine_is_an_error_in_the_panel_and_the_next_run_works(app, name):
    child = start_endless_job(app, name)
    psutil.Process(child).kill()
    app.wait_for_jobs()
    assert app.panel.banner.tone is Tone.BAD
    assert "ended unexpectedly" in app.panel.banner.sentence
    app.press("F5")
    app.wait(lambda: app.panel.worker.process_id not in (None, child))
    app.wait(lambda: app.panel.banner.tone is not Tone.BAD)
    app.press("Shift+F5")
    app.wait_for_jobs()
    assert app.panel.banner.tone is not Tone.BAD


@pytest.mark.parametrize("name", ENDLESS)
def test_editing_during_a_job_marks_its_result_out_of_date_until_undone(app, name):
    start_endless_job(app, name)
    app.editor.setFocus()
    app.type(" ")
    app.press("Shift+F5")
    app.wait_for_jobs()
    assert app.panel.stale_notice.isVisible()
    assert not app.editor.decorations.highlights
    app.editor.setFocus()
    app.press("Ctrl+Z")
    assert not app.panel.stale_notice.isVisible()


@pytest.mark.parametrize("name", ENDLESS)
def test_closing_a_tab_during_a_job_leaves_no_process_and_frees_the_panel(app, name):
    child = psutil.Process(start_endless_job(app, name))
    family = [child, *child.children(recursive=True)]
    panel, tab = weakref.ref(app.panel), weakref.ref(app.window.tab)
    app.press("Ctrl+W")
    app.wait(lambda: all(has_ended(process.pid) for process in family))
    app.wait(lambda: collect() or (panel() is None and tab() is None))


def test_a_report_asked_for_during_a_job_is_written_when_it_ends(app):
    start_endless_job(app, "m.lus")
    app.wait(lambda: app.panel.has_result)
    report = app.folder / "report.html"
    app.choices.append(report)
    app.press("Ctrl+Shift+R")
    assert not report.exists()
    app.press("Shift+F5")
    app.wait_for_jobs()
    assert "1000000000000" in report.read_text(encoding="utf-8")


def test_closing_the_window_during_a_job_leaves_no_process(app):
    child = start_endless_job(app, "m.csp")
    app.wait(lambda: app.window.checker.worker.process_id)
    checker = app.window.checker.worker.process_id
    app.press("Ctrl+Q")
    assert has_ended(child) and has_ended(checker)


def test_a_hundred_rounds_of_run_and_stop_leave_nothing_over(app):
    def rounds(count):
        for _ in range(count):
            app.press("F5")
            app.qtbot.wait(20)
            app.press("Shift+F5")
            app.wait_for_jobs()
        collect()
        me = psutil.Process()
        family = [me, *me.children(recursive=True)]
        sizes = [process.memory_info().rss for process in family]
        return len(family), len(QApplication.allWidgets()), sum(sizes)

    # A whole run first, so that the child is up and has loaded the engine.
    app.open("m.csp", "channel a\nMAIN = a -> STOP")
    app.run()
    app.wait(lambda: app.window.checker.worker.process_id)
    app.window.tab.document.replace_text(ENDLESS["m.csp"])
    processes, widgets, memory = rounds(10)
    later_processes, later_widgets, later_memory = rounds(100)
    assert later_processes <= processes
    assert later_widgets <= widgets
    assert later_memory - memory < 50 * 2**20
