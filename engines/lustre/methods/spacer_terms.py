"""From Spacer's invariant to clauses that a person can read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from typing import Any

from engines.lustre.encoding.formulas import (
    OPPOSITE,
    combined,
    comparison,
    implication,
    negated,
    operands,
)
from engines.lustre.solving.horn import Argument, Call, Term
from engines.lustre.system import FALSE, TRUE, Apply, Const, Expr, Op, Sort, Var, apply, constant

_OPERATORS = {
    **{str(op): op for op in Op},
    "distinct": Op.NE,
    "ite": Op.ITE,
    "to_real": Op.TO_REAL,
    "to_int": Op.FLOOR,
}


def clauses_of(formula: Term, state: Sequence[Var]) -> list[Expr] | None:
    """None if the formula uses a function that Lustre lacks."""
    try:
        whole = _expression(formula, state)
    except KeyError:
        return None
    conjuncts = (each for each in operands(Op.AND, whole) if each != TRUE)
    return [implication(sorted(operands(Op.OR, each), key=_is_conclusion)) for each in conjuncts]


def _expression(term: Term, state: Sequence[Var]) -> Expr:
    if isinstance(term, Argument):
        return state[term.position]
    if not isinstance(term, Call):
        return constant(term)
    if not term.arguments:
        return {"true": TRUE, "false": FALSE}[term.function]
    op = _OPERATORS[term.function]
    args = [_expression(each, state) for each in term.arguments]
    if op is Op.NOT:
        return _opposite(args[0])
    if op in OPPOSITE and args[0].sort is not Sort.BOOL:
        weights = _weights(apply(Op.SUB, *args), 1, Counter())
        offset = weights.pop(None, 0)
        return comparison([(part, weight) for part, weight in weights.items() if part], op, -offset)
    if op is Op.SUB and len(args) == 1:
        return apply(Op.NEG, *args)
    if op in (Op.AND, Op.OR, Op.ADD):
        return combined(op, args)
    if op in (Op.MUL, Op.SUB):
        return reduce(lambda left, right: apply(op, left, right), args)
    return apply(op, *args)


def _opposite(expr: Expr) -> Expr:
    if isinstance(expr, Apply) and expr.op in (Op.AND, Op.OR):
        return apply(Op.OR if expr.op is Op.AND else Op.AND, *map(_opposite, expr.args))
    return negated(expr)


def _weights(expr: Expr, factor: Any, weights: Counter[Expr | None]) -> Counter[Expr | None]:
    """Adds the expression, as a weighted sum; None stands for the number 1."""
    if isinstance(expr, Const):
        weights[None] += factor * expr.value
    elif isinstance(expr, Apply) and expr.op in (Op.ADD, Op.SUB):
        for position, arg in enumerate(expr.args):
            _weights(arg, -factor if position and expr.op is Op.SUB else factor, weights)
    elif isinstance(expr, Apply) and expr.op is Op.MUL and isinstance(expr.args[0], Const):
        _weights(expr.args[1], factor * expr.args[0].value, weights)
    else:
        weights[expr] += factor
    return weights


def _is_conclusion(literal: Expr) -> int:
    """Premises read best when they are plain Boolean variables."""
    if isinstance(literal, Apply):
        return 0 if literal.op is Op.NOT else 2
    return 1
