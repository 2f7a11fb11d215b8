"""Works out declared types and constants, and declares streams."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from engines.core import InputError, NotSupported, Span, did_you_mean
from engines.lustre.lowering import compounds, expressions
from engines.lustre.lowering.builder import Builder, Typed
from engines.lustre.lowering.frame import Frame
from engines.lustre.lowering.scope import Scope
from engines.lustre.syntax import tree
from engines.lustre.system import (
    CHOICE_SUFFIX,
    FALSE,
    FIRST,
    TRUE,
    Const,
    Op,
    Pre,
    Role,
    Var,
    apply,
    constant,
)
from engines.lustre.typecheck import types
from engines.lustre.typecheck.rules import require_type
from engines.lustre.typecheck.types import INT, PREDEFINED, Compound, Scalar, Type

_LONGEST_EXCERPT = 70
_CONSTANT = "a constant"


def excerpt(span: Span) -> str:
    """The source text on one short line, to name a property by."""
    text = " ".join(span.text.split())
    return text if len(text) <= _LONGEST_EXCERPT else text[: _LONGEST_EXCERPT - 3] + "..."


def global_frame(builder: Builder, span: Span) -> Frame:
    """A global constant enters the system only if something uses it."""
    frame = Frame(builder, Scope(), span)
    for label, declared in builder.catalogue.enumerations.items():
        frame.scope.bindings[label] = partial(_label, frame, label, declared)
    bind_constants(frame, builder.catalogue.constants.values())
    return frame


def outermost(frame: Frame) -> Scope:
    scope = frame.scope
    while scope.outer:
        scope = scope.outer
    return scope


def _label(frame: Frame, label: str, declared: tree.TypeSyntax) -> Typed:
    enumeration = resolve(frame, declared)
    assert isinstance(enumeration, Scalar)
    return Typed(enumeration, (constant(enumeration.labels.index(label)),))


def bind_constants(frame: Frame, constants: Iterable[tree.Constant]) -> None:
    for each in constants:
        here = frame._replace(statement=each.name.span, timeless=_CONSTANT)
        frame.scope.bindings[each.name.text] = partial(_constant, here, each)


def _constant(frame: Frame, declared: tree.Constant) -> Typed:
    name = declared.name
    wanted = resolve(frame, declared.type) if declared.type else None
    if declared.value is None:
        assert wanted
        # Every instance of a node sees the same value.
        known, key = frame.builder.free_constants, (name.span.file, name.span.start, wanted)
        if key not in known:
            known[key] = free_constant(frame, name, wanted)
        return known[key]
    value = expressions.lower_one(frame, declared.value)
    if not frame.is_rigid(value.exprs):
        raise InputError.at(declared.value.span, "a constant cannot depend on a stream")
    value = compounds.shared(frame, value)
    if wanted:
        require_type(wanted, value.type, declared.value.span, f"the value of '{name.text}'")
        value = value._replace(type=wanted)
        within = frame.within_type(value, subranges_only=True)
        if within is FALSE and not frame.scope.outer:
            raise InputError.at(declared.value.span, f"this value is outside {wanted.name}")
        if within is not TRUE:
            frame.claim_range(name.text, value, name.span)
    return value


def free_constant(frame: Frame, name: tree.Name, declared: Type) -> Typed:
    """Any value of its type, chosen at step 0 and then kept."""
    value = frame.declare(name.text, declared, Role.CONSTANT, name.span)
    for (_, scalar), var in zip(types.scalars(declared), value.exprs, strict=True):
        assert isinstance(var, Var)
        chosen = frame.builder.declare(var.name + CHOICE_SUFFIX, scalar, Role.CHOICE, name.span, 0)
        frame.builder.define(var, apply(Op.ITE, FIRST, chosen, Pre(var.name, var.sort)), name.span)
    frame.constrain_type(value, name.span)
    return value


def declare(frame: Frame, declared: tree.Declaration, role: Role) -> Typed:
    name = declared.name
    value = frame.declare(name.text, resolve(frame, declared.type), role, name.span)
    frame.scope.bindings[name.text] = value
    return value


def resolve(frame: Frame, syntax: tree.TypeSyntax) -> Type:
    match syntax:
        case tree.Name():
            return _named_type(frame, syntax)
        case tree.MachineSyntax():
            return types.machine(syntax.signed, syntax.width)
        case tree.EnumSyntax():
            return types.enumeration([label.text for label in syntax.labels])
        case tree.SubrangeSyntax():
            return _subrange(frame, syntax)
        case tree.TupleSyntax():
            return types.tuple_of([resolve(frame, item) for item in syntax.items], syntax.span)
        case tree.ArraySyntax():
            return array_type(frame, resolve(frame, syntax.item), syntax.size)
    fields = {field.name.text: resolve(frame, field.type) for field in syntax.fields}
    if not fields or len(fields) < len(syntax.fields):
        raise InputError.at(syntax.span, "a record needs fields, each with a name of its own")
    return types.record(fields, syntax.span)


def array_type(frame: Frame, item: Type, size: tree.Expression) -> Compound:
    length = fixed_integer(frame, size, "an array's size")
    if length < 1:
        raise InputError.at(size.span, "an array's size must be at least 1")
    return types.array(item, length, size.span)


def fixed_integer(frame: Frame, part: tree.Expression, subject: str) -> int:
    value = expressions.lower_one(frame._replace(timeless=_CONSTANT), part)
    require_type(INT, value.type, part.span, subject)
    if not isinstance(known := value.exprs[0], Const):
        if frame.is_rigid(value.exprs):
            raise NotSupported.feature(part.span, f"{subject} that is a free constant")
        raise InputError.at(part.span, f"{subject} must be a constant")
    if int(known.value).bit_length() > 1024:
        raise InputError.at(part.span, f"this is too large for {subject}")
    return int(known.value)


def _subrange(frame: Frame, syntax: tree.SubrangeSyntax) -> Scalar:
    low, high = (
        None if bound is None else fixed_integer(frame, bound, "a subrange's bound")
        for bound in (syntax.low, syntax.high)
    )
    if low is not None and high is not None and low > high:
        raise InputError.at(syntax.span, f"this subrange is empty: {low} is above {high}")
    return types.subrange(low, high)


def _named_type(frame: Frame, name: tree.Name) -> Type:
    builder = frame.builder
    alias = builder.catalogue.types.get(name.text)
    if not alias:
        if name.text in PREDEFINED:
            return PREDEFINED[name.text]
        hint = did_you_mean(name.text, [*builder.catalogue.types, *PREDEFINED])
        raise InputError.at(name.span, f"there is no type '{name.text}'{hint}")
    if name.text not in builder.aliases:
        builder.aliases[name.text] = None
        try:
            resolved = resolve(Frame(builder, outermost(frame), alias.name.span), alias.type)
        finally:
            del builder.aliases[name.text]
        is_new = isinstance(resolved, Compound) or isinstance(alias.type, tree.EnumSyntax)
        builder.aliases[name.text] = resolved._replace(name=name.text) if is_new else resolved
    if (known := builder.aliases[name.text]) is None:
        raise InputError.at(name.span, f"the type '{name.text}' is defined in terms of itself")
    return known
