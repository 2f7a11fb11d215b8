"""Applies a network's rules to many packed states at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engines.csp.checking.compiled.arrays import Growing, Index, Integers
from engines.csp.checking.compiled.components import Component
from engines.csp.checking.compiled.layout import Layout
from engines.csp.checking.compiled.network import Network
from engines.csp.checking.compiled.numbering import Keys
from engines.csp.checking.system import NotCompilable

_MOST_TEAMS = 20_000


class Transitions(NamedTuple):
    """`sources` are positions in the batch of states."""

    sources: Integers
    labels: Integers
    targets: Keys

    def only(self, positions: Integers) -> Transitions:
        targets = [word.take(positions) for word in self.targets]
        return Transitions(self.sources.take(positions), self.labels.take(positions), targets)


class _Member(NamedTuple):
    """One component's transitions under a team's rules."""

    position: int
    lookup: Index
    rules: Integers
    changes: Integers


class _Team:
    """All the rules in which the same components take part.

    The component with the fewest choices leads: its state gives the rules worth trying, and
    each other member keeps those that it can follow. So the cost does not grow with the
    number of rules.
    """

    def __init__(
        self, positions: Sequence[int], table: Integers, components: Sequence[Component]
    ) -> None:
        """A row of the table has a rule's label, and then each member's own."""
        self._labels = table[:, 0].copy()
        matches = {
            position: components[position].labelled(table[:, column])
            for column, position in enumerate(positions, 1)
        }
        # A label of the network's own only guards the move, and narrows nothing.
        choices = {
            position: (own < 0, len(matches[position][0]) / len(components[position].states))
            for position, own in zip(positions, table[0, 1:], strict=True)
        }
        ranked = sorted(positions, key=choices.__getitem__)
        self._leader, *self._followers = (
            self._member(position, components[position], *matches[position], position == ranked[0])
            for position in ranked
        )

    def _member(
        self, position: int, component: Component, rules: Integers, moves: Integers, leads: bool
    ) -> _Member:
        sources = component.sources.values.take(moves)
        changes = sources ^ component.targets.values.take(moves)
        keys, limit = sources, len(component.states)
        if not leads:
            keys, limit = sources * len(self._labels) + rules, limit * len(self._labels)
        order = np.argsort(keys, kind="stable")
        lookup = Index(keys.take(order), limit)
        return _Member(position, lookup, rules.take(order), changes.take(order))

    def fire(self, states: Keys, fields: Sequence[Integers], layout: Layout) -> Transitions | None:
        sources, entries = self._leader.lookup.find(fields[self._leader.position])
        rules = self._leader.rules.take(entries)
        chosen = [entries]
        for follower in self._followers:
            if not len(sources):
                break
            keys = fields[follower.position].take(sources) * len(self._labels) + rules
            kept, entries = follower.lookup.find(keys)
            sources, rules = sources.take(kept), rules.take(kept)
            chosen = [*(earlier.take(kept) for earlier in chosen), entries]
        if not len(sources):
            return None
        targets = [word.take(sources) for word in states]
        for member, entries in zip([self._leader, *self._followers], chosen, strict=True):
            layout.flip(targets, member.position, member.changes.take(entries))
        return Transitions(sources, self._labels.take(rules), targets)


class Successors:
    """The network's tables. Call `update` after its components have grown."""

    def __init__(self, network: Network, poll: Callable[[], None]) -> None:
        self._network, self._poll = network, poll
        self._rows: dict[tuple[int, ...], Growing] = {}
        self._teams: dict[tuple[int, ...], _Team] = {}
        self._stamps: dict[tuple[int, ...], list[int]] = {}

    def update(self) -> int:
        """Says how many new rules there are."""
        components, count = self._network.components, 0
        for label, rule in self._network.new_rules():
            self._poll()
            positions, own_labels = zip(*sorted(rule), strict=True)
            if positions not in self._rows:
                self._rows[positions] = Growing()
            self._rows[positions].extend([label, *own_labels])
            count += 1
            if len(self._rows) > _MOST_TEAMS:
                raise NotCompilable
        for positions, rows in self._rows.items():
            stamp = [len(rows), *(components[position].version for position in positions)]
            if stamp != self._stamps.get(positions):
                self._poll()
                self._stamps[positions] = stamp
                table = rows.values.reshape(-1, 1 + len(positions))
                self._teams[positions] = _Team(positions, table, components)
        return count

    def of(self, states: Keys, layout: Layout) -> Transitions:
        fields = layout.unpack(states)
        nothing = np.empty(0, np.int64)
        parts = [Transitions(nothing, nothing, [nothing] * layout.width)]
        for team in self._teams.values():
            self._poll()
            if found := team.fire(states, fields, layout):
                parts.append(found)
        return Transitions(
            np.concatenate([part.sources for part in parts]),
            np.concatenate([part.labels for part in parts]),
            [np.concatenate(word) for word in zip(*(part.targets for part in parts), strict=True)],
        )
