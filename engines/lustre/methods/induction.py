"""k-induction: if the goal held for k steps, anywhere in any run, it holds at the next."""

from __future__ import annotations

from engines.lustre.certifying import conclude
from engines.lustre.encoding.frames import Unrolling
from engines.lustre.encoding.terms import FIRST_FLAG, all_of
from engines.lustre.methods.bmc import BoundedSearch
from engines.lustre.proving.attempt import Attempt
from engines.lustre.proving.invariants import Invariants
from engines.lustre.proving.results import Engine
from engines.lustre.solving.context import Context
from engines.lustre.solving.solver import Answer

_DEEPEST = 200
_OPENING_DEPTH = 2
_OPENING_BOUND = 4


class InductionStep:
    """Assumes the invariants that were known when it was made."""

    def __init__(self, attempt: Attempt, context: Context) -> None:
        self.invariants = attempt.invariants
        frames = attempt.wide_frames if self.invariants.facts else attempt.frames
        self.solver = Unrolling(context, frames, 1, from_start=False)
        self._attempt = attempt
        self._context = context
        self._assume_invariants(0)

    @property
    def depth(self) -> int:
        return self.solver.steps - 1

    def is_outdated(self) -> bool:
        return self._attempt.invariants is not self.invariants

    def deepen(self) -> Answer:
        """Whether the goal can fail after one step more than before."""
        solver, goal = self.solver, self._attempt.goal
        solver.require(goal.at(self.depth))
        step = solver.extend()
        self._assume_invariants(step)
        failure = solver.switch(goal.fails_at(step))
        answer = solver.check([failure])
        if answer is Answer.SAT and step == 1:
            self._record_failure()
        return answer

    def conclude(self) -> None:
        depth = max(self.depth, self.invariants.depth)
        conclude(self._attempt, self._context, Invariants(self.invariants.facts, depth))

    def _assume_invariants(self, step: int) -> None:
        self.solver.require(all_of(fact.at(step) for fact in self.invariants.facts))

    def _record_failure(self) -> None:
        solver = self.solver
        previous, steps = solver.read(solver.frames.cone.state, -1), solver.run()
        if previous is not None and steps is not None:
            from_start = solver.values([(FIRST_FLAG, "Bool")]) == [True]
            self._attempt.induction_step = None if from_start else previous, steps


def prove_by_induction(attempt: Attempt, context: Context) -> None:
    """Starts again whenever another method proves new invariants."""
    while True:
        step = InductionStep(attempt, context)
        with step.solver:
            if _deepen_while_current(attempt, context, step):
                step.conclude()
        context.task.wait_until(step.is_outdated)


def _deepen_while_current(attempt: Attempt, context: Context, step: InductionStep) -> bool:
    while step.depth < _DEEPEST:
        context.task.wait_until(lambda: attempt.clean_depth > step.depth or step.is_outdated())
        if step.is_outdated():
            return False
        answer = step.deepen()
        if answer is not Answer.SAT:
            return answer is Answer.UNSAT
        attempt.note(Engine.K_INDUCTION, f"the step fails for every k up to {step.depth}")
    return False


def try_shallow(attempt: Attempt, context: Context) -> None:
    """The first few depths of both searches in turn, which is all that most properties need."""
    search = BoundedSearch(attempt, context)
    if not search.deepen():
        return
    step = InductionStep(attempt, context)
    for depth in range(1, _OPENING_BOUND):
        if depth <= _OPENING_DEPTH and step.deepen() is Answer.UNSAT:
            step.conclude()
            return
        if not search.deepen():
            return


def record_failing_step(attempt: Attempt, context: Context) -> None:
    """Only to explain an unknown verdict."""
    step = InductionStep(attempt, context)
    with step.solver:
        step.deepen()
