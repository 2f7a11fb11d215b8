"""A compiled model with its rules and its solver: states, and the steps between them."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from copy import copy
from fractions import Fraction

from engines.core import Budget
from engines.interactions.data.effects import picker
from engines.interactions.data.solving import Solver, connected, propagate, unknowns_in
from engines.interactions.data.store import CONDITIONS_SLOT, UNKNOWNS_SLOT, Store
from engines.interactions.data.symbolic import substitute
from engines.interactions.semantics.rules import Probe, Rules, State
from engines.interactions.syntax.tree import Fragment, Model, Operator, nodes_of
from engines.interactions.terms.compiling import Compiled
from engines.interactions.terms.nodes import Term
from engines.interactions.terms.rewriting import Eraser, held_values, with_values
from engines.interactions.traces.events import Event

_Picker = Callable[[Store], Store]


class Machine:
    def __init__(self, model: Model, budget: Budget, fast: bool = True) -> None:
        self.model = model
        self.fast = fast
        self.compiled = Compiled(model, counted=fast)
        self.alphabet = self.compiled.alphabet
        self.rules = Rules(self.alphabet, budget, fast, counts_loops=False)
        self.solver = Solver(budget)
        self.eraser = Eraser(self.alphabet)
        self.start: State = self.compiled.term, self.compiled.store
        nodes = nodes_of(model.interaction)
        self.operators = {node.operator for node in nodes if isinstance(node, Fragment)}
        leaves = self.compiled.leaves
        self.has_data = any(leaf.effect for leaf in leaves)
        self.has_sync = Operator.SYNC in self.operators
        self.joint_labels = {leaf.label for leaf in leaves if leaf.label.bit_count() > 1}
        self._pickers: dict[int, dict[tuple[int, ...], _Picker]] = {}
        self._labels: dict[int, tuple[int, int, tuple[tuple[tuple[int, ...], _Picker], ...]]] = {}
        for leaf in leaves:
            for pattern in leaf.effect.patterns if leaf.effect else ():
                pickers = self._pickers.setdefault(leaf.label, {})
                pickers[pattern.positions] = picker(pattern.positions)

    @property
    def budget(self) -> Budget:
        return self.rules.budget

    @budget.setter
    def budget(self, budget: Budget) -> None:
        self.rules.budget = self.solver.budget = budget
        self.rules.steps_left = math.inf

    @property
    def is_tangled(self) -> bool:
        """sync can fuse synchronous messages into steps that no single arrow shows."""
        return self.has_sync and bool(self.joint_labels)

    def counting_loops(self) -> Machine:
        """A machine for the same states, whose stores count the iterations begun."""
        twin = copy(self)
        twin.rules = Rules(self.alphabet, self.budget, self.fast, counts_loops=True)
        twin.rules.steps_left = self.rules.steps_left
        return twin

    def probe(self, label: int, arguments: Store = (), delay: Fraction | None = None) -> Probe:
        known = self._labels.get(label)
        if known is None:
            pickers = tuple(self._pickers.get(label, {}).items())
            known = self._labels[label] = self.alphabet.lifelines_of(label), label & -label, pickers
        keys: list[Hashable] = []
        for positions, pick in known[2]:
            keys.append((label, positions, pick(arguments)))
        keys.append(known[1])
        return Probe(label, known[0], arguments, delay, keys)

    def probe_for(self, event: Event) -> Probe:
        return self.probe(self.alphabet.label(event.actions), event.arguments, event.delay)

    def unobserved(self, label: int, arguments: Store | None = None) -> Probe:
        """Those of the arguments that are None may have any value."""
        keys = None if label in self._pickers else [label & -label]
        return Probe(label, self.alphabet.lifelines_of(label), arguments, keys=keys)

    def successors(self, term: Term, store: Store, probe: Probe) -> list[State]:
        states = self.rules.step(term, probe, store)
        for _, after in states:
            if after[UNKNOWNS_SLOT]:
                return [found for state in states if (found := self._settled(state, store))]
        return states

    def unobserved_steps(self, term: Term, store: Store) -> list[tuple[int, State]]:
        return [
            (label, state)
            for label in sorted(self.rules.first_labels(term))
            for state in self.successors(term, store, self.unobserved(label))
        ]

    def _settled(self, state: State, before: Store) -> State | None:
        """Solve what the step's conditions fix, check the rest, and forget dead unknowns."""
        term, store = state
        if store[: UNKNOWNS_SLOT + 1] == before[: UNKNOWNS_SLOT + 1]:
            return state
        propagated = propagate(store[CONDITIONS_SLOT])
        if propagated is None:
            return None
        solved, conditions = propagated
        new = conditions - before[CONDITIONS_SLOT]
        if new and not self.solver.satisfiable(connected(conditions, unknowns_in(new))):
            return None
        if solved:

            def known(values: Store) -> Store:
                return tuple(substitute(value, solved) for value in values)

            try:
                term, store = with_values(term, known), known(store)
            except ZeroDivisionError:
                return None
        live = unknowns_in(store).union(*map(unknowns_in, held_values(term)))
        conditions = connected(conditions, live)
        count = max(live | unknowns_in(conditions), default=-1) + 1
        return term, (conditions, count, *store[UNKNOWNS_SLOT + 1 :])
