"""Operators on scalars. Machine integers are plain integers that wrap around."""

from __future__ import annotations

from engines.core import InputError, Span
from engines.lustre.lowering import bits
from engines.lustre.lowering.builder import Typed
from engines.lustre.lowering.frame import Frame
from engines.lustre.syntax import tree
from engines.lustre.syntax.expression_builder import MAX_WIDTH
from engines.lustre.system import ZERO, Const, Expr, Op, Role, Sort, constant
from engines.lustre.typecheck.rules import operand_type, require_alike
from engines.lustre.typecheck.types import BOOL, PREDEFINED, Scalar, machine

_PLAIN = {op.value: op for op in Op} | {"==>": Op.IMPLIES}
_COMPARISONS = ("<", "<=", ">", ">=")


def unary(frame: Frame, part: tree.Unary, operand: Typed) -> Typed:
    scalar = operand_type(part.op, operand.type, part.operand.span)
    (value,) = operand.exprs
    if part.op == "not":
        result = frame.op(Op.NOT, value)
    elif part.op == "-":
        result = _wrapped(frame, frame.op(Op.NEG, value), scalar)
    else:
        result = frame.op(Op.SUB, bits.all_ones(scalar), value)
    return Typed(scalar, (result,))


def binary(frame: Frame, part: tree.Binary, left: Typed, right: Typed) -> Typed:
    operator = part.op
    scalar = operand_type(operator, left.type, part.left.span)
    other = operand_type(operator, right.type, part.right.span)
    (one,), (two,) = left.exprs, right.exprs
    if operator == "++":
        return _concatenation(frame, one, scalar, two, other, part.span)
    if operator in ("lsh", "rsh"):
        return Typed(scalar, (_shift(frame, operator, one, scalar, _unsigned(frame, two, other)),))
    if scalar is not other:
        require_alike([scalar], [other], part.span, f"the sides of '{operator}'")
    if operator in _COMPARISONS:
        return Typed(BOOL, (bits.comparison(frame, _PLAIN[operator], one, two, scalar),))
    if operator in ("&&", "||"):
        op = Op.AND if operator == "&&" else Op.OR
        return Typed(scalar, (bits.bitwise(frame, op, one, two, scalar),))
    if operator in ("/", "div", "mod"):
        result = _division(frame, operator, one, two, part.span)
    else:
        result = frame.op(_PLAIN[operator], one, two)
    return Typed(scalar, (_wrapped(frame, result, scalar),))


def cast(frame: Frame, target: Scalar, operand: Typed, span: Span) -> Typed:
    source = operand_type("a cast", operand.type, span)
    (value,) = operand.exprs
    if source.sort is not target.sort:
        value = frame.op(Op.TO_REAL if target.sort is Sort.REAL else Op.FLOOR, value)
    return Typed(target, (_wrapped(frame, value, target),))


def extract(frame: Frame, operand: Typed, high: int, low: int, span: Span) -> Typed:
    scalar = operand_type("[high:low]", operand.type, span)
    if not 0 <= low <= high < scalar.width:
        raise InputError.at(span, f"write x[high:low], with bits from {scalar.width - 1} down to 0")
    result = machine(False, high - low + 1)
    shifted = frame.op(Op.DIV, operand.exprs[0], constant(2**low))
    return Typed(result, (_wrapped(frame, shifted, result),))


def _division(frame: Frame, operator: str, dividend: Expr, divisor: Expr, span: Span) -> Expr:
    sort = divisor.sort
    op = Op.DIVIDE if sort is Sort.REAL else Op.MOD if operator == "mod" else Op.DIV
    if isinstance(divisor, Const) and divisor.value:
        return frame.op(op, dividend, divisor)
    dividend, divisor = frame.named(dividend), frame.named(divisor)
    open_value = frame.unknown(
        f"{op.name.lower()} by zero", [dividend], PREDEFINED[sort], Role.DIVISION_BY_ZERO, span
    )
    is_zero = frame.op(Op.EQ, divisor, ZERO[sort])
    return frame.op(Op.ITE, is_zero, open_value, frame.op(op, dividend, divisor))


def _wrapped(frame: Frame, value: Expr, scalar: Scalar) -> Expr:
    if not scalar.width:
        return value
    modulus = constant(2**scalar.width)
    if not scalar.signed:
        return frame.op(Op.MOD, value, modulus)
    half = constant(2 ** (scalar.width - 1))
    return frame.op(Op.SUB, frame.op(Op.MOD, frame.op(Op.ADD, value, half), modulus), half)


def _unsigned(frame: Frame, value: Expr, scalar: Scalar) -> Expr:
    """The bit pattern as a number that is not negative."""
    return _wrapped(frame, value, machine(False, scalar.width)) if scalar.signed else value


def _shift(frame: Frame, operator: str, value: Expr, scalar: Scalar, distance: Expr) -> Expr:
    value, distance = frame.named(value), frame.named(distance)
    op = Op.MUL if operator == "lsh" else Op.DIV
    result = frame.op(op, value, constant(2**scalar.width))
    for places in reversed(range(scalar.width)):
        shifted = frame.op(op, value, constant(2**places))
        result = frame.op(Op.ITE, frame.op(Op.EQ, distance, constant(places)), shifted, result)
    return _wrapped(frame, result, scalar)


def _concatenation(
    frame: Frame, high: Expr, high_type: Scalar, low: Expr, low_type: Scalar, span: Span
) -> Typed:
    width = high_type.width + low_type.width
    if width > MAX_WIDTH:
        raise InputError.at(span, f"this is wider than the limit of {MAX_WIDTH} bits")
    shifted = frame.op(Op.MUL, high, constant(2**low_type.width))
    joined = frame.op(Op.ADD, shifted, _unsigned(frame, low, low_type))
    return Typed(machine(high_type.signed, width), (joined,))
