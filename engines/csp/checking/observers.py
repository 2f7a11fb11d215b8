"""Observers say what a process may do after each trace. Every check is a search with one.

An observer is a deterministic automaton over visible events, whose nodes are numbered from 0
as they are first needed.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from enum import Enum

from engines.csp.checking.searching import Meter
from engines.csp.checking.system import TAU, TICK, Move, State, System

FORBIDDEN = -1
FINISHED = -2  # Whatever follows is allowed, so the search need not go there.

_LONGEST_DIVE = 1000


class Demand(Enum):
    """What an observer asks of the moves of each state."""

    NOTHING = "nothing"
    SOME_MOVE = "some move"
    AN_ACCEPTANCE = "all the events of one of the node's acceptances, if the state is stable"
    NO_AMBIGUITY = "only moves that the environment chooses between"


class Observer:
    """This one allows every trace; those that follow the trace override `after`."""

    follows_trace = False

    def __init__(self, demand: Demand, forbids_divergence: bool) -> None:
        self.demand = demand
        self.forbids_divergence = forbids_divergence
        self.start = 0

    def after(self, node: int, label: int) -> int:
        """The next node, FORBIDDEN or FINISHED."""
        return FINISHED if label == TICK else node

    def acceptances(self, node: int) -> Sequence[frozenset[int]]:
        """The least sets of events that a stable state may offer."""
        return (frozenset(),)

    def moves_to_judge(self, system: System, state: State, node: int) -> list[Move]:
        """The moves that matter at this node."""
        return system.moves(state)

    def is_content(self, node: int, moves: Sequence[Move]) -> bool:
        """Whether a state with these moves meets the demand."""
        if self.demand is Demand.NOTHING or self.demand is Demand.SOME_MOVE:
            return bool(moves) or self.demand is Demand.NOTHING
        offered = acceptance_of([label for label, _ in moves])
        if self.demand is Demand.NO_AMBIGUITY:
            return offered is not None and len(offered) == len(moves)
        return offered is None or any(least <= offered for least in self.acceptances(node))


def acceptance_of(initials: Iterable[int]) -> frozenset[int] | None:
    """The events that a state cannot refuse, or None if it is not stable.

    The environment cannot hold back termination, so a state that can terminate may refuse
    everything else.
    """
    labels = frozenset(initials)
    if TICK in labels:
        return frozenset([TICK])
    return None if TAU in labels else labels


class AlongTrace(Observer):
    """Follows one trace; its nodes are positions in it, and `at_end` comes after the last."""

    follows_trace = True

    def __init__(
        self,
        trace: Sequence[int],
        at_end: int,
        demand: Demand = Demand.NOTHING,
        forbids_divergence: bool = False,
    ) -> None:
        super().__init__(demand, forbids_divergence)
        self._trace, self._at_end = trace, at_end
        self.furthest = 0

    def after(self, node: int, label: int) -> int:
        if label != self._trace[node]:
            return FINISHED
        self.furthest = max(self.furthest, node + 1)
        return node + 1 if node + 1 < len(self._trace) else self._at_end

    def acceptances(self, node: int) -> Sequence[frozenset[int]]:
        return (frozenset([self._trace[node]]),)

    def moves_to_judge(self, system: System, state: State, node: int) -> list[Move]:
        return system.moves_with(state, TAU, TICK, self._trace[node])


class NoStableState(Exception):
    """A trace leads to a state that can only diverge."""


class Representatives(Observer):
    """Stands for a process by one of its stable states after each trace.

    The process is deterministic just if all its other states agree with that one, which is
    cheaper to find out than normalising it. Raises NoStableState.
    """

    follows_trace = True

    def __init__(
        self, system: System, start: State, forbids_divergence: bool, meter: Meter
    ) -> None:
        super().__init__(Demand.AN_ACCEPTANCE, forbids_divergence)
        self._system, self._meter = system, meter
        self._nodes: dict[State, int] = {}
        self._moves: list[dict[int, State]] = []
        self.start = self._settle(start)

    def after(self, node: int, label: int) -> int:
        if label not in self._moves[node]:
            return FORBIDDEN
        return FINISHED if label == TICK else self._settle(self._moves[node][label])

    def acceptances(self, node: int) -> Sequence[frozenset[int]]:
        return (frozenset(self._moves[node]),)

    def _settle(self, start: State) -> int:
        """Depth first finds a stable state soonest; breadth first is sure to find one."""
        seen, pending = {start}, deque([start])
        while pending:
            state = pending.pop() if len(seen) < _LONGEST_DIVE else pending.popleft()
            if state not in self._nodes:
                self._meter.count_observer_state()
                moves = self._system.moves(state)
                offered = acceptance_of([label for label, _ in moves])
                if offered is None:
                    fresh = [end for label, end in moves if label == TAU and end not in seen]
                    seen.update(fresh)
                    pending.extend(fresh)
                    continue
                self._nodes[state] = len(self._moves)
                self._moves.append({label: end for label, end in moves if label in offered})
            self._nodes[start] = self._nodes[state]
            return self._nodes[state]
        raise NoStableState
