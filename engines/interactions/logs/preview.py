"""What a mapping makes of each line of a log, for whoever is writing the mapping."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from engines.core import Budget, OutOfBudget, Source, StopReason
from engines.interactions.logs.mapping import LogMapping
from engines.interactions.logs.translation import BadLine, Translator, numbered_lines
from engines.interactions.syntax.tree import Signature

_LONGEST_TEXT = 300


class LineFate(StrEnum):
    MATCHED = "matched"
    SKIPPED = "skipped"
    FAULTY = "faulty"


class PreviewLine(NamedTuple):
    """`rule` indexes the mapping's rules. `outcome` is the event, or why there is none."""

    number: int
    start: int
    end: int
    text: str
    fate: LineFate
    rule: int | None
    outcome: str


@dataclass(frozen=True)
class LogPreview:
    """The counts cover the whole log, or all that was read before it `stopped`."""

    lines: tuple[PreviewLine, ...]
    counts: Mapping[LineFate, int]
    rule_counts: tuple[int, ...]
    stopped: StopReason | None


def preview_log(
    source: Source,
    mapping: LogMapping,
    signature: Signature | None = None,
    budget: Budget | None = None,
    most_lines: int = 2000,
) -> LogPreview:
    """Lists the first `most_lines` of each fate. Raises InputError for a faulty mapping."""
    translator = Translator(mapping, signature)
    lines: list[PreviewLine] = []
    counts = dict.fromkeys(LineFate, 0)
    uses: Counter[int | None] = Counter()
    stopped = None
    try:
        for number, start, line in numbered_lines(source, budget or Budget()):
            fate, rule, outcome = _fate(translator, line)
            counts[fate] += 1
            uses[rule] += 1
            if counts[fate] <= most_lines:
                text, end = line[:_LONGEST_TEXT], start + len(line)
                shown = str(outcome)[:_LONGEST_TEXT]
                lines.append(PreviewLine(number, start, end, text, fate, rule, shown))
    except OutOfBudget as stop:
        stopped = stop.reason
    rule_counts = tuple(uses[index] for index in range(len(mapping.rules)))
    return LogPreview(tuple(lines), counts, rule_counts, stopped)


def _fate(translator: Translator, line: str) -> tuple[LineFate, int | None, object]:
    found = translator.match(line)
    if found is None:
        return LineFate.SKIPPED, None, "skipped: no rule matches"
    try:
        event = translator.event(*found)
    except BadLine as problem:
        return LineFate.FAULTY, found[0], problem
    if event is None:
        return LineFate.SKIPPED, found[0], "skipped by a rule"
    return LineFate.MATCHED, found[0], event
