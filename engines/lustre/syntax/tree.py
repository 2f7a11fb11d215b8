"""The syntax tree of a Lustre program.

Parts that nest are dataclasses: mypy takes minutes over a recursive union of named tuples.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from engines.core import Diagnostic, Span


class Name(NamedTuple):
    text: str
    span: Span


class Literal(NamedTuple):
    value: bool | int | Fraction
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Unary:
    op: str
    operand: Expression
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Binary:
    op: str
    left: Expression
    right: Expression
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Conditional:
    """`lazy` is `when c then a else b`, whose calls run only in the branch that is taken."""

    condition: Expression
    then: Expression
    otherwise: Expression
    lazy: bool
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Cast:
    type: TypeSyntax
    operand: Expression
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Ascription:
    operand: Expression
    type: TypeSyntax
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Collection:
    """`kind` is list for `(a, b)`, array for `[a, b]`, tuple for `'(a, b)`, or braces."""

    kind: str
    items: tuple[Expression, ...]
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Repetition:
    item: Expression
    size: Expression
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Record:
    type: Name
    fields: tuple[tuple[Name, Expression], ...]
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Field:
    record: Expression
    name: Name
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Index:
    array: Expression
    position: Expression
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Extract:
    operand: Expression
    high: Expression
    low: Expression
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Update:
    operand: Expression
    changes: tuple[tuple[Expression, Expression], ...]
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class NodeCall:
    """A plain call, or one under `condact`, `activate` or `restart`."""

    node: Name
    args: tuple[Expression, ...]
    span: Span
    clock: Expression | None = None
    defaults: tuple[Expression, ...] | None = None
    restart: Expression | None = None


class MergeCase(NamedTuple):
    """`sampled_on` is the clock after `when`, if there is one."""

    label: Expression
    value: Expression
    sampled_on: Expression | None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Merge:
    clock: Expression
    cases: tuple[MergeCase, ...]
    span: Span


class ModeReference(NamedTuple):
    path: tuple[str, ...]
    span: Span


Expression = (
    Name | Literal | Unary | Binary | Conditional | Cast | Ascription | Collection | Repetition
    | Record | Field | Index | Extract | Update | NodeCall | Merge | ModeReference
)  # fmt: skip


class MachineSyntax(NamedTuple):
    signed: bool
    width: int
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class SubrangeSyntax:
    low: Expression | None
    high: Expression | None
    span: Span


class EnumSyntax(NamedTuple):
    labels: tuple[Name, ...]
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class RecordSyntax:
    fields: tuple[Declaration, ...]
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class TupleSyntax:
    items: tuple[TypeSyntax, ...]
    span: Span


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class ArraySyntax:
    item: TypeSyntax
    size: Expression
    span: Span


TypeSyntax = (
    Name | MachineSyntax | SubrangeSyntax | EnumSyntax | RecordSyntax | TupleSyntax | ArraySyntax
)


class Declaration(NamedTuple):
    """A typed name: a variable, a record's field, or a type's alias."""

    name: Name
    type: TypeSyntax
    constant: bool = False


class Constant(NamedTuple):
    """Without a value it is free: unknown, but the same at every step."""

    name: Name
    type: TypeSyntax | None
    value: Expression | None


# A target of this name throws its value away.
DISCARDED = "_"


class Target(NamedTuple):
    """The left side `a[i][j]` defines every element, with `i` and `j` as its position."""

    name: Name
    indices: tuple[Name, ...] = ()

    @property
    def span(self) -> Span:
        return self.name.span


class Definition(NamedTuple):
    targets: tuple[Target, ...]
    value: Expression
    span: Span


class Clause(NamedTuple):
    """`keyword` is assert, assume, guarantee, require or ensure."""

    keyword: str
    label: str | None
    condition: Expression
    span: Span


class Check(NamedTuple):
    """A property. A reachable one must be true at a step from `earliest` to `latest`."""

    label: str | None
    condition: Expression
    span: Span
    provided: Expression | None = None
    reachable: bool = False
    earliest: int = 0
    latest: int | None = None


class Mode(NamedTuple):
    name: Name
    requires: tuple[Clause, ...]
    ensures: tuple[Clause, ...]
    span: Span


class Import(NamedTuple):
    contract: Name
    args: tuple[Expression, ...]
    results: tuple[Expression, ...]
    span: Span


class Contract(NamedTuple):
    constants: tuple[Constant, ...]
    ghosts: tuple[Declaration, ...]
    definitions: tuple[Definition, ...]
    clauses: tuple[Clause, ...]
    modes: tuple[Mode, ...]
    imports: tuple[Import, ...]
    span: Span


class Body(NamedTuple):
    definitions: tuple[Definition, ...]
    assertions: tuple[Clause, ...]
    checks: tuple[Check, ...]
    is_main: bool
    span: Span


class Node(NamedTuple):
    """`kind` is node, function or contract. An imported node has no body."""

    kind: str
    name: Name
    inputs: tuple[Declaration, ...]
    outputs: tuple[Declaration, ...]
    locals: tuple[Declaration, ...]
    constants: tuple[Constant, ...]
    contract: Contract | None
    body: Body | None
    span: Span


class Include(NamedTuple):
    path: str
    span: Span


class Program(NamedTuple):
    types: tuple[Declaration, ...]
    constants: tuple[Constant, ...]
    nodes: tuple[Node, ...]
    warnings: tuple[Diagnostic, ...]


def descendants(root: object) -> Iterator[object]:
    """The root and every part of the tree below it, in no particular order."""
    pending = [root]
    while pending:
        part = pending.pop()
        yield part
        if type(part) in (Name, Literal, Span):
            continue
        if isinstance(part, tuple):
            pending += part
        else:
            pending += [getattr(part, field) for field in getattr(part, "__slots__", ())]
