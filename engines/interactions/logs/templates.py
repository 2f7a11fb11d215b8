"""The two small notations of a mapping: a line with {fields}, and the event made of them."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from engines.interactions.syntax.parsing import unknown_name
from engines.interactions.syntax.tree import Value
from engines.interactions.syntax.values import read_value

_FIELD = r"\{[^\W\d]\w*\}"
_LINE_PIECE = re.compile(rf"\{{\{{|\}}\}}|\{{\}}|{_FIELD}|[^{{}}]+|.")
_NAME = rf"(?:\w|{_FIELD})++"
_ARGUMENT = re.compile(rf'{_FIELD}|(?:"[^"]*")++|-?[0-9]++(?:\.[0-9]*+)?|true|false|⊤|⊥')
_EVENT = re.compile(
    rf"""\s*({_NAME}) \s*([!?])\s* ({_NAME})
    (?: \s*\(\s* ( (?:{_ARGUMENT.pattern}) (?:\s*,\s*(?:{_ARGUMENT.pattern}))* )? \s*\) )? \s*""",
    re.VERBOSE,
)


class Field(NamedTuple):
    name: str


class EventTemplate(NamedTuple):
    """The lifeline and the message may hold {fields}, which `name_fields` lists."""

    lifeline: str
    direction: str
    message: str
    arguments: tuple[Field | Value, ...]
    name_fields: tuple[str, ...]

    @property
    def has_fixed_lifeline(self) -> bool:
        return "{" not in self.lifeline

    @property
    def has_fixed_message(self) -> bool:
        return "{" not in self.message


def plain_spaces(text: str) -> str:
    """A no-break space, pasted from a web page, would make a rule miss for no visible reason."""
    return text.replace("\xa0", " ")


def line_pattern(template: str) -> tuple[str, re.Pattern[str]]:
    """The template's longest fixed text, and its pattern. Raises ValueError.

    A field ends where the text after it first occurs. The pattern never goes back on that,
    so that matching takes linear time.
    """
    names, texts = [""], [""]
    for piece in _LINE_PIECE.findall(template):
        if piece in ("{", "}"):
            raise ValueError("a field is written {name} or {}, and a brace itself {{ or }}")
        if piece[0] != "{" or piece == "{{":
            texts[-1] += piece[0] if piece in ("{{", "}}") else piece
            continue
        if len(names) > 1 and not texts[-1]:
            raise ValueError("two fields need some text between them")
        if piece != "{}" and piece[1:-1] in names:
            raise ValueError(f"the field {piece} occurs twice")
        if piece != "{}" and not piece[1:-1].isidentifier():
            raise ValueError(f"{piece} cannot name a field")
        names.append(piece[1:-1])
        texts.append("")
    parts = [rf"\A(?>.*?{re.escape(texts[0])})"]
    for name, text in zip(names[1:], texts[1:], strict=True):
        content = ".*?" if text else r"(?:.*\S)?"
        field = f"(?P<{name}>{content})" if name else content
        parts.append(f"(?>{field}{re.escape(text)})")
    return max(texts, key=len), re.compile("".join(parts))


def read_event(text: str, known_fields: Collection[str]) -> EventTemplate:
    """Raises ValueError."""
    match = _EVENT.fullmatch(text)
    if match is None:
        raise ValueError('an event is written like a!m, b?m or a!m({field}, 3, "text")')
    arguments = tuple(
        Field(word[1:-1]) if word[0] == "{" else read_value(word)
        for word in _ARGUMENT.findall(match[4] or "")
    )
    fields = [field[1:-1] for field in re.findall(_FIELD, match[1] + match[3])]
    for field in [*fields, *(each.name for each in arguments if isinstance(each, Field))]:
        if field not in known_fields:
            raise ValueError(unknown_name("field", field, known_fields))
    return EventTemplate(match[1], match[2], match[3], arguments, tuple(fields))
