"""Asks an observer about many states at once, remembering its answers in arrays."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from engines.csp.checking.compiled.arrays import Flags, Growing, Index, Integers, spread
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
        self._acceptances = _Acceptances(observer, poll)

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
        self._acceptances.learn(int(nodes.max(initial=0)))
        limit = self._acceptances.label_limit
        wanted = (labels < limit).nonzero()[0]
        # TAU stands for the empty set, which every state offers.
        rows = np.concatenate([rows.take(wanted), np.arange(len(nodes))])
        labels = np.concatenate([labels.take(wanted), np.full(len(nodes), TAU)])
        accepting = np.zeros(len(nodes), bool)
        step = max(1, _MOST_CELLS // limit)
        for start in range(0, len(nodes), step):
            self._poll()
            some = ((rows >= start) & (rows < start + step)).nonzero()[0]
            met = self._acceptances.met(
                nodes[start : start + step], rows.take(some) - start, labels.take(some)
            )
            accepting[start + met] = True
        return accepting


class _Acceptances:
    """Those of the nodes so far, found by their node and their least label."""

    def __init__(self, observer: Observer, poll: Callable[[], None]) -> None:
        self._observer, self._poll = observer, poll
        self.label_limit = TICK + 1
        self._node_count = 0
        self._nodes, self._starts, self._sizes, self._labels = (Growing() for _ in range(4))

    def learn(self, last_node: int) -> None:
        if last_node < self._node_count:
            return
        nodes, acceptances = [], []
        for node in range(self._node_count, last_node + 1):
            self._poll()
            own = sorted(sorted(least) or [TAU] for least in self._observer.acceptances(node))
            nodes += [node] * len(own)
            acceptances += own
        self._node_count = last_node + 1
        sizes = np.array([len(acceptance) for acceptance in acceptances], np.int64)
        self._nodes.extend(nodes)
        self._starts.extend(len(self._labels) + sizes.cumsum() - sizes)
        self._sizes.extend(sizes)
        self._labels.extend([label for acceptance in acceptances for label in acceptance])
        self.label_limit = int(self._labels.values.max(initial=TICK)) + 1
        keys = self._nodes.values * self.label_limit + self._labels.values.take(self._starts.values)
        self._by_least_label = Index(keys, self._node_count * self.label_limit)

    def met(self, nodes: Integers, rows: Integers, labels: Integers) -> Integers:
        """The rows that offer all the labels of some acceptance of their node."""
        offers = np.zeros((len(nodes), self.label_limit), bool)
        offers[rows, labels] = True
        positions, found = self._by_least_label.find(nodes.take(rows) * self.label_limit + labels)
        hopeful = rows.take(positions)
        owners, entries = spread(self._starts.values.take(found), self._sizes.values.take(found))
        lacking = ~offers[hopeful.take(owners), self._labels.values.take(entries)]
        return hopeful[~_marked(owners[lacking], len(hopeful))]


def _marked(positions: Integers, size: int) -> Flags:
    flags = np.zeros(size, bool)
    flags[positions] = True
    return flags
