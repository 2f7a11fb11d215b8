"""Asks an observer about many states at once, remembering its answers in arrays."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from engines.csp.checking.compiled.arrays import Flags, Growing, Integers, spread
from engines.csp.checking.compiled.numbering import Numbering
from engines.csp.checking.compiled.successors import Transitions
from engines.csp.checking.observers import Demand, Observer
from engines.csp.checking.system import TAU, TICK

_LABEL_BITS = 32
_MOST_CELLS = 2**22


class BatchObserver:
    def __init__(self, observer: Observer, poll: Callable[[], None]) -> None:
        self._observer, self._poll = observer, poll
        self._questions, self._answers = Numbering(1, poll), Growing()
        self.node_count = observer.start + 1
        # Each node has a range of acceptances, and each acceptance a range of labels.
        self._node_bounds, self._acceptance_bounds, self._labels = Growing(), Growing(), Growing()
        self._node_bounds.extend([0])
        self._acceptance_bounds.extend([0])
        self._label_limit = TICK + 1
        self._longest_demand = 1

    def after(self, nodes: Integers, labels: Integers) -> Integers:
        """The observer's `after`; an internal move stays at its node."""
        visible = (labels != TAU).nonzero()[0]
        keys = nodes.take(visible) << _LABEL_BITS | labels.take(visible)
        numbers, new = self._questions.number([keys])
        answers = []
        for key in keys.take(new).tolist():
            self._poll()
            answers.append(self._observer.after(*divmod(key, 1 << _LABEL_BITS)))
        self._answers.extend(answers)
        self.node_count = max(self.node_count, max(answers, default=0) + 1)
        following = nodes.copy()
        following[visible] = self._answers.values.take(numbers)
        return following

    def discontent(self, nodes: Integers, moves: Transitions) -> Integers:
        """The positions of the states for which the observer's `is_content` is false."""
        demand = self._observer.demand
        if demand is Demand.NOTHING:
            return nodes[:0]
        if demand is Demand.SOME_MOVE:
            return (~_marked(moves.sources, len(nodes))).nonzero()[0]
        unstable = _marked(moves.sources[moves.labels == TAU], len(nodes))
        terminating = _marked(moves.sources[moves.labels == TICK], len(nodes))
        if demand is Demand.NO_AMBIGUITY:
            pairs = np.sort(moves.sources << _LABEL_BITS | moves.labels)
            repeating = _marked(pairs[1:][pairs[1:] == pairs[:-1]] >> _LABEL_BITS, len(nodes))
            choosing = np.bincount(moves.sources, minlength=len(nodes)) > 1
            return (unstable | repeating | (terminating & choosing)).nonzero()[0]
        stable = (terminating | ~unstable).nonzero()[0]
        offered = ((moves.labels == TICK) | ~(unstable | terminating)[moves.sources]).nonzero()[0]
        rows = stable.searchsorted(moves.sources.take(offered))
        return stable[~self._accepting(nodes.take(stable), rows, moves.labels.take(offered))]

    def _accepting(self, nodes: Integers, rows: Integers, labels: Integers) -> Flags:
        """Whether each state offers a whole acceptance. State `rows[i]` offers `labels[i]`."""
        self._learn_acceptances(int(nodes.max(initial=-1)))
        accepting = np.zeros(len(nodes), bool)
        step = max(1, _MOST_CELLS // max(self._label_limit, 8 * self._longest_demand))
        for start in range(0, len(nodes), step):
            self._poll()
            some = nodes[start : start + step]
            offers = np.zeros((len(some), self._label_limit), bool)
            within = (rows >= start) & (rows < start + step) & (labels < self._label_limit)
            offers[rows[within] - start, labels[within]] = True
            states, acceptances = _members(self._node_bounds.values, some)
            owners, entries = _members(self._acceptance_bounds.values, acceptances)
            lacking = ~offers[states.take(owners), self._labels.values.take(entries)]
            accepting[start + states[~_marked(owners[lacking], len(states))]] = True
        return accepting

    def _learn_acceptances(self, last_node: int) -> None:
        node_bounds, acceptance_bounds = [], []
        labels: list[int] = []
        for node in range(len(self._node_bounds) - 1, last_node + 1):
            self._poll()
            before = len(labels)
            for acceptance in self._observer.acceptances(node):
                labels.extend(acceptance)
                acceptance_bounds.append(len(self._labels) + len(labels))
            node_bounds.append(len(self._acceptance_bounds) - 1 + len(acceptance_bounds))
            self._longest_demand = max(self._longest_demand, len(labels) - before)
        self._node_bounds.extend(node_bounds)
        self._acceptance_bounds.extend(acceptance_bounds)
        self._labels.extend(labels)
        self._label_limit = max(self._label_limit, max(labels, default=0) + 1)


def _members(bounds: Integers, ranges: Integers) -> tuple[Integers, Integers]:
    starts = bounds.take(ranges)
    return spread(starts, bounds.take(ranges + 1) - starts)


def _marked(positions: Integers, size: int) -> Flags:
    flags = np.zeros(size, bool)
    flags[positions] = True
    return flags
