"""A specification as an observer, normalised only as far as the search asks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby

from engines.csp.checking.cycles import diverging
from engines.csp.checking.hastening import Hastener
from engines.csp.checking.observers import FINISHED, FORBIDDEN, Demand, Observer, acceptance_of
from engines.csp.checking.searching import Meter
from engines.csp.checking.system import TAU, TICK, State, System


class NormalForm(Observer):
    """A node is the set of states that the specification may be in after a trace.

    Where divergence counts, a node that can diverge allows anything.
    """

    follows_trace = True

    def __init__(
        self,
        system: System,
        start: State,
        demand: Demand,
        forbids_divergence: bool,
        meter: Meter,
    ) -> None:
        super().__init__(demand, forbids_divergence)
        self._system, self._meter = system, meter
        self._hastened = Hastener(system).hastened
        self._members: list[tuple[State, ...]] = []
        self._nodes: dict[frozenset[State], int] = {}
        self._after: dict[tuple[int, int], int] = {}
        self._acceptances: dict[int, Sequence[frozenset[int]]] = {}
        self._tables: dict[State, dict[int, list[State]]] = {}
        self._unlisted: set[State] = set()
        self.start = self._node_of([start])

    def after(self, node: int, label: int) -> int:
        following = self._after.get((node, label))
        if following is None:
            targets = [to for state in self._members[node] for to in self._targets(state, label)]
            if targets:
                following = FINISHED if label == TICK else self._node_of(targets)
            else:
                following = FORBIDDEN
            self._after[node, label] = following
        return following

    def acceptances(self, node: int) -> Sequence[frozenset[int]]:
        if node not in self._acceptances:
            self._acceptances[node] = self._least_acceptances(self._members[node])
        return self._acceptances[node]

    def initials(self, node: int) -> frozenset[int]:
        return frozenset().union(*map(self._labels, self._members[node])) - {TAU}

    def _least_acceptances(self, members: Sequence[State]) -> Sequence[frozenset[int]]:
        # CHAOS may stop, so its events need not be listed.
        if any(not self._tables[state] and state not in self._unlisted for state in members):
            return (frozenset(),)
        found = dict.fromkeys([acceptance_of(self._labels(state)) for state in members])
        least: list[frozenset[int]] = []
        stable = sorted([offer for offer in found if offer is not None], key=len)
        for _, same_size in groupby(stable, len):
            smaller = tuple(least)
            for acceptance in same_size:
                self._meter.poll()
                if not any(map(acceptance.issuperset, smaller)):
                    least.append(acceptance)
        return least

    def _labels(self, state: State) -> Iterable[int]:
        if state in self._unlisted:
            return [label for label, _ in self._system.moves(state)]
        return self._tables[state]

    def _targets(self, state: State, label: int) -> Sequence[State]:
        table = self._tables.get(state)
        if table is None:
            self._meter.count_observer_state()
            table = self._tables[state] = {}
            moves = self._system.fixed_moves(state)
            if moves is None:
                self._unlisted.add(state)
            for own_label, target in moves or ():
                table.setdefault(own_label, []).append(target)
        if label not in table and state in self._unlisted:
            table[label] = [target for _, target in self._system.moves_with(state, label)]
        return table.get(label, ())

    def _node_of(self, seeds: Sequence[State]) -> int:
        key = frozenset(seeds)
        if key not in self._nodes:
            self._nodes[key] = self._closed(list(dict.fromkeys(map(self._hastened, seeds))))
        return self._nodes[key]

    def _closed(self, members: list[State]) -> int:
        """The node of these states and of all that they reach by internal moves."""
        numbers = {state: number for number, state in enumerate(members)}
        silent: dict[int, list[int]] = {}
        next_loop_check = 64
        for number, state in enumerate(members):
            self._meter.poll()
            for target in map(self._hastened, self._targets(state, TAU)):
                if target not in numbers:
                    numbers[target] = len(members)
                    members.append(target)
                silent.setdefault(number, []).append(numbers[target])
            if number == next_loop_check or number == len(members) - 1:
                next_loop_check *= 2
                if silent and self._diverges(silent):
                    return FINISHED
        node = self._nodes.setdefault(frozenset(members), len(self._members))
        if node == len(self._members):
            self._members.append(tuple(members))
        return node

    def _diverges(self, silent: dict[int, list[int]]) -> bool:
        return self.forbids_divergence and bool(diverging(silent, self._meter.poll))


class Determinised(NormalForm):
    """The deterministic process with the same traces: it never refuses what it might do."""

    def acceptances(self, node: int) -> Sequence[frozenset[int]]:
        return (self.initials(node),)

    def _diverges(self, silent: dict[int, list[int]]) -> bool:
        return False
