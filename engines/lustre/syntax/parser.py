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
from engines.lustre.syntax.tokens import Token, tokenize
from engines.lustre.syntax.unsupported import unsupported_feature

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
    "check": (*_OPERAND_SIGNS, "["),
    "imported": (),
}
_MACHINE_CAST = re.compile(r"u?int(8|16|32|64)")
_TOKENS_PER_POLL = 2048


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
    nodes = {name.text for word, name in pairwise(tokens) if word.text in ("node", "function")}
    terminals = _terminals()
    parser: Any = _GRAMMAR.lark.parse_interactive("")
    for at, token in enumerate(tokens):
        kind, text, span = token
        if kind == "SIGN" or text in _RESERVED:
            kind = terminals.get(text, kind)
        elif kind == "WORD":
            keyword = terminals.get(text) or (_MACHINE_CAST.fullmatch(text) and "MACHINE_CAST")
            in_context = keyword and _is_keyword(keyword, tokens, at, parser.choices(), nodes)
            kind = keyword if keyword and in_context else "NAME"
        try:
            declarations = parser.feed_token(Token(kind, text, span))
        except UnexpectedToken as problem:
            raise _syntax_error(tokens, at, problem) from None
        if at % _TOKENS_PER_POLL == 0:
            budget.check()
    return list(declarations)


def _is_keyword(
    keyword: str, tokens: Sequence[Token], at: int, expected: Container[str], nodes: Container[str]
) -> bool:
    """Whether a word that may also be a name is a keyword here."""
    if keyword not in expected or "NAME" not in expected:
        return keyword in expected
    word, after = tokens[at].text, tokens[at + 1]
    if after.type != "SIGN":
        return after.text not in _INFIX_WORDS
    if after.text == "(" and keyword != "CHECK" and (word in nodes or keyword == "MACHINE_CAST"):
        return False
    return after.text in _SIGNS_AFTER.get(word, _OPERAND_SIGNS)


def _syntax_error(tokens: Sequence[Token], at: int, problem: Any) -> InputError:
    token, before = tokens[at], tokens[at - 1]
    if feature := unsupported_feature(tokens, at):
        return feature
    if problem.token.type == "SIGN":
        return InputError.at(token.span, _stray_sign(token.text))
    if token.text == "=" and before.text in ("=", "!"):
        message = "syntax error: compare with '=' and '<>'"
        return InputError.at(before.span.through(token.span), message)
    if "SEMICOLON" in problem.expected and at and before.span.line < token.span.line:
        return InputError.at(before.span, f"syntax error: expected ';' after '{before.text}'")
    explained = _GRAMMAR.explain(token.span.source, problem)
    if "expected '" not in str(explained) and (hint := _hint(problem.expected)):
        return InputError.at(token.span, f"{explained.diagnostics[0].message}; {hint}")
    return explained


def _stray_sign(sign: str) -> str:
    if sign == '"':
        return "this quoted text is never closed"
    if sign.isalpha() or sign == "\ufffd":
        return "a name may hold only ASCII letters, digits and '_'"
    shown = f"'{sign}'" if sign.isprintable() else f"U+{ord(sign[0]):04X}"
    return f"syntax error: unexpected character {shown}"


def _hint(expected: Container[str]) -> str:
    """Words for the places where too many tokens could follow to list them."""
    if "PRE" in expected:
        return "expected an expression"
    if "SUBRANGE" in expected:
        return "expected a type"
    if "ASSERT" in expected:
        return "expected an equation or 'tel'"
    return "expected a declaration such as 'node'" if "NODE" in expected else ""
