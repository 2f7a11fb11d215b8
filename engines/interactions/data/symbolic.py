"""Arithmetic and logic over values that may be unknown. Known values are simply computed."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from engines.interactions.syntax.tree import DataType, Value
from engines.interactions.syntax.values import type_of

UNKNOWN = "unknown"
SUM = "sum"


@dataclass(frozen=True)
class Symbolic:
    """A value that depends on unknowns.

    An UNKNOWN has its number as operand. A SUM has a constant, then (factor, Symbolic) pairs,
    so that a counter that starts unknown stays small. Numbers are compared as a SUM with 0.
    """

    operator: str
    operands: tuple[Any, ...]
    type: DataType
    unknowns: frozenset[int] = field(compare=False)
    depth: int = field(compare=False)


Datum = Value | Symbolic


def _truncated(dividend: int, divisor: int) -> int:
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


CONCRETE: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
    "/": lambda dividend, divisor: Fraction(dividend) / divisor,
    "div": _truncated,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.not_,
}
NUMBERS = (DataType.INTEGER, DataType.FLOAT)


def unknown(number: int, data_type: DataType) -> Symbolic:
    return Symbolic(UNKNOWN, (number,), data_type, frozenset([number]), 0)


def datum_type(datum: Datum) -> DataType:
    return datum.type if isinstance(datum, Symbolic) else type_of(datum)


def apply(name: str, *operands: Any) -> Any:
    """The Datum that an operator gives. Raises ZeroDivisionError."""
    if Symbolic not in map(type, operands):
        return CONCRETE[name](*operands)
    left, right = operands[0], operands[-1]
    if name in ("+", "-"):
        return _sum((1, left), (1 if name == "+" else -1, right))
    if name == "neg":
        return _sum((-1, left))
    if name in ("*", "/", "div"):
        return _product(name, left, right)
    if name in ("and", "or", "not"):
        return _logic(name, left, right)
    if datum_type(left) not in NUMBERS:
        return name == "=" if left == right else _node(name, operands, DataType.BOOL)
    if name in (">", ">="):
        name, left, right = name.replace(">", "<"), right, left
    difference = _sum((1, left), (-1, right))
    if isinstance(difference, Symbolic):
        return _node(name, (difference, 0), DataType.BOOL)
    return CONCRETE[name](difference, 0)


def _node(name: str, operands: tuple[Any, ...], data_type: DataType) -> Symbolic:
    parts = [part[1] for part in operands[1:]] if name == SUM else operands
    inner = [part for part in parts if isinstance(part, Symbolic)]
    unknowns = frozenset[int]().union(*(part.unknowns for part in inner))
    return Symbolic(name, operands, data_type, unknowns, 1 + max(part.depth for part in inner))


def _number_type(*numbers: Datum) -> DataType:
    whole = all(datum_type(number) is DataType.INTEGER for number in numbers)
    return DataType.INTEGER if whole else DataType.FLOAT


def _product(name: str, left: Any, right: Any) -> Any:
    if name == "*" and not isinstance(left, Symbolic):
        return _sum((left, right))
    if not isinstance(right, Symbolic):
        factor = right if name == "*" else 1 / Fraction(right)
        if name != "div":
            return _sum((factor, left))
    return _node(name, (left, right), DataType.FLOAT if name == "/" else _number_type(left, right))


def _logic(name: str, left: Any, right: Any) -> Any:
    if name == "not":
        return _node(name, (left,), DataType.BOOL)
    for known, other in ((left, right), (right, left)):
        if isinstance(known, bool):
            return other if known == (name == "and") else known
    return _node(name, (left, right), DataType.BOOL)


def linear_parts(number: Symbolic) -> tuple[Any, tuple[tuple[Any, Symbolic], ...]]:
    """The constant, and the (factor, Symbolic) pairs."""
    if number.operator == SUM:
        return number.operands[0], number.operands[1:]
    return 0, ((1, number),)


def _sum(*scaled: tuple[Any, Any]) -> Any:
    total: Any = 0
    factors: dict[Symbolic, Any] = {}
    for scale, number in scaled:
        constant, pairs = linear_parts(number) if isinstance(number, Symbolic) else (number, ())
        total += scale * constant
        for factor, atom in pairs:
            factors[atom] = factors.get(atom, 0) + scale * factor
    pairs = tuple((factor, atom) for atom, factor in factors.items() if factor)
    if not pairs:
        return total
    if len(pairs) == 1 and pairs[0][0] == 1 and total == 0:
        return pairs[0][1]
    data_type = _number_type(total, *(part for pair in pairs for part in pair))
    return _node(SUM, (total, *pairs), data_type)


def substitute(datum: Any, solved: Mapping[int, Datum]) -> Any:
    """Raises ZeroDivisionError."""
    if not isinstance(datum, Symbolic) or datum.unknowns.isdisjoint(solved):
        return datum
    if datum.operator == UNKNOWN:
        return solved[datum.operands[0]]
    if datum.operator == SUM:
        constant, pairs = linear_parts(datum)
        return _sum((1, constant), *((factor, substitute(atom, solved)) for factor, atom in pairs))
    if datum.operator in ("and", "or"):
        left = substitute(datum.operands[0], solved)
        try:
            return apply(datum.operator, left, substitute(datum.operands[1], solved))
        except ZeroDivisionError:  # Another condition then demands that `left` decides.
            return left
    return apply(datum.operator, *(substitute(operand, solved) for operand in datum.operands))


def solution(condition: Symbolic) -> tuple[int, Datum] | None:
    """An unknown that the condition fixes, to a value or to another unknown."""
    if condition.operator == UNKNOWN:
        return condition.operands[0], True
    if condition.operator == "not" and condition.operands[0].operator == UNKNOWN:
        return condition.operands[0].operands[0], False
    if condition.operator != "=":
        return None
    left, right = condition.operands
    if datum_type(left) in NUMBERS:
        return _numeric_solution(left)
    for target, value in ((left, right), (right, left)):
        simple = not isinstance(value, Symbolic) or value.operator == UNKNOWN
        if isinstance(target, Symbolic) and target.operator == UNKNOWN and simple:
            return target.operands[0], value
    return None


def _numeric_solution(zero: Symbolic) -> tuple[int, Datum] | None:
    constant, pairs = linear_parts(zero)
    if any(atom.operator != UNKNOWN for _, atom in pairs):
        return None
    factor, target = pairs[0]
    if len(pairs) == 1:
        value = Fraction(-constant) / factor
        # Rounding leaves the condition false when no whole number meets it.
        return target.operands[0], int(value) if target.type is DataType.INTEGER else value
    other_factor, other = pairs[1]
    if len(pairs) == 2 and constant == 0 and factor == -other_factor and target.type is other.type:
        older, newer = sorted([target, other], key=lambda atom: atom.operands)
        return newer.operands[0], older
    return None
