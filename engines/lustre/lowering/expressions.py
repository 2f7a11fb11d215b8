"""Types an expression and turns it into scalar expressions of the system."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from engines.core import InputError, NotSupported, Span, counted, did_you_mean
from engines.lustre.lowering import arithmetic, bits, calls, compounds, declarations
from engines.lustre.lowering.builder import Typed
from engines.lustre.lowering.folding import fold
from engines.lustre.lowering.frame import Frame
from engines.lustre.syntax import tree
from engines.lustre.system import Expr, Op, constant
from engines.lustre.typecheck import types
from engines.lustre.typecheck.rules import require_alike, require_type
from engines.lustre.typecheck.types import BOOL, PREDEFINED, Compound, Scalar

LAZY_BRANCH = "a branch of 'when' or '==>'"


def lower(frame: Frame, part: tree.Expression) -> list[Typed]:
    """One value for each member of the expression: `(a, b)` and some calls have several."""
    return _LOWERINGS[type(part)](frame, part)


def lower_all(frame: Frame, parts: Iterable[tree.Expression]) -> list[Typed]:
    return [value for part in parts for value in lower(frame, part)]


def lower_one(frame: Frame, part: tree.Expression) -> Typed:
    return _only(lower(frame, part), part.span)


def lower_condition(frame: Frame, part: tree.Expression, subject: str) -> Expr:
    value = lower_one(frame, part)
    require_type(BOOL, value.type, part.span, subject)
    return value.exprs[0]


def require_time(frame: Frame, span: Span, construct: str) -> None:
    if frame.timeless == LAZY_BRANCH:
        raise NotSupported.feature(span, f"{construct} in {LAZY_BRANCH}")
    if frame.timeless:
        raise InputError.at(span, f"{frame.timeless} has no memory, so it cannot use {construct}")


def _only(values: list[Typed], span: Span) -> Typed:
    if len(values) != 1:
        found = counted(len(values), "value")
        raise InputError.at(span, f"one value is needed here, but this has {found}")
    return values[0]


def _name(frame: Frame, part: tree.Name) -> list[Typed]:
    return [frame.scope.look_up(part)]


def _literal(_frame: Frame, part: tree.Literal) -> list[Typed]:
    value = constant(part.value)
    return [Typed(PREDEFINED[value.sort], (value,))]


def _unary(frame: Frame, part: tree.Unary) -> list[Typed]:
    if part.op != "pre":
        return [arithmetic.unary(frame, part, lower_one(frame, part.operand))]
    require_time(frame, part.span, "'pre'")
    return [_delayed(frame, value, part) for value in lower(frame.unguarded(), part.operand)]


def _delayed(frame: Frame, value: Typed, part: tree.Unary) -> Typed:
    exprs = []
    for (_, scalar), expr in zip(types.scalars(value.type), value.exprs, strict=True):
        earlier: Expr = frame.previous(expr, scalar.base, part.operand.span)
        if not frame.guarded:
            earlier = frame.initially(frame.undefined(scalar, part.span), earlier)
        exprs.append(earlier)
    return Typed(value.type, tuple(exprs))


def _binary(frame: Frame, part: tree.Binary) -> list[Typed]:
    # A long sum or conjunction leans left; a loop spares the stack.
    chain = [part]
    while type(chain[-1].left) is tree.Binary:
        chain.append(chain[-1].left)
    if frame.guarded and any(link.op == "==>" for link in chain):
        frame = frame.unguarded()  # Its left side is a clock, which counts at every step.
    values = lower(frame, chain[-1].left)
    for link in reversed(chain):
        values = _with_right_side(frame, link, values)
    return values


def _with_right_side(frame: Frame, part: tree.Binary, left: list[Typed]) -> list[Typed]:
    if part.op == "->":
        require_time(frame, part.span, "'->'")
        later = lower(frame._replace(guarded=True), part.right)
        return choose(frame, frame.first, left, later, part.span, "the sides of '->'")
    if part.op in ("=", "<>"):
        return [_equality(frame, part, left, lower(frame, part.right))]
    one = _only(left, part.left.span)
    right_frame = frame
    if part.op == "==>":
        require_type(BOOL, one.type, part.left.span, "the left side of '==>'")
        right_frame = _lazy_branch(frame, one.exprs[0])
    return [arithmetic.binary(frame, part, one, lower_one(right_frame, part.right))]


def _equality(frame: Frame, part: tree.Binary, left: list[Typed], right: list[Typed]) -> Typed:
    if all(any(_may_be_set(each) for each in side) for side in (left, right)):
        raise NotSupported.feature(part.span, "sets; a tuple is written '(a, b)")
    _require_alike(left, right, part.span, f"the sides of '{part.op}'")
    each, overall = (Op.EQ, Op.AND) if part.op == "=" else (Op.NE, Op.OR)
    comparisons = [
        bits.comparison(frame, each, first, second, one.type)
        if isinstance(one.type, Scalar)
        else frame.op(each, first, second)
        for one, other in zip(left, right, strict=True)
        for first, second in zip(one.exprs, other.exprs, strict=True)
    ]
    return Typed(BOOL, (frame.op(overall, *comparisons),))


def _may_be_set(value: Typed) -> bool:
    return isinstance(value.type, Compound) and value.type.may_be_set


def _require_alike(left: list[Typed], right: list[Typed], span: Span, parts: str) -> None:
    require_alike([each.type for each in left], [each.type for each in right], span, parts)


def choose(
    frame: Frame, condition: Expr, then: list[Typed], otherwise: list[Typed], span: Span, parts: str
) -> list[Typed]:
    _require_alike(then, otherwise, span, parts)
    if sum(len(each.exprs) for each in then) > 1:
        condition = frame.named(condition)
    pairs = zip(then, otherwise, strict=True)
    return [compounds.choice(frame, condition, *pair) for pair in pairs]


def _conditional(frame: Frame, part: tree.Conditional) -> list[Typed]:
    # A long run of `else if` leans right; a loop spares the stack.
    branches = []
    rest: tree.Expression = part
    here = frame
    while isinstance(rest, tree.Conditional):
        condition = lower_condition(
            here.unguarded() if rest.lazy else here, rest.condition, "a condition"
        )
        then = lower(_lazy_branch(here, condition) if rest.lazy else here, rest.then)
        branches.append((condition, then, rest.span))
        here = _lazy_branch(here, fold(Op.NOT, condition)) if rest.lazy else here
        rest = rest.otherwise
    values = lower(here, rest)
    for condition, then, span in reversed(branches):
        values = choose(frame, condition, then, values, span, "the branches")
    return values


def _lazy_branch(frame: Frame, condition: Expr) -> Frame:
    always = frame.unguarded()
    clock = always.named(always.op(Op.AND, frame.clock, condition))
    return frame._replace(clock=clock, timeless=frame.timeless or LAZY_BRANCH)


def _cast(frame: Frame, part: tree.Cast) -> list[Typed]:
    syntax = part.type
    is_name = isinstance(syntax, tree.Name)
    target = PREDEFINED[syntax.span.text] if is_name else declarations.resolve(frame, syntax)
    assert isinstance(target, Scalar)
    return [arithmetic.cast(frame, target, lower_one(frame, part.operand), part.operand.span)]


def _ascription(frame: Frame, part: tree.Ascription) -> list[Typed]:
    declared = declarations.resolve(frame, part.type)
    frame = frame.unguarded()
    value = lower_one(frame, part.operand)
    require_type(declared, value.type, part.operand.span, "this expression")
    value = compounds.shared(frame, value._replace(type=declared))
    frame.claim_range(declarations.excerpt(part.operand.span), value, part.span)
    return [value]


def _collection(frame: Frame, part: tree.Collection) -> list[Typed]:
    if part.kind == "list":
        return lower_all(frame, part.items)
    items = [lower_one(frame, item) for item in part.items]
    if part.kind == "array":
        return [compounds.array_of(items, part.span)]
    whole = types.tuple_of([item.type for item in items], part.span)
    alike = all(types.compatible(items[0].type, item.type) for item in items)
    return [compounds.joined(whole._replace(may_be_set=alike and part.kind == "braces"), items)]


def _repetition(frame: Frame, part: tree.Repetition) -> list[Typed]:
    item = compounds.shared(frame, lower_one(frame, part.item))
    whole = declarations.array_type(frame, item.type, part.size)
    frame.builder.spend(part.span, whole.size // 16)
    return [Typed(whole, item.exprs * len(whole.items))]


def _record(frame: Frame, part: tree.Record) -> list[Typed]:
    given = [(name, lower_one(frame, value)) for name, value in part.fields]
    return [compounds.record_of(declarations.resolve(frame, part.type), given, part.span)]


def _field(frame: Frame, part: tree.Field) -> list[Typed]:
    value = lower_one(frame, part.record)
    return [compounds.item_at(value, *compounds.field_position(value.type, part.name))]


def _index(frame: Frame, part: tree.Index) -> list[Typed]:
    value, position = lower_one(frame, part.array), lower_one(frame, part.position)
    return [compounds.select(frame, value, position, part.span)]


def _extract(frame: Frame, part: tree.Extract) -> list[Typed]:
    high, low = (declarations.fixed_integer(frame, end, "a bit") for end in (part.high, part.low))
    return [arithmetic.extract(frame, lower_one(frame, part.operand), high, low, part.span)]


def _update(frame: Frame, part: tree.Update) -> list[Typed]:
    value = lower_one(frame, part.operand)
    for key, change in part.changes:
        item = lower_one(frame, change)
        if isinstance(key, tree.Name) and isinstance(value.type, Compound) and value.type.fields:
            whole, position = compounds.field_position(value.type, key)
            value = compounds.with_item(value, whole, position, item, change.span)
        else:
            value = compounds.update(frame, value, lower_one(frame, key), item, part.span)
    return [value]


def _mode_reference(frame: Frame, part: tree.ModeReference) -> list[Typed]:
    if part.path not in frame.scope.modes:
        name = "::" + "::".join(part.path)
        hint = did_you_mean(name, ("::" + "::".join(path) for path in frame.scope.modes))
        raise InputError.at(part.span, f"there is no mode '{name}' here{hint}")
    return [frame.scope.modes[part.path]]


_LOWERINGS: dict[type, Callable[[Frame, Any], list[Typed]]] = {
    tree.Name: _name,
    tree.Literal: _literal,
    tree.Unary: _unary,
    tree.Binary: _binary,
    tree.Conditional: _conditional,
    tree.Cast: _cast,
    tree.Ascription: _ascription,
    tree.Collection: _collection,
    tree.Repetition: _repetition,
    tree.Record: _record,
    tree.Field: _field,
    tree.Index: _index,
    tree.Extract: _extract,
    tree.Update: _update,
    tree.ModeReference: _mode_reference,
    # These modules lower expressions in turn, so they may not be fully imported yet.
    tree.NodeCall: lambda frame, part: calls.lower_call(frame, part),
    tree.Merge: lambda frame, part: calls.lower_merge(frame, part),
}
