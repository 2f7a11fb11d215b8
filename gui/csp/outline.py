"""What a file offers to run and to check. Imported at start-up, so the engine is imported late."""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from engines.core import Source, Span
from gui.jobs.diagnosis import Diagnosis

if TYPE_CHECKING:
    from engines.csp import Specification


class Claim(NamedTuple):
    """Assertion `number` of the file, or else one that the window made up, without a span."""

    text: str
    number: int | None = None
    span: Span | None = None


class Outline(NamedTuple):
    """`sources` are the file and its includes. `suggestion` is the process to run at first."""

    sources: tuple[Source, ...]
    processes: tuple[str, ...]
    suggestion: str
    claims: tuple[Claim, ...]


def diagnose(source: Source, *opened: Source) -> Diagnosis:
    """`opened` are the included files that are open in the editor."""
    from engines.csp import load

    specification = load(source, opened)
    return Diagnosis(specification.warnings, outline_of(specification))


def outline_of(specification: Specification) -> Outline:
    in_order = sorted(specification.processes, key=lambda process: bool(process.parameters))
    claims = [Claim(each.text, n, each.span) for n, each in enumerate(specification.assertions)]
    return Outline(
        specification.sources,
        tuple(process.name + process.parameters for process in in_order),
        _suggestion(specification),
        tuple(claims),
    )


def _suggestion(specification: Specification) -> str:
    """MAIN, else the process that most assertions are about, else the last."""
    from engines.csp import DEFAULT_PROCESS

    plain = [process for process in specification.processes if not process.parameters]
    own = [process.name for process in plain if process.span.source == specification.source]
    names = [process.name for process in plain]
    checked = [each.process.span.text for each in specification.assertions]
    most_checked = sorted(checked, key=Counter(checked).__getitem__, reverse=True)
    for name in [DEFAULT_PROCESS, *most_checked, *own[-1:], *names[-1:]]:
        if name in names:
            return name
    calls = [text for text in checked if re.fullmatch(r"\w+\(.*\)", text)]
    return calls[0] if calls else ""
