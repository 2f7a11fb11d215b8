"""The job that checks a text while it is typed."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from engines.core import Diagnostic
from gui.jobs.child import JobContext


def diagnose(
    _context: JobContext, check: Callable[..., Sequence[Diagnostic]], *arguments: object
) -> tuple[Diagnostic, ...]:
    return tuple(check(*arguments))
