"""Building, reading and changing arrays, records and tuples."""

from __future__ import annotations

from collections.abc import Sequence

from engines.core import InputError, Span, did_you_mean
from engines.lustre.lowering.builder import Typed
from engines.lustre.lowering.frame import FUNCTION, Frame
from engines.lustre.syntax import tree
from engines.lustre.system import Const, Expr, Op, Role, constant
from engines.lustre.typecheck import types
from engines.lustre.typecheck.rules import require_alike, require_type
from engines.lustre.typecheck.types import INT, Compound, Type


def joined(whole: Type, items: Sequence[Typed]) -> Typed:
    return Typed(whole, tuple(expr for item in items for expr in item.exprs))


def array_of(items: Sequence[Typed], span: Span) -> Typed:
    for item in items:
        require_alike([items[0].type], [item.type], span, "the elements of this array")
    return joined(types.array(items[0].type, len(items), span), items)


def record_of(declared: Type, given: Sequence[tuple[tree.Name, Typed]], span: Span) -> Typed:
    values: dict[int, Typed] = {}
    for name, value in given:
        whole, position = field_position(declared, name)
        if position in values:
            raise InputError.at(name.span, f"the field '{name.text}' is given twice")
        require_type(whole.items[position], value.type, name.span, f"the field '{name.text}'")
        values[position] = value
    for position, field in enumerate(whole.fields):
        if position not in values:
            raise InputError.at(span, f"the field '{field}' is given no value")
    return joined(declared, [values[position] for position in sorted(values)])


def field_position(declared: Type, name: tree.Name) -> tuple[Compound, int]:
    if not isinstance(declared, Compound) or declared.kind != "record":
        raise InputError.at(name.span, f"type error: {declared.name} has no fields")
    if name.text not in declared.fields:
        hint = did_you_mean(name.text, declared.fields)
        raise InputError.at(name.span, f"{declared.name} has no field '{name.text}'{hint}")
    return declared, declared.fields.index(name.text)


def item_at(value: Typed, whole: Compound, position: int) -> Typed:
    return Typed(whole.items[position], value.exprs[whole.part(position)])


def with_item(value: Typed, whole: Compound, position: int, item: Typed, span: Span) -> Typed:
    require_type(whole.items[position], item.type, span, "the new value")
    part = whole.part(position)
    return Typed(whole, value.exprs[: part.start] + item.exprs + value.exprs[part.stop :])


def choice(frame: Frame, condition: Expr, then: Typed, otherwise: Typed) -> Typed:
    pairs = zip(then.exprs, otherwise.exprs, strict=True)
    return Typed(then.type, tuple(frame.op(Op.ITE, condition, *pair) for pair in pairs))


def select(frame: Frame, value: Typed, index: Typed, span: Span) -> Typed:
    whole, position = _indexed(value, index, span)
    if isinstance(position, Const) and 0 <= position.value < len(whole.items):
        return item_at(value, whole, int(position.value))
    position = frame.named(position)
    result = _out_of_range(frame, value, whole.items[0], position, span)
    for at in reversed(range(len(whole.items))):
        here = frame.op(Op.EQ, position, constant(at))
        result = choice(frame, frame.named(here), item_at(value, whole, at), result)
    return result


def update(frame: Frame, value: Typed, index: Typed, item: Typed, span: Span) -> Typed:
    """A position outside the array changes nothing."""
    whole, position = _indexed(value, index, span)
    if isinstance(position, Const) and 0 <= position.value < len(whole.items):
        return with_item(value, whole, int(position.value), item, span)
    require_type(whole.items[0], item.type, span, "the new value")
    position, item = frame.named(position), shared(frame, item)
    items = [
        choice(frame, frame.op(Op.EQ, position, constant(at)), item, item_at(value, whole, at))
        for at in range(len(whole.items))
    ]
    return joined(whole, items)


def shared(frame: Frame, value: Typed) -> Typed:
    return Typed(value.type, tuple(map(frame.named, value.exprs)))


def _indexed(value: Typed, index: Typed, span: Span) -> tuple[Compound, Expr]:
    whole = value.type
    if not isinstance(whole, Compound) or whole.kind == "record":
        raise InputError.at(span, f"type error: {whole.name} has no elements to index")
    require_type(INT, index.type, span, "an index")
    (position,) = index.exprs
    if whole.kind == "tuple" and not (
        isinstance(position, Const) and 0 <= position.value < len(whole.items)
    ):
        last = len(whole.items) - 1
        raise InputError.at(span, f"the index of this tuple must be a constant from 0 to {last}")
    return whole, position


def _out_of_range(frame: Frame, value: Typed, item: Type, position: Expr, span: Span) -> Typed:
    place, args = _surroundings(frame, value, span)
    exprs = (
        frame.unknown(
            f"beyond {place} {at} {scalar.sort}",
            [position, *args],
            scalar.base,
            Role.OUT_OF_RANGE,
            span,
        )
        for at, (_, scalar) in enumerate(types.scalars(item))
    )
    return Typed(item, tuple(exprs))


def _surroundings(frame: Frame, array: Typed, span: Span) -> tuple[str, Sequence[Expr]]:
    """What lies beyond an array is anything, but one thing for one array, step and position.

    In a function it depends on the array's values alone, so that equal calls stay equal.
    """
    if frame.timeless == FUNCTION:
        frame.builder.spend(span, len(array.exprs))
        return f"{array.type.name} in {frame.callers[-1]}", array.exprs
    known = frame.builder.surroundings
    if array.exprs not in known:
        known[array.exprs] = frame.fresh(INT, Role.OUT_OF_RANGE, span)
    outside = known[array.exprs]
    return outside.name, [] if frame.is_rigid(array.exprs) else [outside]
