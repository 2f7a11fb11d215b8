"""CSP as the main window sees it."""

from __future__ import annotations

from gui.language import Language, Syntax
from gui.panel import Panel


def diagnose(*_sources: object) -> tuple[()]:
    return ()


LANGUAGE = Language(
    key="csp",
    name="CSP",
    panel_name="Track",
    question="What happened in this run, and which text caused this event?",
    syntaxes={".csp": Syntax(line_comment="--")},
    diagnose=diagnose,
    create_panel=lambda document, workspace: Panel(document, workspace, "Press F5."),
)
