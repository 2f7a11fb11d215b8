"""Machine integers bit by bit. The solver is slow to find the bits in a number, so the result of
`&&` or `||` keeps its bits as Booleans, for further bit operations and comparisons.
"""

from __future__ import annotations

import re

from engines.lustre.lowering.frame import Frame
from engines.lustre.system import FALSE, Apply, Const, Expr, Op, Var, constant
from engines.lustre.typecheck.types import Scalar

_ZERO = constant(0)
_MOST_ALIASES = 20


def all_ones(scalar: Scalar) -> Const:
    return constant(-1 if scalar.signed else 2**scalar.width - 1)


def bitwise(frame: Frame, op: Op, one: Expr, two: Expr, scalar: Scalar) -> Expr:
    """`op` is AND or OR."""
    if isinstance(one, Const):
        one, two = two, one
    if isinstance(two, Const) and not is_made_of_bits(frame, one, scalar):
        one = frame.named(one)
        common = _masked(frame, one, int(two.value), scalar)
        return common if op is Op.AND else frame.op(Op.SUB, frame.op(Op.ADD, one, two), common)
    pairs = zip(_bits(frame, one, scalar), _bits(frame, two, scalar), strict=True)
    bits = [frame.named(frame.op(op, *pair)) for pair in pairs]
    terms = (
        frame.op(Op.ITE, bit, constant(weight), _ZERO)
        for bit, weight in zip(bits, _weights(scalar), strict=True)
    )
    result = frame.named(frame.op(Op.ADD, _ZERO, *terms))
    frame.builder.bits[result, scalar] = bits
    frame.builder.made_of_bits.add((result, scalar))
    return result


def is_made_of_bits(frame: Frame, value: Expr, scalar: Scalar) -> bool:
    return (_origin(frame, value, scalar)[0], scalar) in frame.builder.made_of_bits


def comparison(frame: Frame, op: Op, one: Expr, two: Expr, scalar: Scalar) -> Expr:
    """Any comparison of two scalars."""
    if not scalar.width or not any(is_made_of_bits(frame, each, scalar) for each in (one, two)):
        return frame.op(op, one, two)
    if op in (Op.GT, Op.LE):
        one, two = two, one
    pairs = list(zip(_bits(frame, one, scalar), _bits(frame, two, scalar), strict=True))
    if op in (Op.EQ, Op.NE):
        return frame.op(Op.AND if op is Op.EQ else Op.OR, *(frame.op(op, *pair) for pair in pairs))
    less: Expr = FALSE
    for (left, right), weight in zip(pairs, _weights(scalar), strict=True):
        less = frame.op(Op.ITE, frame.op(Op.EQ, left, right), less, right if weight > 0 else left)
    return less if op in (Op.LT, Op.GT) else frame.op(Op.NOT, less)


def _weights(scalar: Scalar) -> list[int]:
    *lower, highest = (1 << place for place in range(scalar.width))
    return [*lower, -highest if scalar.signed else highest]


def _masked(frame: Frame, value: Expr, mask: int, scalar: Scalar) -> Expr:
    """A whole run of ones at a time. The highest run takes the sign with it."""
    result: Expr = _ZERO
    for run in re.finditer("1+", f"{mask % 2**scalar.width:b}"[::-1]):
        lower, upto = (frame.op(Op.MOD, value, constant(2**place)) for place in run.span())
        upto = value if run.end() == scalar.width else upto
        result = frame.op(Op.ADD, result, frame.op(Op.SUB, upto, lower))
    return result


def _origin(frame: Frame, value: Expr, scalar: Scalar) -> tuple[Expr, bool]:
    """What lies behind other names and `!`, and whether the value is that inverted."""
    inverted = False
    for _ in range(_MOST_ALIASES):
        equation = frame.builder.equations.get(value.name) if isinstance(value, Var) else None
        expr = equation.expr if equation else value
        if isinstance(expr, Apply) and expr.op is Op.SUB and expr.args[0] == all_ones(scalar):
            value, inverted = expr.args[1], not inverted
        elif equation and isinstance(expr, Var):
            value = expr
        else:
            break
    return value, inverted


def _bits(frame: Frame, value: Expr, scalar: Scalar) -> list[Expr]:
    """Whether each bit is set, lowest first."""
    value, inverted = _origin(frame, value, scalar)
    key = frame.named(value), scalar
    if key not in frame.builder.bits:
        rest, bits = key[0], []
        for weight in reversed(_weights(scalar)):
            test = (Op.GE, rest, constant(weight)) if weight > 0 else (Op.LT, rest, _ZERO)
            bits.append(frame.named(frame.op(*test)))
            taken = frame.op(Op.ITE, bits[-1], constant(weight), _ZERO)
            rest = frame.named(frame.op(Op.SUB, rest, taken))
        frame.builder.bits[key] = bits[::-1]
    return [frame.op(Op.NOT, bit) if inverted else bit for bit in frame.builder.bits[key]]
