"""Splits Lustre text into tokens. Comments that carry annotations become tokens too."""

from __future__ import annotations

import re
from typing import NamedTuple

from engines.core import Diagnostic, InputError, NotSupported, Source, Span, warning

END = "$END"


class Token(NamedTuple):
    """`type` is a terminal of the grammar, or WORD or SIGN until the parser has seen it."""

    type: str
    text: str
    span: Span

    @property
    def start_pos(self) -> int:
        return self.span.start

    @property
    def end_pos(self) -> int:
        return self.span.end


_TOKEN = re.compile(
    r"""\s*(?:
      (?P<WORD>[A-Za-z_~](?:[A-Za-z0-9_~]+|!(?!=))*)
    | (?P<annotation>(?:--|\(\*|/\*)(?:[%!](?:PROPERTY|MAIN|IVC|REALIZABLE)|@\ *contract)\b)
    | (?P<line_comment>--[^\n]*)
    | (?P<block_comment>\(\*|/\*)
    | (?P<closer>\*\)|\*/)
    | (?P<DECIMAL>
          0x(?:[0-9A-Fa-f]+\.[0-9A-Fa-f]*|\.[0-9A-Fa-f]+)(?:p[+-]?[0-9]+)?
        | 0x[0-9A-Fa-f]+p[+-]?[0-9]+
        | (?:[0-9]+\.(?![.%])[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?
        | [0-9]+[eE][+-]?[0-9]+)
    | (?P<INTEGER>0x[0-9A-Fa-f]+|[0-9]+)
    | (?P<STRING>"(?:[^"\\]|\\.)*")
    | (?P<SIGN>==>|->|=>|<>|<=|>=|:=|::|\+\+|&&|\|\||\.%|\.\.|\S)
    | \Z)""",
    re.VERBOSE,
)
_CLOSERS = {"(*": "*)", "/*": "*/"}
_ANNOTATIONS = {"PROPERTY": "PROPERTY", "MAIN": "MAIN", "IVC": "HINT", "REALIZABLE": "HINT"}
_NEAR_MISS = re.compile(r"..[ \t]*([%!][ \t]*propert|%[ \t]*main|@[ \t]*contract)", re.IGNORECASE)
_CONTRACT_ITEM = re.compile(r"..@\s*(assume|guarantee|require|ensure|import|mode|var|const)s?\b")
_BANG_NAME = re.compile(r"![A-Za-z0-9_~!]+")
_DECLARED_BANG_NAME = re.compile(r"(?<![\w~!])(![\w~!]+)(?=(?:\s*,\s*[\w~!]+){0,99}\s*:[^=:])")


def tokenize(source: Source, warnings: list[Diagnostic]) -> list[Token]:
    """All the tokens, ending with END. Raises InputError."""
    text = source.text
    # `!` is Kind 2's bitwise negation, but may start a name in JKind.
    bang_names = set(_DECLARED_BANG_NAME.findall(text))
    tokens: list[Token] = []
    opened: Token | None = None
    position = 0
    while (match := _TOKEN.match(text, position)) and (kind := match.lastgroup):
        start, position = match.span(kind)
        token = Token(kind, match[kind], Span(source, start, position))
        if kind.isupper():
            name = _BANG_NAME.match(text, start) if bang_names else None
            if name and name[0] in bang_names:
                position = name.end()
                token = Token("WORD", name[0], Span(source, start, position))
            tokens.append(token)
        elif kind == "annotation":
            tokens.append(_annotation(token, opened))
            opened = tokens[-1] if token.text[:2] in _CLOSERS else opened
        elif kind == "closer":
            if not opened or _CLOSERS[opened.text[:2]] != token.text:
                raise InputError.at(token.span, f"'{token.text}' closes no comment")
            if opened.type == "CON":
                tokens.append(token._replace(type="NOC"))
            opened = None
        else:
            position = _skip_comment(token, warnings)
    if opened:
        raise _never_closed(opened)
    end = tokens[-1].span.end if tokens else 0
    return [*tokens, Token(END, "", Span(source, end, end))]


def _annotation(token: Token, opened: Token | None) -> Token:
    if opened and token.text[:2] in _CLOSERS:
        raise _never_closed(opened)
    if token.text.startswith("--@"):
        raise NotSupported.feature(token.span, "a contract in line comments; use con ... noc")
    return token._replace(type=_ANNOTATIONS.get(token.text[3:], "CON"))


def _skip_comment(token: Token, warnings: list[Diagnostic]) -> int:
    source, start, end = token.span
    if token.type == "block_comment":
        end = source.text.find(_CLOSERS[token.text], end) + 2
        if end < 2:
            raise _never_closed(token)
    if item := _CONTRACT_ITEM.match(source.text, start, end):
        feature = "a contract item outside a contract; put it between con and noc"
        raise NotSupported.feature(Span(source, start, item.end()), feature)
    if miss := _NEAR_MISS.match(source.text, start, end):
        message = (
            "this is an ordinary comment and is not checked; an annotation is spelt exactly "
            "--%PROPERTY, --%MAIN or (*@contract"
        )
        warnings.append(warning(Span(source, start, miss.end()), message))
    return end


def _never_closed(opener: Token) -> InputError:
    closer = _CLOSERS[opener.text[:2]]
    return InputError.at(opener.span, f"this comment is never closed with '{closer}'")
