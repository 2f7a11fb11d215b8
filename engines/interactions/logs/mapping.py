"""Reading a mapping: the TOML file that says which lines of a log are which events."""

from __future__ import annotations

import re
import tomllib
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from engines.core import InputError, Source, Span, did_you_mean
from engines.interactions.logs.templates import (
    EventTemplate,
    line_pattern,
    plain_spaces,
    read_event,
)

MAPPING_VERSION = 1

_KEYS = {"version": int, "logs": list, "time": str, "rule": list}
_RULE_KEYS = {"line": str, "regex": str, "event": str, "skip": bool}
_TYPE_NAMES = {int: "a whole number", list: "a list", str: "text in quotes", bool: "true or false"}
_RULE_HEADER = re.compile(r"""^[ \t]*(\[\[[ \t]*["']?rule["']?[ \t]*\]\])""", re.MULTILINE)
_TOML_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)")


@dataclass(frozen=True)
class Rule:
    """Lines that hold `needle` and match `pattern` become `event`, or are skipped without one."""

    needle: str
    pattern: re.Pattern[str]
    event: EventTemplate | None
    span: Span
    event_span: Span


@dataclass(frozen=True)
class LogMapping:
    """`logs` groups the lifelines whose lines are in order; `time` finds a line's time stamp.

    It surely `takes_linear_time` if it holds no regular expression of the user's.
    """

    rules: tuple[Rule, ...]
    logs: tuple[tuple[str, ...], ...]
    logs_span: Span
    time: re.Pattern[str] | None
    takes_linear_time: bool


def load_mapping(source: Source) -> LogMapping:
    """Raises InputError."""
    headers = [Span(source, *header.span(1)) for header in _RULE_HEADER.finditer(source.text)]
    ends = [*(header.start for header in headers), len(source.text)]
    top = _Table(_parse(source), Span(source, 0, 0), ends[0])
    if "version" not in top.values:
        raise top.fault("version", f"a mapping starts with: version = {MAPPING_VERSION}")
    if top.values["version"] != MAPPING_VERSION:
        complaint = f"this Triptych reads mappings of version {MAPPING_VERSION} only"
        raise top.fault("version", complaint)
    top.check_keys(_KEYS)
    entries = top.values.get("rule")
    if not entries or not all(isinstance(entry, dict) for entry in entries):
        raise top.fault("rule", "a mapping needs at least one [[rule]], with a line and an event")
    if len(headers) == len(entries):
        tables = list(map(_Table, entries, headers, ends[1:]))
    else:  # Written inline.
        tables = [_Table(entry, top.span_of("rule"), 0) for entry in entries]
    rules, time = tuple(map(_rule, tables)), _time(top)
    is_plain = time is None and not any(entry.get("regex") for entry in entries)
    return LogMapping(rules, _logs(top), top.span_of("logs"), time, is_plain)


def _parse(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(plain_spaces(source.text))
    except (ValueError, RecursionError) as problem:
        place = _TOML_PLACE.search(str(problem))
        offset = len(source.text)
        if place and place[1]:
            offset = source.line_starts[int(place[1]) - 1] + int(place[2]) - 1
        reason = _TOML_PLACE.sub("", str(problem))
        if "Unescaped '\\'" in reason:
            reason += "; write a regular expression in 'single quotes'"
        span = Span(source, offset, min(offset + 1, len(source.text)))
        raise InputError.at(span, f"not TOML: {reason[0].lower()}{reason[1:]}") from None


@dataclass(frozen=True)
class _Table:
    """A TOML table and where it stands, which tomllib does not tell."""

    values: dict[str, Any]
    header: Span
    end: int

    def span_of(self, key: str) -> Span:
        source = self.header.source
        entry = re.compile(rf"""^[ \t]*(\[*["']?{re.escape(key)}["']?[ \t]*[=.\]].*)""", re.M)
        found = entry.search(source.text, self.header.end, self.end)
        return Span(source, *found.span(1)) if found else self.header

    def fault(self, key: str, message: str) -> InputError:
        return InputError.at(self.span_of(key), message)

    def check_keys(self, types: dict[str, type]) -> None:
        for key, value in self.values.items():
            if key not in types:
                advice = did_you_mean(key, types) or f"; the keys here are {', '.join(types)}"
                raise self.fault(key, f"unknown key '{key}'{advice}")
            if type(value) is not types[key]:
                wanted = "written [[rule]]" if key == "rule" else _TYPE_NAMES[types[key]]
                raise self.fault(key, f"'{key}' must be {wanted}")

    def one_of(self, keys: Collection[str]) -> str:
        given = [key for key in keys if self.values.get(key)]
        if len(given) != 1:
            choice = " or ".join(f"'{key}'" for key in keys)
            raise InputError.at(self.header, f"a rule needs either {choice}")
        return given[0]

    def regex(self, key: str) -> re.Pattern[str]:
        try:
            with warnings.catch_warnings(action="ignore"):
                return re.compile(self.values[key])
        except (re.error, OverflowError, RecursionError) as problem:
            raise self.fault(key, f"not a regular expression: {problem}") from None


def _rule(table: _Table) -> Rule:
    table.check_keys(_RULE_KEYS)
    key = table.one_of(["line", "regex"])
    try:
        needle, pattern = (
            ("", table.regex(key)) if key == "regex" else line_pattern(table.values[key])
        )
    except ValueError as problem:
        raise table.fault(key, str(problem)) from None
    event = None
    if table.one_of(["event", "skip"]) == "event":
        try:
            event = read_event(table.values["event"], pattern.groupindex)
        except ValueError as problem:
            raise table.fault("event", str(problem)) from None
    return Rule(needle, pattern, event, table.header, table.span_of("event"))


def _logs(top: _Table) -> tuple[tuple[str, ...], ...]:
    groups = top.values.get("logs", [])
    for group in groups:
        if not group or type(group) is not list or not all(type(name) is str for name in group):
            raise top.fault("logs", """'logs' lists groups of lifelines: [["a", "b"], ["c"]]""")
    seen: set[str] = set()
    for name in (name for group in groups for name in group):
        if name in seen:
            raise top.fault("logs", f"the lifeline '{name}' is already in a log")
        seen.add(name)
    return tuple(map(tuple, groups))


def _time(top: _Table) -> re.Pattern[str] | None:
    if "time" not in top.values:
        return None
    pattern = top.regex("time")
    if pattern.groups != 1:
        raise top.fault("time", "'time' needs one group in brackets, around the time stamp")
    return pattern
