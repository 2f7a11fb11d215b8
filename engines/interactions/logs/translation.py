"""Turning the lines of a log into events of one signature."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from fractions import Fraction

from engines.core import Budget, InputError, Source, counted, error
from engines.interactions.logs.mapping import LogMapping, Rule
from engines.interactions.logs.templates import EventTemplate, Field
from engines.interactions.syntax.parsing import unknown_name
from engines.interactions.syntax.tree import DataType, Signature, Value
from engines.interactions.syntax.values import MAX_DIGITS, TRUTHS, fits, type_of, value_text
from engines.interactions.traces.events import Action, Event, event_problem

_CHUNK_CHARACTERS = 1 << 16
_MOST_REMEMBERED = 1 << 16
_INTEGER = re.compile(r"[-+]?[0-9]+|0[xX][0-9a-fA-F]+")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_CLOCK_TIME = re.compile(r"([0-9]{1,2}):([0-9]{2}):([0-9]{2}(?:[.,][0-9]{1,12})?)")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class BadLine(Exception):
    """A rule matches the line, but cannot make an event of it."""


def numbered_lines(source: Source, budget: Budget) -> Iterator[tuple[int, int, str]]:
    """Each line with its number and its offset. Raises OutOfBudget."""
    text, number, start = source.text, 0, 0
    while start < len(text):
        budget.check()
        budget.report("Reading the log", start, len(text))
        end = text.find("\n", start + _CHUNK_CHARACTERS) + 1 or len(text)
        for line in text[start:end].removesuffix("\n").split("\n"):
            number += 1
            yield number, start, line
            start += len(line) + 1


class Translator:
    """Reads the lines of one log in order. Raises InputError if the mapping does not fit.

    Without a signature, every field is text.
    """

    def __init__(self, mapping: LogMapping, signature: Signature | None) -> None:
        if signature:
            check_mapping(mapping, signature)
        self._signature = signature
        self._time = mapping.time
        self._rules = [
            (rule.needle, rule.pattern.search, index) for index, rule in enumerate(mapping.rules)
        ]
        self._templates = [rule.event for rule in mapping.rules]
        self._logged = {name for group in mapping.logs for name in group}
        self._remembered: dict[object, Event] = {}
        self._start: Fraction | None = None
        self._latest: dict[str, Fraction] = {}

    def match(self, line: str) -> tuple[int, re.Match[str]] | None:
        """The first rule that fits the line, by its index."""
        for needle, search, index in self._rules:
            if needle in line and (match := search(line)):
                return index, match
        return None

    def event(self, rule: int, match: re.Match[str]) -> Event | None:
        """None for a rule that skips. Raises BadLine."""
        template = self._templates[rule]
        if template is None:
            return None
        key = rule, template.fields and match.group(*template.fields)
        event = self._remembered.get(key)
        if event is None:
            if len(self._remembered) >= _MOST_REMEMBERED:
                self._remembered.clear()
            event = self._remembered[key] = self._fill(template, match.groupdict(""))
        if self._time is None:
            return event
        return event._replace(delay=self._delay(event, self._time.search(match.string)))

    def _fill(self, template: EventTemplate, fields: Mapping[str, str]) -> Event:
        lifeline = template.lifeline.format_map(fields)
        message = template.message.format_map(fields)
        parameters = self._signature.messages.get(message, ()) if self._signature else ()
        types = [parameter.type for parameter in parameters]
        types += [DataType.STRING] * len(template.arguments)
        arguments = tuple(
            _value(argument.name, fields[argument.name], wanted)
            if isinstance(argument, Field)
            else argument
            for argument, wanted in zip(template.arguments, types, strict=False)
        )
        event = Event((Action(lifeline, template.direction, message),), arguments)
        # `check_mapping` has seen to the events whose names are fixed.
        fixed = template.has_fixed_lifeline and template.has_fixed_message
        if self._signature and not fixed and (problem := event_problem(self._signature, event)):
            raise BadLine(f"{problem} (in the event {str(event)[:80]})")
        if self._logged and lifeline not in self._logged:
            raise BadLine(f"the lifeline '{lifeline}' is in none of the mapping's logs")
        return event

    def _delay(self, event: Event, stamp: re.Match[str] | None) -> Fraction:
        if stamp is None:
            raise BadLine("the mapping's 'time' finds no time stamp in this line")
        now, lifeline = _seconds(stamp[1] or ""), event.actions[0].lifeline
        if self._start is None:
            self._start = now
        delay = now - self._latest.get(lifeline, min(self._start, now))
        if delay < 0:
            raise BadLine(f"this time stamp is earlier than the previous one of '{lifeline}'")
        self._latest[lifeline] = now
        return delay


def check_mapping(mapping: LogMapping, signature: Signature) -> None:
    """Raises InputError, at the mapping's own text, for what the signature does not allow."""
    errors = [
        error(mapping.logs_span, unknown_name("lifeline", name, signature.lifelines))
        for group in mapping.logs
        for name in group
        if name not in signature.lifelines
    ]
    errors += [
        error(rule.event_span, problem)
        for rule in mapping.rules
        if (problem := _rule_problem(rule, signature))
    ]
    if errors:
        raise InputError(*errors)


def _rule_problem(rule: Rule, signature: Signature) -> str | None:
    template = rule.event
    if template is None:
        return None
    if template.has_fixed_lifeline and template.lifeline not in signature.lifelines:
        return unknown_name("lifeline", template.lifeline, signature.lifelines)
    if not template.has_fixed_message:
        return None
    if template.message not in signature.messages:
        return unknown_name("message", template.message, signature.messages)
    parameters = signature.messages[template.message]
    if len(parameters) != len(template.arguments):
        wanted = counted(len(parameters), "argument")
        return f"'{template.message}' takes {wanted}, not {len(template.arguments)}"
    for argument, parameter in zip(template.arguments, parameters, strict=True):
        if not isinstance(argument, Field) and not fits(type_of(argument), parameter.type):
            found = value_text(argument)
            return f"'{template.message}' needs {parameter.type} where it has {found}"
    return None


def _value(field: str, text: str, wanted: DataType) -> Value:
    if wanted is DataType.STRING:
        return text
    word = text.strip().lower()
    if wanted is DataType.BOOL:
        if word in TRUTHS or word in ("0", "1"):
            return TRUTHS.get(word, word == "1")
    elif len(word) <= MAX_DIGITS and _INTEGER.fullmatch(word):
        return int(word, 16 if "x" in word else 10)
    elif len(word) <= MAX_DIGITS and wanted is not DataType.INTEGER and _DECIMAL.fullmatch(word):
        return Fraction(word)
    raise BadLine(f"the field {{{field}}} is '{text[:40]}' here, but the model needs {wanted}")


def _seconds(stamp: str) -> Fraction:
    if len(stamp) <= MAX_DIGITS and _DECIMAL.fullmatch(stamp):
        return Fraction(stamp)
    if clock := _CLOCK_TIME.fullmatch(stamp):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + Fraction(clock[3].replace(",", "."))
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        forms = "seconds, hours:minutes:seconds, or an ISO 8601 date and time"
        raise BadLine(f"'{stamp[:40]}' is not a time stamp, which is {forms}") from None
    since_epoch = moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH
    return Fraction(since_epoch // timedelta(microseconds=1), 10**6)
