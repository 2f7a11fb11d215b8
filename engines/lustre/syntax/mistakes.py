"""Syntax errors in plain words, with advice for habits from other languages."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import TYPE_CHECKING

from engines.core import Grammar, InputError, Span, did_you_mean
from engines.lustre.syntax.tokens import Token
from engines.lustre.syntax.unsupported import unsupported_feature

if TYPE_CHECKING:
    from lark import UnexpectedToken

_HABITS = {
    "==": "compare with '='",
    "!=": "write '<>' for 'not equal'",
    ":=": "an equation is written x = value;",
    "//": "a comment starts with '--'",
    "%": "write 'mod' for the remainder",
    "\N{RIGHTWARDS ARROW}": "the arrow is written '->'",
}
_STATEMENT_WORDS = ("assert", "check")
_CONTRACT_WORDS = ("assume", "guarantee", "mode", "import")


def syntax_error(
    grammar: Grammar, tokens: Sequence[Token], at: int, problem: UnexpectedToken
) -> InputError:
    """Why the parser is stuck at the token with this position."""
    if feature := unsupported_feature(tokens, at):
        return feature
    if advice := _advice(tokens, at, problem.expected):
        return InputError.at(advice[0], f"syntax error: {advice[1]}")
    span = tokens[at].span
    if problem.token.type == "SIGN":
        return InputError.at(span, f"syntax error: {_stray_sign(span.text)}")
    explained = grammar.explain(span.source, problem)
    if "; expected" not in str(explained) and (wanted := _wanted(problem.expected)):
        return InputError.at(span, f"{explained.diagnostics[0].message}; expected {wanted}")
    return explained


def _advice(tokens: Sequence[Token], at: int, expected: Container[str]) -> tuple[Span, str] | None:
    token, before = tokens[at], tokens[at - 1]
    source, start, _ = token.span
    for habit, advice in _HABITS.items():
        for first in (start, start - 1):
            if first >= 0 and source.text.startswith(habit, first, start + len(habit)):
                return Span(source, first, first + len(habit)), advice
    if token.type in ("PROPERTY", "MAIN") and "NODE" in expected:
        return token.span, f"{token.text} belongs between 'let' and 'tel'"
    if at and "SEMICOLON" in expected and "NODE" not in expected:
        if before.span.line < token.span.line:
            return before.span, f"expected ';' after '{before.text}'"
        if token.text == "," and "CIRCUMFLEX" in expected and "PLUS" not in expected:
            return token.span, "put ';' between declarations, as in (a, b: int; c: bool)"
    if (token.text == "." and "EQUAL" in expected and "PLUS" not in expected) or (
        token.type == "INTEGER" and before.text == "[" and tokens[at - 3].text in (";", "let")
    ):
        return token.span, "an equation defines a whole array or record, as in a = [1, 2];"
    if token.type == "WORD" and "EQUAL" in expected and tokens[at - 2].text in (";", "let"):
        if before.text in _CONTRACT_WORDS:
            return before.span, f"'{before.text}' belongs in a contract, between 'con' and 'noc'"
        if hint := did_you_mean(before.text, _STATEMENT_WORDS):
            return before.span, f"unexpected '{before.text}'{hint}"
    return None


def _stray_sign(sign: str) -> str:
    if sign == '"':
        return "this quoted text is never closed"
    if sign.isalpha() or sign == "\ufffd":
        return "a name may hold only ASCII letters, digits and '_'"
    shown = f"'{sign}'" if sign.isprintable() else f"U+{ord(sign[0]):04X}"
    return f"unexpected character {shown}"


def _wanted(expected: Container[str]) -> str | None:
    """Words for the places where too many tokens could follow to list them."""
    for terminal, words in (
        ("PRE", "an expression"),
        ("SUBRANGE", "a type"),
        ("ASSERT", "an equation or 'tel'"),
        ("GUARANTEE", "a part of the contract, or its end"),
        ("LET", "'var' or 'let'"),
        ("NODE", "a declaration such as 'node'"),
        ("THEN", "an operator or 'then'"),
        ("ELSE", "an operator or 'else'"),
        ("RPAR", "an operator or ')'"),
        ("SEMICOLON", "an operator or ';'"),
    ):
        if terminal in expected:
            return words
    return None
