"""Splits text into words, without regard to their context."""

from __future__ import annotations

import re
from typing import NamedTuple

from engines.core import InputError, NotSupported, Source, Span

DECLARATION_KEYWORDS = frozenset(
    {"channel", "datatype", "subtype", "nametype", "assert", "include", "module", "instance"}
    | {"transparent", "external"}
)
KEYWORDS = DECLARATION_KEYWORDS | frozenset(
    {"if", "then", "else", "let", "within", "and", "or", "not", "exports", "endmodule", "_"}
)

_WORD = re.compile(
    r"""
      (?P<blank> \s+ | --[^\n]* )
    | (?P<comment> \{- )
    | (?P<timed> \bTimed\s*(?: \([^\n]*\)\s* )?\{ )
    | (?P<synchronising> \[\+ | /\+ )
    | (?P<NAME> [^\W\d]\w*'*(?: (?:::)? [^\W\d]\w*'* )* )
    | (?P<NUMBER> [0-9]+ )
    | (?P<CHARACTER> '(?: [^'\\\n] | \\. )' )
    | (?P<STRING> "(?: [^"\\\n] | \\. )*" )
    | (?P<REFINES> \[(?: T | FD? | RD? | VD? | FL | RT )= )
    | (?P<PROPERTY> :\s*\[ [\w\s-]+ (?: \[ [\w\s]* \] \s* )? \] | \|=\s*[LC]TL\b )
    | (?P<sign> \|~\| | \|\|\| | <-> | \(\|(?![|~]) | \(\|(?=\|\)) | \|[])}>|\\] | \[[][|>]
              | \{\| | -> | <- | [<>=!]= | => | \.\. | /\\ | @@ | ::
              | [-+*/%^#<>=(){}\[\],.:;!?$&@|\\] )
    """,
    re.VERBOSE,
)
_COMMENT_EDGE = re.compile(r"\{-|-\}")
# As in FDR, this takes the rest of its line unread, and `print` is otherwise a name.
_PRINT = re.compile(r"print[ \t](?!\s*(?:->|[.!?$,:=)}|\]])).*")
_UNSUPPORTED = {"timed": "Timed CSP", "synchronising": "synchronising choice and interrupt"}


class Word(NamedTuple):
    """`kind` is a terminal's name, or the text itself for signs and keywords."""

    kind: str
    start: int
    end: int
    opens_line: bool


def split_words(source: Source) -> list[Word]:
    text, position, opens_line = source.text, 0, True
    words: list[Word] = []
    while position < len(text):
        match = _WORD.match(text, position)
        if match is None:
            return [*words, Word("STRAY", position, position + 1, opens_line)]
        kind, end = match.lastgroup or "", match.end()
        if kind in _UNSUPPORTED:
            raise NotSupported.feature(Span(source, position, end), _UNSUPPORTED[kind])
        if kind == "comment":
            end = _comment_end(source, position)
        elif opens_line and (printing := _PRINT.match(text, position)):
            kind, end = "comment", printing.end()
        if kind in ("blank", "comment"):
            opens_line = opens_line or text.find("\n", position, end) >= 0
        else:
            if kind == "sign" or match[0] in KEYWORDS:
                kind = match[0]
            words.append(Word(kind, position, end, opens_line))
            opens_line = False
        position = end
    return words


def _comment_end(source: Source, start: int) -> int:
    depth = 0
    for edge in _COMMENT_EDGE.finditer(source.text, start):
        depth += 1 if edge[0] == "{-" else -1
        if depth == 0:
            return edge.end()
    message = "this comment is never closed with '-}'"
    if source.text[start + 2 : start + 3].isalnum():
        message += "; for a set that starts with a minus sign, write '{ -'"
    raise InputError.at(Span(source, start, start + 2), message)
