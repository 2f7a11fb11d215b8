"""Functions and processes as values: a place in the text, and the variables it uses."""

from __future__ import annotations

from dataclasses import dataclass

from engines.csp.binding.terms import Definition, Term
from engines.csp.evaluation.display import brief
from engines.csp.evaluation.patterns import Environment
from engines.csp.evaluation.values import Opaque, Value


@dataclass(frozen=True, slots=True)
class Function(Opaque):
    """`given` holds the argument lists that a curried function has received so far."""

    definition: Definition
    captured: tuple[Value, ...]
    given: tuple[tuple[Value, ...], ...] = ()

    def describe(self) -> str:
        lists = [f"({','.join([brief(value) for value in values])})" for values in self.given]
        return self.definition.name + "".join(lists)

    def identity(self) -> tuple[int, tuple[Value, ...]]:
        return self.definition.serial, (self.captured, self.given)


class Process(Opaque):
    """A process that has not been started."""

    __slots__ = ("_hash", "term", "values")

    def __init__(self, term: Term, environment: Environment) -> None:
        self.term = term
        self.values = tuple([environment[variable] for variable in term.variables])
        self._hash: int | None = None

    @property
    def environment(self) -> Environment:
        return dict(zip(self.term.variables, self.values, strict=True))

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((self.term, self.values))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is Process and self.term is other.term and self.values == other.values

    def describe(self) -> str:
        return self.term.excerpt

    def identity(self) -> tuple[int, tuple[Value, ...]]:
        return self.term.serial, self.values
