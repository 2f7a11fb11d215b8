"""What the plain and the compiled search share: their meter and what they find."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engines.core import Budget, InputError, OutOfBudget, StopReason, counted
from engines.csp.checking.results import Flaw
from engines.csp.checking.system import Move

# A search numbers its states in 32 bits.
MAX_STATES = 1_000_000_000

_REPORT_SECONDS = 0.1


class Violation(NamedTuple):
    """The moves to a flaw. For Flaw.TRACE and Flaw.DIVERGENCE they include it.

    `node` is the observer's node at the flaw.
    """

    kind: Flaw
    path: list[Move]
    node: int
    loop_length: int = 0
    problem: InputError | None = None


@dataclass
class Meter:
    """Counts a search's work, and ends it at a limit.

    `observer_states` are those that the observer has looked at, such as a specification's.
    """

    budget: Budget
    max_states: int = MAX_STATES
    states: int = 0
    transitions: int = 0
    observer_states: int = 0
    compiled: bool = False
    _next_report: float = 0.0

    @property
    def progress(self) -> str:
        states = counted(self.states, "state")
        if self.observer_states <= max(self.states, 1):
            return states
        return f"{states} and {self.observer_states:,} of the specification"

    def poll(self) -> None:
        self.budget.check()
        if self.budget.elapsed >= self._next_report:
            self._next_report = self.budget.elapsed + _REPORT_SECONDS
            self.budget.report(f"Checking: {self.progress}", self.states)

    def record(self, states: int, transitions: int) -> None:
        self.states, self.transitions = states, transitions
        if states > self.max_states:
            raise OutOfBudget(StopReason.SIZE)
        self.poll()

    def count_observer_state(self) -> None:
        self.observer_states += 1
        if self.observer_states > self.max_states:
            raise OutOfBudget(StopReason.SIZE)
        self.poll()


def lasso(start: int, successors: Callable[[int], Sequence[int]]) -> tuple[list[int], int]:
    """Walk until a state comes again. Gives the states after `start`, and the loop's length.

    Every state must have a successor. Low numbers are near the start, so preferring them
    keeps the loop short.
    """
    positions = {start: 0}
    state = start
    while True:
        following = successors(state)
        closing = [target for target in following if target in positions]
        if closing:
            last = max(closing, key=positions.__getitem__)
            return [*list(positions)[1:], last], len(positions) - positions[last]
        state = min(following)
        positions[state] = len(positions)
