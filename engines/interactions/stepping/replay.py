"""Stepping through a trace, along the run that an analysis found."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

from engines.core import Budget
from engines.interactions.analysis.analysing import analyse_with_trail
from engines.interactions.analysis.moves import Moves, Node
from engines.interactions.analysis.results import AnalysisOptions
from engines.interactions.stepping.snapshots import Snapshot, snapshot_of
from engines.interactions.syntax.tree import Model
from engines.interactions.traces.events import Event, MultiTrace


class Replay:
    """An analysis that can show any of its `length` steps. For a Fail, they end at the failure."""

    def __init__(
        self,
        model: Model,
        trace: MultiTrace,
        options: AnalysisOptions | None = None,
        budget: Budget | None = None,
    ) -> None:
        self.analysis, trail, self._machine = analyse_with_trail(
            model, trace, options, budget, keeps_trail=True
        )
        self._trace = trace
        self._moves: list[Moves] = []
        self._marks: list[Node | int | None] = []
        starting = False
        while trail:
            trail, moves, mark = trail
            # Where a search starts, its node replaces the one that the earlier search reached.
            if not starting:
                self._marks.append(mark)
            starting = moves is None
            if moves:
                self._moves.append(moves)
        self._moves.reverse()
        self._marks.reverse()
        self.length = len(self._moves)
        self._kept = {n: mark for n, mark in enumerate(self._marks) if isinstance(mark, tuple)}
        self._kept_steps = list(self._kept)
        self._stretch: dict[int, Node] = {}

    def at(self, step: int, budget: Budget | None = None) -> Snapshot:
        """`step` runs from 0 to `length`. Raises OutOfBudget."""
        budget = self._machine.budget = budget or Budget()
        before = self._node(max(0, step - 1), budget)
        node = self._node(step, budget)
        event = self._event(before, node)
        return snapshot_of(self._machine, step, node[2], event, [before[:2]], [node[:2]])

    def step_of(self, log_index: int, position: int, budget: Budget | None = None) -> int:
        """The step that takes this event, counted from 1; `length` if none does."""
        budget = budget or Budget()
        steps = self._kept_steps
        reached = bisect_left(steps, position, key=lambda step: self._kept[step][2][log_index])
        step = steps[max(0, reached - 1)]
        while step < self.length and self._node(step, budget)[2][log_index] < position:
            step += 1
        return step

    def _event(self, before: Node, after: Node) -> Event | None:
        parts = [
            log[earlier]
            for log, earlier, later in zip(self._trace.logs, before[2], after[2], strict=True)
            if later > earlier
        ]
        actions = tuple(action for part in parts for action in part.actions)
        return parts[0]._replace(actions=actions) if parts else None

    def _node(self, step: int, budget: Budget) -> Node:
        start = self._kept_steps[bisect_right(self._kept_steps, step) - 1]
        if step == start:
            return self._kept[step]
        if start not in self._stretch:
            self._stretch = {start: self._kept[start]}
        for reached in range(start + len(self._stretch), step + 1):
            moves = self._moves[reached - 1]
            moves.machine.budget = budget
            successors = moves.expand(self._stretch[reached - 1])
            wanted = self._marks[reached]
            self._stretch[reached] = next(
                node for node in successors if wanted in (None, hash(node))
            )
        return self._stretch[step]
