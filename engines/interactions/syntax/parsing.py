"""One file's parse tree, with the spans of its parts."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engines.core import Grammar, InputError, Source, Span, did_you_mean, span_of

MAX_NESTING = 200

# A tree or a token of lark; the grammar says which.
Node = Any

_GRAMMAR = Grammar(
    Path(__file__).with_name("model.lark"),
    {
        "NAME": "a name",
        "WORD": "an option",
        "OPERATOR": "an operator",
        "LISTED_OPERATOR": "an operator",
        "OPTION_SECTION": "a section",
        "SYNCHRONY": "'<synch>'",
        "DIRECTION": "'!' or '?'",
        "_RESET": "'reset'",
    },
    propagate_positions=True,
)
_TERMS = ("empty", "message", "fragment")


@dataclass(frozen=True)
class ParsedFile:
    source: Source
    sections: tuple[Node, ...]
    term: Node | None

    def span(self, node: Node) -> Span:
        if isinstance(node, str):
            token: Node = node
            return span_of(self.source, token)
        return Span(self.source, node.meta.start_pos, node.meta.end_pos)

    def fault(self, node: Node, message: str) -> InputError:
        return InputError.at(self.span(node), message)

    def entries(self, section: str) -> Iterator[Node]:
        """What is listed in every section of this sort."""
        for tree in self.sections:
            if tree.data == section:
                yield from tree.children

    def known(self, name: Node, names: Collection[str], noun: str) -> str:
        """The name, if it is one of `names`."""
        if name not in names:
            raise self.fault(name, unknown_name(noun, name, names))
        return str(name)

    def check_depth(self, node: Node, depth: int) -> None:
        if depth > MAX_NESTING:
            raise self.fault(node, f"this is nested deeper than the limit of {MAX_NESTING}")


def unknown_name(noun: str, name: str, names: Collection[str]) -> str:
    return f"unknown {noun} '{name}'{did_you_mean(name, names)}"


def parse_file(source: Source) -> ParsedFile:
    parts = _GRAMMAR.parse(source).children
    if parts and parts[-1].data in _TERMS:
        return ParsedFile(source, tuple(parts[:-1]), parts[-1])
    return ParsedFile(source, tuple(parts), None)
