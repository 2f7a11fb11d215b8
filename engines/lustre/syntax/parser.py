"""Parses a Lustre file and the files that it includes."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from engines.core import Budget, Diagnostic, Grammar, InputError, Source, read_source
from engines.lustre.syntax import tree
from engines.lustre.syntax.declaration_builder import DeclarationBuilder
from engines.lustre.syntax.expression_builder import of_kind
from engines.lustre.syntax.mistakes import syntax_error
from engines.lustre.syntax.tokens import Token, tokenize

_GRAMMAR = Grammar(
    Path(__file__).with_name("lustre.lark"),
    {
        "NAME": "a name",
        "INTEGER": "a number",
        "STRING": "a quoted text",
        "PROPERTY": "'--%PROPERTY'",
    },
    start="program",
    lexer="basic",
    transformer=DeclarationBuilder(),
    keep_all_tokens=True,
    maybe_placeholders=False,
)
_RESERVED = {
    "node", "returns", "var", "const", "let", "tel", "if", "then", "else", "pre", "not",
    "and", "or", "div", "mod", "true", "false", "bool", "int", "real",
}  # fmt: skip
_INFIX_WORDS = {"then", "else", "and", "or", "xor", "div", "mod", "returns", "every", "provided"}
_OPERAND_SIGNS = ("(", "-", "!", "'", "::")
_SIGNS_AFTER = {
    "enum": ("{",),
    "struct": ("{",),
    "subrange": ("[",),
    "uint": ("<", "@"),
    "sint": ("<", "@"),
    "check": (*_OPERAND_SIGNS, "[", "{"),
    **dict.fromkeys(("invariant", "reachable"), (*_OPERAND_SIGNS, ":")),
    "imported": (),
}
_MACHINE_CAST = re.compile(r"u?int(8|16|32|64)")
_TOKENS_PER_POLL = 2048
# Room for 10,000 levels of `else if`, each of which leaves five parts open.
MAX_OPEN_PARTS = 52_000


def parse(source: Source, budget: Budget) -> tree.Program:
    """The declarations of the file and of all that it includes. Raises InputError."""
    warnings: list[Diagnostic] = []
    declarations: list[Any] = []
    seen = {os.path.realpath(source.name)}
    pending = _parse_file(source, budget, warnings)[::-1]
    while pending:
        item = pending.pop()
        if not isinstance(item, tree.Include):
            declarations.append(item)
            continue
        path = os.path.join(os.path.dirname(item.span.file), item.path)
        if os.path.realpath(path) not in seen:
            seen.add(os.path.realpath(path))
            pending += _parse_file(read_source(path, named_at=item.span), budget, warnings)[::-1]
    return tree.Program(
        of_kind(tree.Declaration, declarations),
        of_kind(tree.Constant, declarations),
        of_kind(tree.Node, declarations),
        tuple(warnings),
    )


@cache
def _terminals() -> Mapping[str, str]:
    return {terminal.pattern.value: terminal.name for terminal in _GRAMMAR.lark.terminals}


def _parse_file(source: Source, budget: Budget, warnings: list[Diagnostic]) -> list[Any]:
    from lark import UnexpectedToken

    tokens = tokenize(source, warnings)
    uses = _uses_as_names(tokens)
    terminals = _terminals()
    parser: Any = _GRAMMAR.lark.parse_interactive("")
    for at, token in enumerate(tokens):
        kind, text, span = token
        if kind == "SIGN" or text in _RESERVED:
            kind = terminals.get(text, kind)
        elif kind == "WORD":
            keyword = terminals.get(text) or (_MACHINE_CAST.fullmatch(text) and "MACHINE_CAST")
            in_context = keyword and _is_keyword(keyword, tokens, at, parser.choices(), uses)
            kind = keyword if keyword and in_context else "NAME"
        try:
            declarations = parser.feed_token(Token(kind, text, span))
        except UnexpectedToken as problem:
            # The table's own list also has what could follow in other contexts.
            problem.expected = parser.accepts()
            raise syntax_error(_GRAMMAR, tokens, at, problem) from None
        if at % _TOKENS_PER_POLL == 0:
            budget.check()
            if len(parser.parser_state.value_stack) > MAX_OPEN_PARTS:
                raise InputError.at(span, "this is nested too deeply")
    return list(declarations)


def _uses_as_names(tokens: Sequence[Token]) -> set[tuple[str, str]]:
    """Pairs that start no keyword's phrase: a node and `(`, or a variable and `-`."""
    uses = set()
    for word, after in pairwise(tokens):
        if word.text in ("node", "function", "imported"):
            uses.add((after.text, "("))
        elif after.text == ":" or (after.text == "," and not _MACHINE_CAST.fullmatch(word.text)):
            uses.add((word.text, "-"))
    return uses


def _is_keyword(
    keyword: str,
    tokens: Sequence[Token],
    at: int,
    expected: Container[str],
    uses: Container[tuple[str, str]],
) -> bool:
    """Whether a word that may also be a name is a keyword here."""
    if keyword not in expected or "NAME" not in expected:
        return keyword in expected
    word, after = tokens[at].text, tokens[at + 1]
    if after.type != "SIGN":
        return after.text not in _INFIX_WORDS
    if keyword != "CHECK" and (word, after.text) in uses:
        return False
    if keyword == "MACHINE_CAST" and after.text == "(":
        return False
    return after.text in _SIGNS_AFTER.get(word, _OPERAND_SIGNS)
