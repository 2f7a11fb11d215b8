"""Checks Lustre while it is typed. Imported at start-up, so the engine is imported late."""

from __future__ import annotations

from engines.core import Diagnostic, Source


def diagnose(source: Source) -> tuple[Diagnostic, ...]:
    from engines.lustre import outline

    return outline(source).diagnostics
