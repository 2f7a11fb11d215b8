"""Lustre as the main window sees it."""

from __future__ import annotations

from gui.language import Language, Syntax
from gui.panel import Panel


def diagnose(*_sources: object) -> tuple[()]:
    return ()


LANGUAGE = Language(
    key="lustre",
    name="Lustre",
    panel_name="Proof",
    question="Does this property always hold, and why?",
    syntaxes={".lus": Syntax(line_comment="--")},
    diagnose=diagnose,
    create_panel=lambda document, workspace: Panel(document, workspace, "Press F5."),
)
