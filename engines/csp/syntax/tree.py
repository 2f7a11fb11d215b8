"""The syntax tree: one node class, whose kinds are the rules of cspm.lark."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

MAX_NESTING = 5_000


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """A piece of syntax from `start` to `end`, with any brackets around it.

    `mark` is the stretch of its own tokens: the operator, or the whole of a name.
    `text` is the first of those tokens.
    """

    kind: str
    children: tuple[Node, ...]
    start: int
    end: int
    mark: tuple[int, int]
    text: str
    depth: int

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in the order of the text."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def parts(self, kind: str) -> list[Node]:
        """The operands of a chain of one operator, such as the fields of `a.(b.c)`."""
        found, pending = [], [self]
        while pending:
            node = pending.pop()
            if node.kind == kind:
                pending.extend(reversed(node.children))
            else:
                found.append(node)
        return found
