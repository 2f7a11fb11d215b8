"""Builds the syntax tree of a file, an assertion or a list of expressions."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from engines.core import Grammar, InputError, Source, Span
from engines.csp.syntax.layout import tokens_in_context
from engines.csp.syntax.tokens import DECLARATION_KEYWORDS, Word, split_words
from engines.csp.syntax.tree import MAX_NESTING, Node

Start = Literal["file", "expressions", "lone_assertion"]

_BRACKETS = {"(": ")", "{": "}", "{|": "|}", "OPEN_SEQUENCE": "CLOSE_SEQUENCE", "let": "within"}
_INFIX_PROCESS_OPERATORS = frozenset(
    {"interleaving", "interface_parallel", "alphabetised_parallel", "linked_parallel", "exception"}
    | {"internal_choice", "external_choice", "interrupt", "sliding_choice"}
    | {"sequential_composition"}
)


class _Spliced(NamedTuple):
    """The parts of a rule whose name starts with `_`; lark splices them into the parent."""

    children: list[Any]


class _Builder:
    def __default__(self, rule: str, parts: list[Any], _meta: object) -> Node | _Spliced:
        if rule.startswith("_"):
            return _Spliced(parts)
        if rule == "prefix":  # As a rule of its own, this would not be LALR.
            parts = [self.__default__("communication", parts[:-2], None), *parts[-2:]]
        if rule in ("hide", "project") and _is_bare_infix(parts[-1]):
            return self._hidden_first(rule, parts)
        children = tuple(part for part in parts if type(part) is Node)
        tokens = [part for part in parts if type(part) is not Node]
        edges = [_edges(part) for part in parts if type(part) is not Node or part.end]
        start, end = (edges[0][0], edges[-1][1]) if edges else (0, 0)
        if rule == "brackets":
            children[0].start, children[0].end = start, end
            return children[0]
        mark = (tokens[0].start_pos, tokens[-1].end_pos) if tokens else (start, end)
        depth = 1 + max((child.depth for child in children), default=0)
        if rule == "prefix":  # A chain of prefixes is a list, however long: not nesting.
            depth = max(children[0].depth + 1, children[1].depth)
        return Node(str(rule), children, start, end, mark, str(tokens[0]) if tokens else "", depth)

    def _hidden_first(self, rule: str, parts: list[Any]) -> Node:
        """`P \\ A ||| Q` is `(P \\ A) ||| Q`, although `Q ||| P \\ A` hides in both."""
        spine: list[Node] = [parts[-1]]
        while _is_bare_infix(spine[-1]):
            spine.append(spine[-1].children[0])
        left = self.__default__(rule, [*parts[:-1], spine.pop()], None)
        assert isinstance(left, Node)
        for operator in reversed(spine):
            operator.children = (left, *operator.children[1:])
            operator.start, operator.depth = left.start, max(operator.depth, left.depth + 1)
            left = operator
        return left


def _is_bare_infix(node: Node) -> bool:
    """Whether it joins two processes, with no brackets around it."""
    return node.kind in _INFIX_PROCESS_OPERATORS and node.start == node.children[0].start


def _edges(part: Any) -> tuple[int, int]:
    return (part.start, part.end) if type(part) is Node else (part.start_pos, part.end_pos)


_GRAMMAR = Grammar(
    Path(__file__).with_name("cspm.lark"),
    {
        "NAME": "a name",
        "STRING": "a name in quotation marks",
        "SEPARATOR": "a definition",
        "CLOSE_SEQUENCE": "'>'",
    },
    start=["file", "expressions", "lone_assertion"],
    lexer="basic",
    keep_all_tokens=True,
    maybe_placeholders=False,
    transformer=_Builder(),
)


@cache
def _terminals_by_text() -> dict[str, str]:
    return {terminal.pattern.value: terminal.name for terminal in _GRAMMAR.lark.terminals}


def parse(source: Source, start: Start = "file") -> Node:
    """Raises InputError."""
    from lark import Token, UnexpectedCharacters, UnexpectedToken

    terminals = _terminals_by_text()
    parser = _GRAMMAR.lark.parse_interactive(start=start)
    seen: list[Word] = []
    try:
        for word in tokens_in_context(source, start == "file"):
            seen.append(word)
            kind, text = terminals.get(word.kind, word.kind), source.text[word.start : word.end]
            parser.feed_token(Token(kind, text, word.start, end_pos=word.end))
        end = seen[-1].end if seen else 0
        seen.append(Word("$END", end, end, True))
        tree: Node = parser.feed_token(Token("$END", "", end, end_pos=end))
    except UnexpectedToken as problem:
        if seen[-1].kind == "STRAY":
            stray = UnexpectedCharacters(source.text, seen[-1].start, 1, 1)  # type: ignore[no-untyped-call]
            raise _GRAMMAR.explain(source, stray) from None
        raise _hint(source, seen, problem.expected) or _GRAMMAR.explain(source, problem) from None
    if tree.depth > MAX_NESTING:
        deep = next(node for node in tree.walk() if node.depth == MAX_NESTING)
        message = f"operators and brackets nest deeper than the limit of {MAX_NESTING:,}"
        raise InputError.at(Span(source, *deep.mark), message)
    return tree


def _hint(source: Source, seen: list[Word], expected: set[str]) -> InputError | None:
    """A better message for the commonest slips. The last word seen is the unexpected one."""
    found = seen[-1]
    span = Span(source, found.start, found.end)
    new_line = found.opens_line and found.kind in {"NAME", *DECLARATION_KEYWORDS}
    cut_short = new_line or found.kind in ("$END", "SEPARATOR", "=")
    if cut_short and (bracket := _unclosed(seen)):
        opener = Span(source, bracket.start, bracket.end)
        fault = "has no 'within'" if bracket.kind == "let" else "is never closed"
        if found.kind == "$END" or (opener.line < span.line and not _closed_later(source, bracket)):
            return InputError.at(opener, f"syntax error: this '{opener.text}' {fault}")
    if len(seen) > 1 and "NUMBER" in expected:
        before = Span(source, seen[-2].start, seen[-2].end)
        if seen[-2].kind != "SEPARATOR":
            what = "the text ends" if found.kind == "$END" else f"found '{span.text}'"
            message = f"syntax error: expected a process or a value after '{before.text}', but "
            return InputError.at(span, message + what)
    if found.kind == "=" and len(seen) > 2 and seen[-2].opens_line and seen[-2].kind == "NAME":
        dangling = Span(source, seen[-3].start, seen[-3].end)
        return InputError.at(dangling, f"syntax error: nothing follows '{dangling.text}'")
    if found.kind == "NAME" and len(seen) > 1 and seen[-2].kind == "NAME":
        missing = "'=' or an operator" if found.opens_line else "'->', '=' or another operator"
        return InputError.at(span, f"syntax error: unexpected '{span.text}'; is {missing} missing?")
    return None


def _closed_later(source: Source, bracket: Word) -> bool:
    closer = _BRACKETS[bracket.kind]
    kinds = [word.kind for word in split_words(source) if word.start >= bracket.start]
    return closer in kinds and kinds.count(closer) >= kinds.count(bracket.kind)


def _unclosed(words: list[Word]) -> Word | None:
    opened: list[Word] = []
    for word in words:
        if word.kind in _BRACKETS:
            opened.append(word)
        elif opened and word.kind == _BRACKETS[opened[-1].kind]:
            opened.pop()
    return opened[-1] if opened else None
