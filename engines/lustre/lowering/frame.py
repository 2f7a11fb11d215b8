"""Where an expression stands: its names, its instance, and that instance's own time."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from engines.core import Span
from engines.lustre.lowering.builder import Builder, Typed
from engines.lustre.lowering.folding import fold
from engines.lustre.lowering.scope import Scope
from engines.lustre.system import (
    FALSE,
    FIRST,
    MAX_DEPTH,
    TRUE,
    ZERO,
    Apply,
    Call,
    Const,
    Constraint,
    ConstraintKind,
    Expr,
    Memory,
    Op,
    Pre,
    Property,
    PropertyKind,
    Role,
    Var,
    constant,
    leaves,
)
from engines.lustre.typecheck.types import BOOL, PREDEFINED, Scalar, Type, scalars

FUNCTION = "a function"

# Leaves room for the few operations that are wrapped around a finished expression.
_SPLIT_DEPTH = MAX_DEPTH - 12


class Frame(NamedTuple):
    """`clock` is true at the steps where the instance runs, and `first` at its first one.

    `guarded` says that the value is not used at that first step. `timeless` names the
    surrounding construct that forbids memory, if there is one. `callers` finds recursion.
    """

    builder: Builder
    scope: Scope
    statement: Span
    instance: int = 0
    prefix: str = ""
    clock: Expr = TRUE
    first: Expr = FIRST
    guarded: bool = False
    timeless: str | None = None
    callers: tuple[str, ...] = ()

    def op(self, op: Op, *args: Expr) -> Expr:
        self.builder.spend(self.statement, len(args) // 2 + 1)
        result = fold(op, *args)
        return (
            self.named(result) if type(result) is Apply and result.depth > _SPLIT_DEPTH else result
        )

    def unguarded(self) -> Frame:
        return self._replace(guarded=False) if self.guarded else self

    def fresh(self, scalar: Scalar, role: Role = Role.HELPER, span: Span | None = None) -> Var:
        return self.builder.declare(None, scalar, role, span or self.statement, self.instance)

    def remembering(self, scalar: Scalar, memory: Memory, span: Span | None = None) -> Var:
        helper, variables = self.fresh(scalar, span=span), self.builder.variables
        variables[helper.name] = variables[helper.name]._replace(memory=memory)
        return helper

    def define(self, target: Expr, expr: Expr | Call) -> None:
        self.builder.define(target, expr, self.statement)

    def named(self, expr: Expr) -> Expr:
        """The expression as a leaf, so that it can be used many times at no cost."""
        if type(expr) is not Apply:
            return expr
        return self.variable(self._total(expr))

    def variable(self, expr: Expr) -> Var:
        if isinstance(expr, Var):
            return expr
        helper = self.fresh(PREDEFINED[expr.sort])
        self.define(helper, expr)
        return helper

    def _total(self, expr: Expr) -> Expr:
        """An equation of its own is worked out at step 0 too, where no `pre` may be read."""
        if self.guarded and any(type(leaf) is Pre for leaf in leaves(expr)):
            return fold(Op.ITE, FIRST, ZERO[expr.sort], expr)
        return expr

    def declare(self, name: str, declared: Type, role: Role, span: Span) -> Typed:
        return Typed(
            declared,
            tuple(
                self.builder.declare(self.prefix + name + path, scalar, role, span, self.instance)
                for path, scalar in scalars(declared)
            ),
        )

    def previous(self, expr: Expr, scalar: Scalar, span: Span | None = None) -> Pre:
        """The value at the instance's last step. Only meaningful after its first."""
        if self.clock is TRUE and isinstance(expr, Var):
            return Pre(expr.name, expr.sort)
        key = (self.instance, self.statement.start, expr)
        if not (memory := self.builder.memories.get(key)):
            if self.clock is TRUE:
                memory = self.fresh(scalar, span=span)
            else:
                memory = self.remembering(scalar, Memory.CURRENT, span)
            self.builder.memories[key] = memory
            held = fold(Op.ITE, FIRST, ZERO[expr.sort], Pre(memory.name, memory.sort))
            self.define(memory, fold(Op.ITE, self.clock, expr, held))
        return Pre(memory.name, memory.sort)

    def initially(self, first: Expr, later: Expr) -> Expr:
        return self.op(Op.ITE, self.first, first, later)

    def ever_before(self, condition: Expr) -> Expr:
        """Whether the condition was true at an earlier step of the instance."""
        ever = self.remembering(BOOL, Memory.ONCE)
        before = self.variable(self.initially(FALSE, self.previous(ever, BOOL)))
        self.define(ever, self.op(Op.OR, condition, before))
        return before

    def undefined(self, scalar: Scalar, span: Span) -> Var:
        """The value of `pre` at the first step. As in Kind 2, it may lie outside a subrange."""
        value = self.fresh(scalar, Role.UNINITIALISED, span)
        if scalar.width:
            self.constrain_type(Typed(scalar, (value,)), span)
        return value

    def unknown(
        self, function: str, args: Iterable[Expr], scalar: Scalar, role: Role, span: Span
    ) -> Var:
        """A value that the language leaves open, but the same for the same arguments."""
        call = Call(function, tuple(self._total(arg) for arg in args), scalar.sort)
        if not (value := self.builder.applications.get(call)):
            value = self.builder.applications[call] = self.fresh(scalar, role, span)
            self.define(value, call)
            self.constrain_type(Typed(scalar, (value,)), span)
        return value

    def is_rigid(self, exprs: Iterable[Expr]) -> bool:
        """Whether the expressions have one value at all steps."""
        pending = [leaf for expr in exprs for leaf in leaves(expr)]
        seen: set[Expr] = set()
        while pending:
            leaf = pending.pop()
            if isinstance(leaf, Const) or leaf in seen:
                continue
            seen.add(leaf)
            if not isinstance(leaf, Var):
                return False
            role = self.builder.variables[leaf.name].role
            if not role.declared and leaf.name in self.builder.equations:
                pending += leaves(self.builder.equations[leaf.name].expr)
            elif role is not Role.CONSTANT:
                return False
        return True

    def within_type(self, value: Typed, subranges_only: bool = False) -> Expr | None:
        """That each scalar lies within its bounds; None if the type has none."""
        bounds = []
        for (_, scalar), expr in zip(scalars(value.type), value.exprs, strict=True):
            if scalar.is_subrange or not subranges_only:
                if scalar.low is not None:
                    bounds.append(self.op(Op.GE, expr, constant(scalar.low)))
                if scalar.high is not None:
                    bounds.append(self.op(Op.LE, expr, constant(scalar.high)))
        return self.op(Op.AND, *bounds) if bounds else None

    def constrain_type(self, value: Typed, span: Span) -> None:
        if within := self.within_type(value):
            name = self._replace(statement=span).variable(within).name
            self.builder.constraints.append(Constraint(name, ConstraintKind.TYPE, span))

    def constrain(self, condition: Expr, kind: ConstraintKind) -> None:
        name = self.variable(self.op(Op.IMPLIES, self.clock, condition)).name
        self.builder.constraints.append(Constraint(name, kind, self.statement))

    def claim(self, name: str, condition: Expr, kind: PropertyKind) -> None:
        when_running = Op.AND if kind is PropertyKind.REACHABLE else Op.IMPLIES
        variable = self.variable(self.op(when_running, self.clock, condition))
        if self.instance:
            name = f"{self.builder.instances[self.instance].prefix[:-1]}: {name}"
        self.builder.properties.append(
            Property(name, variable.name, kind, self.statement, self.instance)
        )

    def claim_range(self, name: str, value: Typed, span: Span) -> None:
        if within := self.within_type(value, subranges_only=True):
            here = self._replace(statement=span)
            here.claim(f"{name} is in range", within, PropertyKind.RANGE)
