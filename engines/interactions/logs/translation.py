"""Turning the lines of a log into events of one signature."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from sys import intern

from engines.core import Budget, InputError, Source, counted, error
from engines.interactions.logs.mapping import LogMapping
from engines.interactions.logs.templates import EventTemplate, Field, plain_spaces
from engines.interactions.syntax.parsing import unknown_name
from engines.interactions.syntax.tree import DataType, Signature, Value
from engines.interactions.syntax.values import MAX_DIGITS, TRUTHS, fits, type_of, value_text
from engines.interactions.traces.events import Action, Event

_CHUNK_CHARACTERS = 1 << 16
_INTEGER = re.compile(r"[-+]?[0-9]+|0[xX][0-9a-fA-F]+")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_CLOCK_TIME = re.compile(r"([0-9]{1,2}):([0-9]{2}):([0-9]{2}(?:[.,][0-9]{1,12})?)")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_Reader = Callable[[re.Match[str]], Value]
_Plan = tuple[tuple[Action, ...], tuple[_Reader, ...]]


class BadLine(Exception):
    """A rule matches the line, but cannot make an event of it."""


def numbered_lines(source: Source, budget: Budget) -> Iterator[tuple[int, int, str]]:
    """Each line with its number and its offset. Raises OutOfBudget."""
    text, number, start = source.text, 0, 0
    while start < len(text):
        budget.check()
        budget.report("Reading the log", start, len(text))
        end = text.find("\n", start + _CHUNK_CHARACTERS) + 1 or len(text)
        for line in plain_spaces(text[start:end]).removesuffix("\n").split("\n"):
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
        self._plans: dict[object, _Plan] = {}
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
        key = (rule, *map(match.group, template.name_fields)) if template.name_fields else rule
        if key not in self._plans:
            self._plans[key] = self._plan(template, match.groupdict(""))
        actions, readers = self._plans[key]
        arguments = tuple([read(match) for read in readers])
        if self._time is None:
            return Event(actions, arguments)
        delay = self._delay(actions[0].lifeline, self._time.search(match.string))
        return Event(actions, arguments, delay)

    def _plan(self, template: EventTemplate, fields: Mapping[str, str]) -> _Plan:
        """Names are checked once, not on every line."""
        lifeline = template.lifeline.format_map(fields)
        message = template.message.format_map(fields)
        types = [DataType.STRING] * len(template.arguments)
        if self._signature:
            named = template._replace(lifeline=lifeline, message=message)
            if problem := _template_problem(named, self._signature, filled=True):
                raise BadLine(problem)
            types = [parameter.type for parameter in self._signature.messages[message]]
        if self._logged and lifeline not in self._logged:
            raise BadLine(f"the lifeline '{lifeline}' is in none of the mapping's logs")
        readers = tuple(map(_reader, template.arguments, types))
        return (Action(lifeline, template.direction, message),), readers

    def _delay(self, lifeline: str, stamp: re.Match[str] | None) -> Fraction:
        if stamp is None:
            raise BadLine("the mapping's 'time' finds no time stamp in this line")
        now = _seconds(stamp[1] or "")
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
        if rule.event and (problem := _template_problem(rule.event, signature, filled=False))
    ]
    if signature.timed and mapping.time is None:
        complaint = "the model is timed, so the mapping needs 'time', to find each line's stamp"
        errors.append(error(mapping.rules[0].span, complaint))
    if errors:
        raise InputError(*errors)


def _template_problem(template: EventTemplate, signature: Signature, filled: bool) -> str | None:
    """Unless its names are `filled` in, those that hold a field cannot be checked yet."""
    if (filled or template.has_fixed_lifeline) and template.lifeline not in signature.lifelines:
        return unknown_name("lifeline", template.lifeline, signature.lifelines)
    if not (filled or template.has_fixed_message):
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


def _reader(argument: Field | Value, wanted: DataType) -> _Reader:
    if not isinstance(argument, Field):
        return lambda _match: argument
    name = argument.name
    if wanted is DataType.STRING:
        return lambda match: intern(match[name] or "")

    def read(match: re.Match[str]) -> Value:
        text = match[name] or ""
        usual = wanted is not DataType.BOOL and text.isdecimal() and len(text) <= MAX_DIGITS
        return int(text) if usual else _value(name, text, wanted)

    return read


def _value(field: str, text: str, wanted: DataType) -> Value:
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
