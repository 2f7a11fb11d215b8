"""Breadth-first search of a network beside an observer, a level at a time."""

from __future__ import annotations

import numpy as np

from engines.core import InputError
from engines.csp.checking.compiled.arrays import Growing, Integers
from engines.csp.checking.compiled.layout import Layout
from engines.csp.checking.compiled.loops import SilentMoves
from engines.csp.checking.compiled.numbering import Keys, Numbering
from engines.csp.checking.compiled.observing import BatchObserver
from engines.csp.checking.compiled.opening import network_of
from engines.csp.checking.compiled.successors import Successors, Transitions
from engines.csp.checking.observers import FORBIDDEN, Observer
from engines.csp.checking.results import Flaw
from engines.csp.checking.searching import Meter, Violation
from engines.csp.checking.system import TAU, TICK, Move, NotCompilable, State, System

# A batch yields about so many words, which stay in the processor's cache.
_BATCH_WORDS = 2**17
_LEAST_BATCH = 32
# Tabulating a move or a rule costs about as much as a plain transition. Once the tables have
# cost this much more than the plain search would have, that one takes over.
_EFFORT_ALLOWANCE = 200_000
# When many levels have fewer states than this on average, the plain search is faster.
_NARROW_LEVEL = 4
_LEVEL_ALLOWANCE = 1000
_NODE = -1  # The observer's node is the last field of a packed state.


class FrontierSearch:
    """States are numbered as they are found, so a level is a range of numbers.

    Before a level is expanded, each component has the moves of its states in that level.
    """

    def __init__(self, system: System, start: State, observer: Observer, meter: Meter) -> None:
        self._observer, self._meter = observer, meter
        poll = meter.poll
        self._network = network_of(system, start, poll)
        self._successors = Successors(self._network, poll)
        self._watcher = BatchObserver(observer, poll)
        self._silent = SilentMoves(poll)
        self._layout = Layout(self._sizes())
        self._states = Numbering(self._layout.width, poll)
        first = [np.zeros(1, np.int64) for _ in range(self._layout.width)]
        self._layout.flip(first, _NODE, np.array([observer.start], np.int64))
        self._states.number(first)
        self._parents, self._labels = Growing(np.int32), Growing(np.int32)
        self._parents.extend([0])
        self._labels.extend([TAU])
        self._expanded = self._transitions = self._effort = 0

    def run(self) -> Violation | None:
        """Raises NotCompilable."""
        next_loop_check, levels = 1, 0
        while self._expanded < len(self._states):
            levels += 1
            if levels > _LEVEL_ALLOWANCE + self._expanded // _NARROW_LEVEL:
                raise NotCompilable
            level_end = len(self._states)
            if violation := self._grow_components(self._states.between(self._expanded, level_end)):
                return violation
            while self._expanded < level_end:
                if violation := self._expand(min(level_end, self._expanded + self._batch_size())):
                    return violation
                self._meter.record(len(self._states), self._transitions)
            if self._expanded >= next_loop_check or self._expanded == len(self._states):
                next_loop_check = 2 * self._expanded
                if violation := self._divergence():
                    return violation
        return None

    def _batch_size(self) -> int:
        branching = 1 + self._transitions // max(1, self._expanded)
        return max(_LEAST_BATCH, _BATCH_WORDS // (branching * self._layout.width))

    def _sizes(self) -> list[int]:
        return [*(len(part.states) for part in self._network.components), self._watcher.node_count]

    def _grow_components(self, level: Keys) -> Violation | None:
        grown = False
        for position, component in enumerate(self._network.components):
            if component.is_complete:
                continue
            reached = self._layout.read(level, position)
            for number in component.missing(reached):
                self._meter.poll()
                try:
                    self._spend(component.expand(number))
                except InputError as problem:
                    culprit = self._expanded + int((reached == number).argmax())
                    return self._violation(Flaw.ERROR, culprit, [])._replace(problem=problem)
                grown = True
        if grown:
            self._spend(self._successors.update())
            self._widen()
        return None

    def _spend(self, effort: int) -> None:
        self._effort += effort
        if self._effort > _EFFORT_ALLOWANCE + self._transitions:
            raise NotCompilable

    def _widen(self) -> None:
        """Pack all states anew if a field has outgrown its bits."""
        if not self._layout.holds(self._sizes()):
            old, new = self._layout, Layout(self._sizes())
            self._states = self._states.converted(new.width, lambda keys: new.repack(keys, old))
            self._layout = new

    def _expand(self, end: int) -> Violation | None:
        first, layout = self._expanded, self._layout
        batch = self._states.between(first, end)
        nodes = layout.read(batch, _NODE)
        all_moves = moves = self._successors.of(batch, layout)
        self._expanded = end
        self._transitions += len(moves.sources)
        if self._observer.follows_trace:
            before = nodes.take(moves.sources)
            after = self._watcher.after(before, moves.labels)
            if (after == FORBIDDEN).any():
                return self._forbidden(first, moves.only((after == FORBIDDEN).nonzero()[0][:1]))
            moves = self._with_nodes(moves, before, after)
        elif (moves.labels == TICK).any():
            moves = moves.only((moves.labels != TICK).nonzero()[0])
        if len(discontent := self._watcher.discontent(nodes, all_moves)):
            return self._violation(Flaw.REFUSAL, first + int(discontent[0]), [])
        self._store(first, end, moves)
        return None

    def _with_nodes(self, moves: Transitions, before: Integers, after: Integers) -> Transitions:
        """The moves that the observer still cares about, with its new nodes in their targets."""
        if (after < 0).any():
            kept = (after >= 0).nonzero()[0]
            moves, before, after = moves.only(kept), before.take(kept), after.take(kept)
        old = self._layout
        self._widen()
        if self._layout is not old:
            moves = moves._replace(targets=self._layout.repack(moves.targets, old))
        self._layout.flip(moves.targets, _NODE, before ^ after)
        return moves

    def _store(self, first: int, end: int, moves: Transitions) -> None:
        numbers, new = self._states.number(moves.targets)
        self._parents.extend(first + moves.sources.take(new))
        self._labels.extend(moves.labels.take(new))
        if self._observer.forbids_divergence:
            silent = (moves.labels == TAU).nonzero()[0]
            self._silent.add(end - first, moves.sources.take(silent), numbers.take(silent))

    def _forbidden(self, first: int, move: Transitions) -> Violation:
        last = (int(move.labels[0]), self._decode(move.targets))
        return self._violation(Flaw.TRACE, first + int(move.sources[0]), [last])

    def _divergence(self) -> Violation | None:
        if not (loop := self._silent.loop(len(self._states))):
            return None
        first, walk, length = loop
        rest = [(TAU, self._decode(self._packed(number))) for number in walk]
        return self._violation(Flaw.DIVERGENCE, first, rest)._replace(loop_length=length)

    def _violation(self, kind: Flaw, number: int, rest: list[Move]) -> Violation:
        self._meter.states, self._meter.transitions = len(self._states), self._transitions
        node = int(self._layout.read(self._packed(number), _NODE)[0])
        path = []
        while number:
            path.append((int(self._labels.values[number]), self._decode(self._packed(number))))
            number = int(self._parents.values[number])
        return Violation(kind, path[::-1] + rest, node)

    def _packed(self, number: int) -> Keys:
        return self._states.between(number, number + 1)

    def _decode(self, packed: Keys) -> State:
        return self._network.state_of([int(field[0]) for field in self._layout.unpack(packed)])
