"""What the jobs hand to the window, packed so that a million events arrive without a stall."""

from __future__ import annotations

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from engines.core import Budget, Diagnostic, Source, Span
from engines.interactions import (
    Analysis,
    Choice,
    Diagram,
    Event,
    Expectation,
    Log,
    LogPreview,
)
from gui.interactions.files import Part

_LONGEST_EVENT = 120
_POLL_EVENTS = 8192


@dataclass(frozen=True)
class Lane:
    """One log. Event i reads as text number `codes[i]`; all the texts are one string."""

    name: str
    codes: Sequence[int]
    texts: str
    text_starts: Sequence[int]
    widest: int
    lines: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]
    by_line: bool

    @classmethod
    def of(cls, log: Log, budget: Budget, by_line: bool = False) -> Lane:
        known: dict[object, int] = {}
        texts: list[str] = []
        codes = array("I")
        delays = log.delays or [None] * len(log)
        for index, key in enumerate(zip(log.codes, log.arguments, delays, strict=True)):
            code = known.setdefault(key, len(texts))
            if code == len(texts):
                texts.append(str(log[index])[:_LONGEST_EVENT])
            codes.append(code)
            if not index % _POLL_EVENTS:
                budget.check()
        text_starts = array("I", accumulate(map(len, texts), initial=0))
        widest = max(map(len, texts), default=0)
        places = log.lines, log.starts, log.ends
        return cls(log.name, codes, "".join(texts), text_starts, widest, *places, by_line)

    def __len__(self) -> int:
        return len(self.codes)

    def number(self, index: int) -> int:
        """An event of a raw log is known by its line, and any other by its position."""
        return self.lines[index] if self.by_line else index + 1

    def text(self, index: int) -> str:
        code = self.codes[index]
        return self.texts[self.text_starts[code] : self.text_starts[code + 1]]


@dataclass(frozen=True)
class LoadedModel:
    sources: Mapping[Part, Source]
    diagram: Diagram
    plantuml: str
    warnings: tuple[Diagnostic, ...]


@dataclass(frozen=True)
class LoadedTrace:
    """`sources` lack a trace that is too large for the editor."""

    sources: Mapping[Part, Source]
    lanes: tuple[Lane, ...]


@dataclass(frozen=True)
class Checked:
    analysis: Analysis
    steps: int


@dataclass(frozen=True)
class Moment:
    """The model after some events. `ahead` has the starts of the arrows that may still occur."""

    step: int
    positions: tuple[int, ...]
    latest_log: int | None
    fired: tuple[Span, ...]
    enabled: tuple[Expectation, ...]
    can_end: bool
    variables: tuple[tuple[str, str], ...]
    remaining: Diagram
    ahead: frozenset[int] | None


@dataclass(frozen=True)
class Explored:
    """`refusal` says why the last event that was asked for did not happen."""

    model: LoadedModel
    events: tuple[Event, ...]
    moment: Moment
    choices: tuple[Choice, ...]
    lanes: tuple[Lane, ...]
    trace_text: str
    has_data: bool
    refusal: str


@dataclass(frozen=True)
class Previewed:
    sources: Mapping[Part, Source]
    preview: LogPreview
    rules: tuple[Span, ...]
