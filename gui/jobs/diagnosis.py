"""The job that checks a text while it is typed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engines.core import Diagnostic
from gui.jobs.child import JobContext


class Diagnosis(NamedTuple):
    """An `outline`, such as what the file defines, goes to `Panel.show_outline`."""

    diagnostics: tuple[Diagnostic, ...]
    outline: object = None


def diagnose(
    _context: JobContext, check: Callable[..., Sequence[Diagnostic] | Diagnosis], *arguments: object
) -> Diagnosis:
    found = check(*arguments)
    return found if isinstance(found, Diagnosis) else Diagnosis(tuple(found))
