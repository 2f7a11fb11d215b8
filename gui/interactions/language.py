"""Interactions as the main window sees it."""

from __future__ import annotations

from gui.language import Language, Syntax
from gui.panel import Panel


def diagnose(*_sources: object) -> tuple[()]:
    return ()


LANGUAGE = Language(
    key="interactions",
    name="Interactions",
    panel_name="Traces",
    question="Do these logs conform, and how does the cost grow?",
    syntaxes={".hsf": Syntax(line_comment="--")},
    diagnose=diagnose,
    create_panel=lambda document, workspace: Panel(document, workspace, "Press F5."),
)
