"""A component's transition table, which holds only the states that the search has reached."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from engines.csp.checking.compiled.arrays import Growing, Index, Integers
from engines.csp.checking.system import Move, State


class Component:
    """Its states are numbered from 0, the start. `version` changes whenever it grows."""

    def __init__(self, start: State, moves: Callable[[State], Sequence[Move]]) -> None:
        self.states = [start]
        self.alphabet: dict[int, None] = {}
        self.version = 0
        self.sources, self.targets, self._labels = Growing(), Growing(), Growing()
        self._moves = moves
        self._numbers = {start: 0}
        self._unexpanded = {0}
        self._by_label: tuple[Integers, Integers] | None = None

    @property
    def is_complete(self) -> bool:
        return not self._unexpanded

    def missing(self, reached: Integers) -> list[int]:
        """Those of the reached states whose moves are not in the table yet."""
        present = map(int, np.bincount(reached).nonzero()[0])
        return [number for number in present if number in self._unexpanded]

    def expand(self, number: int) -> int:
        """Add a state's moves, and say how many they are."""
        moves = self._moves(self.states[number])
        self.add_moves(number, moves)
        self._unexpanded.remove(number)
        return len(moves)

    def add_moves(self, number: int, moves: Sequence[Move]) -> None:
        for label, target in moves:
            self.alphabet[label] = None
            if target not in self._numbers:
                self._numbers[target] = len(self.states)
                self._unexpanded.add(len(self.states))
                self.states.append(target)
        self.sources.extend([number] * len(moves))
        self._labels.extend([label for label, _ in moves])
        self.targets.extend([self._numbers[target] for _, target in moves])
        self.version += 1
        self._by_label = None

    def labelled(self, labels: Integers) -> tuple[Integers, Integers]:
        """Each transition with one of these labels, after the position of its label."""
        if self._by_label is None:
            order = np.argsort(self._labels.values, kind="stable")
            self._by_label = order, self._labels.values.take(order)
        order, sorted_labels = self._by_label
        positions, entries = Index(sorted_labels).find(labels)
        return positions, order.take(entries)
