"""Turns a node's contract into constraints and properties.

The main node's assumptions are taken for granted, and those of a call must be proved.
Guarantees must be proved too, unless the node is imported and they are all that is known.
"""

from __future__ import annotations

from typing import NamedTuple

from engines.core import InputError, Span, did_you_mean
from engines.lustre.lowering import compounds, declarations, expressions, nodes
from engines.lustre.lowering.builder import Typed
from engines.lustre.lowering.frame import Frame
from engines.lustre.lowering.scope import Scope
from engines.lustre.syntax import tree
from engines.lustre.system import TRUE, ConstraintKind, Expr, Op, PropertyKind, Role
from engines.lustre.typecheck.rules import require_count
from engines.lustre.typecheck.types import BOOL


class _Term(NamedTuple):
    name: str
    condition: Expr
    kind: PropertyKind
    span: Span


class _Terms:
    """What a contract says, with all that it imports."""

    def __init__(self) -> None:
        self.assumptions: list[_Term] = []
        self.guarantees: list[_Term] = []
        self.modes: list[_Term] = []
        self._importing: list[str] = []

    def add_contract(self, frame: Frame, contract: tree.Contract) -> None:
        frame = frame._replace(scope=Scope(frame.scope))
        declarations.bind_constants(frame, contract.constants)
        ghosts = [declarations.declare(frame, ghost, Role.GHOST) for ghost in contract.ghosts]
        for mode in contract.modes:
            active = frame.declare(f"::{mode.name.text}", BOOL, Role.GHOST, mode.name.span)
            frame.scope.modes[mode.name.text,] = active
        for each in contract.constants:
            frame.scope.look_up(each.name)
        nodes.each_statement(frame, contract.imports, self._add_import)
        nodes.each_statement(frame, contract.definitions, nodes.lower_definition)
        nodes.each_statement(frame, contract.clauses, self._add_clause)
        nodes.each_statement(frame, contract.modes, self._add_mode)
        for ghost, value in zip(contract.ghosts, ghosts, strict=True):
            frame.claim_range(ghost.name.text, value, ghost.name.span)

    def add_range(self, frame: Frame, name: tree.Name, value: Typed, assumed: bool) -> None:
        if within := frame.within_type(value, subranges_only=True):
            term = _Term(f"{name.text} is in range", within, PropertyKind.RANGE, name.span)
            (self.assumptions if assumed else self.guarantees).append(term)

    def _add_clause(self, frame: Frame, clause: tree.Clause) -> None:
        if clause.keyword == "assume":
            self.assumptions.append(_term(frame, clause, PropertyKind.ASSUMPTION))
        else:
            self.guarantees.append(_term(frame, clause, PropertyKind.GUARANTEE))

    def _add_mode(self, frame: Frame, mode: tree.Mode) -> None:
        (active,) = frame.scope.modes[mode.name.text,].exprs
        requires = [_term(frame, clause, PropertyKind.MODE).condition for clause in mode.requires]
        frame.define(active, frame.op(Op.AND, *requires))
        reachable = f"reachable mode {mode.name.text}"
        self.modes.append(_Term(reachable, active, PropertyKind.REACHABLE, mode.name.span))
        for clause in mode.ensures:
            name, condition, kind, span = _term(frame, clause, PropertyKind.MODE)
            name = clause.label or f"mode {mode.name.text}: {name}"
            self.guarantees.append(_Term(name, frame.op(Op.IMPLIES, active, condition), kind, span))

    def _add_import(self, frame: Frame, imported: tree.Import) -> None:
        name, span = imported.contract
        contracts = frame.builder.catalogue.contracts
        if name not in contracts:
            raise InputError.at(
                span, f"there is no contract '{name}'{did_you_mean(name, contracts)}"
            )
        if name in self._importing:
            raise InputError.at(span, f"the contract '{name}' imports itself")
        frame.builder.spend(span, 10)
        node = contracts[name]
        assert node.contract
        inner = frame._replace(
            scope=Scope(declarations.outermost(frame)), prefix=f"{frame.prefix}{name}."
        )
        inner.scope.modes = {}
        for declared, parts, verb in (
            (node.inputs, imported.args, "takes"),
            (node.outputs, imported.results, "returns"),
        ):
            given = nodes.lower_arguments(frame, parts)
            require_count(declared, len(given), imported.span, f"'{name}' {verb}")
            values = nodes.bind_parameters(inner, node, declared, given)
            for each, value in zip(declared, values, strict=True):
                value = inner.scope.bindings[each.name.text] = compounds.shared(inner, value)
                self.add_range(inner, each.name, value, assumed=verb == "takes")
        self._importing.append(name)
        try:
            self.add_contract(inner, node.contract)
        finally:
            self._importing.pop()
        frame.scope.modes.update({(name, *path): mode for path, mode in inner.scope.modes.items()})


def _term(frame: Frame, clause: tree.Clause, kind: PropertyKind) -> _Term:
    condition = expressions.lower_condition(
        frame, clause.condition, f"what follows '{clause.keyword}'"
    )
    name = clause.label or f"{clause.keyword} {declarations.excerpt(clause.condition.span)}"
    return _Term(name, frame._replace(statement=clause.span).named(condition), kind, clause.span)


def lower_contract(
    frame: Frame, node: tree.Node, inputs: list[Typed], outputs: list[Typed]
) -> None:
    is_main = frame.instance == 0
    terms = _Terms()
    if node.contract:
        frame.scope.modes = {}
        terms.add_contract(frame, node.contract)
        _check_assumptions(frame, terms.assumptions, inputs, outputs)
    if not is_main:
        call = frame.builder.instances[frame.instance].span
        for each, value in zip(node.inputs, inputs, strict=True):
            terms.add_range(frame, each.name._replace(span=call), value, assumed=True)
    for name, condition, kind, span in terms.assumptions:
        if is_main:
            frame._replace(statement=span).constrain(condition, ConstraintKind.ASSUMPTION)
        else:
            frame._replace(statement=span).claim(name, condition, kind)
    premise = TRUE if is_main else _assumptions_hold(frame, node, terms)
    for name, condition, kind, span in terms.guarantees:
        here = frame._replace(statement=span)
        if node.body:
            here.claim(name, here.op(Op.IMPLIES, premise, condition), kind)
        else:
            here.constrain(here.op(Op.IMPLIES, premise, condition), ConstraintKind.GUARANTEE)
    if is_main and node.contract and terms.modes:
        _claim_modes(frame._replace(statement=node.contract.span), terms.modes)


def _claim_modes(frame: Frame, modes: list[_Term]) -> None:
    """The modes cover every step, and none of them is dead."""
    some_mode = frame.op(Op.OR, *(mode.condition for mode in modes))
    frame.claim("some mode is active", some_mode, PropertyKind.EXHAUSTIVE)
    for name, condition, kind, span in modes:
        frame._replace(statement=span).claim(name, condition, kind)


def _assumptions_hold(frame: Frame, node: tree.Node, terms: _Terms) -> Expr:
    """A node owes its guarantees only while its assumptions have held at every step."""
    if not terms.assumptions or not terms.guarantees:
        return TRUE
    now = frame.named(frame.op(Op.AND, *(term.condition for term in terms.assumptions)))
    if node.kind == "function":
        return now
    ever_broken = frame.ever_before(frame.op(Op.NOT, now))
    return frame.named(frame.op(Op.AND, now, frame.op(Op.NOT, ever_broken)))


def _check_assumptions(
    frame: Frame, assumptions: list[_Term], inputs: list[Typed], outputs: list[Typed]
) -> None:
    given = {expr for value in inputs for expr in value.exprs}
    results = {expr for value in outputs for expr in value.exprs}
    for term in assumptions:
        if frame.builder.sources([term.condition], given) & results:
            message = "an assumption cannot read an output of the same step; put 'pre' before it"
            frame.builder.report(InputError.at(term.span, message))
