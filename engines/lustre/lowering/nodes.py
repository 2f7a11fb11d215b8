"""Inlines one instance of a node: its streams, equations, assertions and properties."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from engines.core import InputError, Span, counted
from engines.lustre.lowering import compounds, contracts, declarations, expressions
from engines.lustre.lowering.builder import Typed
from engines.lustre.lowering.frame import FUNCTION, Frame
from engines.lustre.lowering.scope import Scope
from engines.lustre.syntax import tree
from engines.lustre.system import (
    TRUE,
    Call,
    ConstraintKind,
    Expr,
    Instance,
    Op,
    PropertyKind,
    Role,
    constant,
)
from engines.lustre.typecheck import types
from engines.lustre.typecheck.rules import require_type
from engines.lustre.typecheck.types import INT, Compound

Statement = TypeVar(
    "Statement", tree.Definition, tree.Clause, tree.Check, tree.Import, tree.Mode, tree.Name
)

MAX_CALL_DEPTH = 100


class Argument(NamedTuple):
    value: Typed
    span: Span


def lower_arguments(frame: Frame, parts: Iterable[tree.Expression]) -> list[Argument]:
    return [
        Argument(value, part.span) for part in parts for value in expressions.lower(frame, part)
    ]


def instantiate(
    caller: Frame, node: tree.Node, call: Span, arguments: Sequence[Argument] | None
) -> list[Typed]:
    """The outputs of a new instance. The main node has no arguments, and free inputs."""
    frame = _enter(caller, node, call, is_main=arguments is None)
    if arguments is None:
        inputs = _free_inputs(frame, node)
    else:
        inputs = _passed_inputs(frame, node, arguments)
    outputs = [declarations.declare(frame, each, Role.OUTPUT) for each in node.outputs]
    if node.body:
        _lower_body(frame._replace(scope=Scope(frame.scope)), node, node.body)
    else:
        _leave_open(frame, node, inputs, outputs)
    contracts.lower_contract(frame, node, inputs, outputs)
    return outputs


def each_statement(
    frame: Frame, statements: Iterable[Statement], lower: Callable[[Frame, Statement], object]
) -> None:
    """An error costs only its own statement."""
    for statement in statements:
        try:
            lower(frame._replace(statement=statement.span), statement)
        except InputError as problem:
            frame.builder.report(problem)


def _enter(caller: Frame, node: tree.Node, call: Span, is_main: bool) -> Frame:
    builder, name = caller.builder, node.name.text
    if len(caller.callers) >= MAX_CALL_DEPTH:
        raise InputError.at(call, f"calls nest deeper than the limit of {MAX_CALL_DEPTH}")
    builder.spend(call, 10)
    prefix = "" if is_main else builder.instance_prefix(caller.prefix + name)
    clock = None if caller.clock is TRUE else caller.variable(caller.clock).name
    parent = None if is_main else caller.instance
    builder.instances.append(Instance(name, prefix, parent, call, node.span, clock))
    return caller._replace(
        scope=Scope(declarations.outermost(caller)),
        instance=len(builder.instances) - 1,
        prefix=prefix,
        timeless=FUNCTION if node.kind == "function" else None,
        callers=(*caller.callers, name),
    )


def _free_inputs(frame: Frame, node: tree.Node) -> list[Typed]:
    values = {}
    for each in sorted(node.inputs, key=lambda each: not each.constant):
        if each.constant:
            declared = declarations.resolve(frame, each.type)
            value = declarations.free_constant(frame, each.name, declared)
            frame.scope.bindings[each.name.text] = value
        else:
            value = declarations.declare(frame, each, Role.INPUT)
            frame.constrain_type(value, each.name.span)
        values[each.name.text] = value
    return [values[each.name.text] for each in node.inputs]


def _passed_inputs(frame: Frame, node: tree.Node, arguments: Sequence[Argument]) -> list[Typed]:
    values = bind_parameters(frame, node, node.inputs, arguments)
    inputs = []
    for each, value in zip(node.inputs, values, strict=True):
        stream = frame.declare(each.name.text, value.type, Role.INPUT, each.name.span)
        for target, expr in zip(stream.exprs, value.exprs, strict=True):
            frame.define(target, expr)
        if not each.constant:
            frame.scope.bindings[each.name.text] = stream
        inputs.append(stream)
    return inputs


def bind_parameters(
    frame: Frame, node: tree.Node, declared: Sequence[tree.Declaration], given: Sequence[Argument]
) -> list[Typed]:
    """The arguments at their declared types, which may mention the constant ones."""
    pairs = list(zip(declared, given, strict=True))
    for each, (value, span) in pairs:
        if each.constant:
            if not frame.is_rigid(value.exprs):
                problem = f"'{each.name.text}' of '{node.name.text}' is const, but this may change"
                raise InputError.at(span, problem)
            frame.scope.bindings[each.name.text] = compounds.shared(frame, value)
    values = []
    for each, (value, span) in pairs:
        wanted = declarations.resolve(frame, each.type)
        require_type(wanted, value.type, span, f"'{each.name.text}' of '{node.name.text}'")
        values.append(value._replace(type=wanted))
    return values


def _leave_open(frame: Frame, node: tree.Node, inputs: list[Typed], outputs: list[Typed]) -> None:
    arguments = tuple(expr for value in inputs for expr in value.exprs)
    for each, value in zip(node.outputs, outputs, strict=True):
        frame.constrain_type(value, each.name.span)
        if node.kind != "function":
            frame.builder.depend(value.exprs, arguments)
            continue
        for (path, scalar), target in zip(types.scalars(value.type), value.exprs, strict=True):
            function = f"{node.name.text}.{each.name.text}{path}"
            if any(declared.constant for declared in node.inputs):
                function += f" of {len(arguments)}"  # A constant may change an array's size.
            frame.builder.define(target, Call(function, arguments, scalar.sort), node.name.span)


def _lower_body(frame: Frame, node: tree.Node, body: tree.Body) -> None:
    declarations.bind_constants(frame, node.constants)
    for local in node.locals:
        declarations.declare(frame, local, Role.LOCAL)
    for each in node.constants:
        frame.scope.look_up(each.name)
    each_statement(frame, body.definitions, lower_definition)
    each_statement(frame, body.assertions, _lower_assertion)
    each_statement(frame, body.checks, _lower_check)
    for name, _, _ in node.outputs + node.locals:
        frame.claim_range(name.text, frame.scope.look_up(name), name.span)


def lower_definition(frame: Frame, definition: tree.Definition) -> None:
    targets, source = definition.targets, definition.value
    if any(target.indices for target in targets):
        if len(targets) > 1:
            raise InputError.at(definition.span, "an equation with indices defines only one array")
        _define_elements(
            frame, frame.scope.look_up(targets[0].name), targets[0].indices, definition
        )
        return
    values = expressions.lower(frame, source)
    if len(values) != len(targets):
        sides = (
            f"{counted(len(targets), 'name')}, but the right has {counted(len(values), 'value')}"
        )
        raise InputError.at(definition.span, f"the left side has {sides}")
    for (name, _), value in zip(targets, values, strict=True):
        if name.text != tree.DISCARDED:
            _assign(frame, frame.scope.look_up(name), value, source.span, f"'{name.text}'")


def _define_elements(
    frame: Frame, target: Typed, indices: Sequence[tree.Name], definition: tree.Definition
) -> None:
    if not indices:
        value = expressions.lower_one(frame, definition.value)
        _assign(frame, target, value, definition.value.span, "an element")
        return
    whole = target.type
    if not isinstance(whole, Compound) or whole.kind != "array":
        raise InputError.at(indices[0].span, f"type error: {whole.name} has no elements to index")
    frame = frame._replace(scope=Scope(frame.scope))
    for position in range(len(whole.items)):
        frame.scope.bindings[indices[0].text] = Typed(INT, (constant(position),))
        _define_elements(frame, compounds.item_at(target, whole, position), indices[1:], definition)


def _assign(frame: Frame, target: Typed, value: Typed, span: Span, subject: str) -> None:
    require_type(target.type, value.type, span, subject)
    for stream, expr in zip(target.exprs, value.exprs, strict=True):
        frame.define(stream, expr)


def _lower_assertion(frame: Frame, assertion: tree.Clause) -> None:
    condition = expressions.lower_condition(frame, assertion.condition, "an assertion")
    frame.constrain(condition, ConstraintKind.ASSERTION)


def _lower_check(frame: Frame, check: tree.Check) -> None:
    condition = expressions.lower_condition(frame, check.condition, "a property")
    last = check.provided or check.condition
    name = check.label or declarations.excerpt(check.condition.span.through(last.span))
    if check.reachable:
        bounded = check.condition.span._replace(end=check.span.end - 1)
        name = check.label or f"reachable {declarations.excerpt(bounded)}"
        frame.claim(
            name, frame.op(Op.AND, condition, _in_window(frame, check)), PropertyKind.REACHABLE
        )
    elif check.provided:
        premise = frame.named(expressions.lower_condition(frame, check.provided, "a premise"))
        frame.claim(name, frame.op(Op.IMPLIES, premise, condition), PropertyKind.PROPERTY)
        name = f"reachable {declarations.excerpt(check.provided.span)}"
        frame.claim(name, premise, PropertyKind.REACHABLE)
    else:
        frame.claim(name, condition, PropertyKind.PROPERTY)


def _in_window(frame: Frame, check: tree.Check) -> Expr:
    if not check.earliest and check.latest is None:
        return TRUE
    if not (step := frame.builder.step_counters.get(frame.instance)):
        (step,) = frame.declare("step", INT, Role.GHOST, check.span).exprs
        frame.builder.step_counters[frame.instance] = step
        counted_up = frame.op(Op.ADD, frame.previous(step, INT), constant(1))
        frame.define(step, frame.initially(constant(0), counted_up))
    early_enough = TRUE if check.latest is None else frame.op(Op.LE, step, constant(check.latest))
    return frame.op(Op.AND, frame.op(Op.GE, step, constant(check.earliest)), early_enough)
