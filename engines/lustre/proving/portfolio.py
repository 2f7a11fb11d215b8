"""Which methods work on a property, when each starts, and when it is told to stop."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from engines.lustre.certifying import conclude
from engines.lustre.methods.bmc import check_bounded
from engines.lustre.methods.hhoudini import prove_by_hhoudini
from engines.lustre.methods.houdini import prove_by_houdini
from engines.lustre.methods.induction import prove_by_induction, record_failing_step, try_shallow
from engines.lustre.methods.simulation import simulate_randomly
from engines.lustre.methods.spacer import prove_by_pdr
from engines.lustre.proving.attempt import Attempt
from engines.lustre.proving.results import Engine
from engines.lustre.solving.context import Context, ContextPool, SolverError
from engines.lustre.solving.scheduler import Scheduler, Task

Method = Callable[[Attempt, Context], None]

_HEAD_START_SECONDS = 0.1
_SHARE_PER_COMPANION = 3.0
_MOST_EXTRA_SHARE = 30.0
_PACE_SECONDS = 2.0
_CLOSING_SECONDS = 1.0
_CLOSING_DEPTH = 20


class Member(NamedTuple):
    engine: Engine
    method: Method
    share: float = 1.0


def _present_inherited(attempt: Attempt, context: Context) -> None:
    if attempt.inherited_proof:
        conclude(attempt, context, attempt.inherited_proof)


def _learn_for_all(attempt: Attempt, context: Context) -> None:
    """One run of Houdini may prove every related property, so it gets their shares too."""
    context.task.share += min(_MOST_EXTRA_SHARE, _SHARE_PER_COMPANION * len(attempt.companions))
    prove_by_houdini(attempt, context)


_HEIR = Member(Engine.K_INDUCTION, _present_inherited)
_SIMULATION = Member(Engine.SIMULATION, simulate_randomly, 0.8)
_BMC = Member(Engine.BMC, check_bounded)
_INDUCTION = Member(Engine.K_INDUCTION, prove_by_induction, 0.5)
_HOUDINI = Member(Engine.HOUDINI, prove_by_houdini, 0.5)
_LEADING_HOUDINI = Member(Engine.HOUDINI, _learn_for_all, _HOUDINI.share)
_H_HOUDINI = Member(Engine.H_HOUDINI, prove_by_hhoudini, 2.0)
_PDR = Member(Engine.PDR, prove_by_pdr, 1.5)

_MEMBERS = {
    Engine.AUTO: [_H_HOUDINI, _BMC, _PDR, _SIMULATION, _INDUCTION, _HOUDINI],
    Engine.SIMULATION: [_SIMULATION],
    Engine.BMC: [_BMC],
    Engine.K_INDUCTION: [_BMC, _INDUCTION],
    Engine.HOUDINI: [_HOUDINI],
    Engine.H_HOUDINI: [_H_HOUDINI],
    Engine.PDR: [_PDR],
}
# These go on once the property is known to be false, to find a shortest run.
_SEEKERS = (check_bounded, simulate_randomly, try_shallow)


class Portfolio:
    """The tasks of one attempt. It can be closed, and opened anew with what was learned.

    Of those that are open, one `leads`: it stays open, and learns invariants for them all.
    """

    def __init__(
        self, attempt: Attempt, scheduler: Scheduler, contexts: ContextPool, leads: bool
    ) -> None:
        self.attempt = attempt
        self.leads = leads
        self._scheduler = scheduler
        self._contexts = contexts
        self._tasks: dict[Task, Method] = {}
        self._closing = False
        self._pace_mark: tuple[float, int] | None = None
        attempt.catch_up()
        engine = attempt.problem.options.engine
        first = try_shallow if engine is Engine.AUTO else record_failing_step
        self._opening = self._add(
            _HEIR if attempt.inherited_proof else Member(Engine.K_INDUCTION, first)
        )

        for member in _MEMBERS[engine]:
            self._add(
                _LEADING_HOUDINI if leads and member is _HOUDINI else member, lambda: self.has_begun
            )

    @property
    def has_begun(self) -> bool:
        """Whether the quick opening was not enough."""
        over = self._opening.finished or self._opening.busy_seconds > _HEAD_START_SECONDS
        return over and not self.attempt.is_settled

    @property
    def seconds(self) -> float:
        return sum(task.busy_seconds for task in self._tasks)

    def advance(self, seconds_left: float) -> bool:
        """React to what the tasks have found. Returns whether any has something left to do."""
        attempt = self.attempt
        # Asked first, so that nothing is missed that a task found just before it ended.
        was_idle = self._scheduler.is_idle(self._tasks)
        if attempt.is_settled:
            self._stop_all_but(lambda task: task is attempt.finisher)
            return attempt.finisher is not None and not attempt.finisher.finished
        if attempt.counterexample and self._is_hopeless(
            attempt.counterexample.length, seconds_left
        ):
            return False
        if attempt.counterexample or attempt.surely_false:
            self._stop_all_but(lambda task: self._tasks[task] in _SEEKERS)
            if check_bounded not in self._tasks.values():
                self._add(_BMC)
        else:
            attempt.catch_up()
            if attempt.inherited_proof and _HEIR.method not in self._tasks.values():
                self._add(_HEIR)
        if not (was_idle and self._scheduler.is_idle(self._tasks)):
            return True
        if attempt.result or self._closing:
            return False
        self._closing = True
        self._add(Member(Engine.BMC, _explain))
        return True

    def close(self) -> None:
        self._stop_all_but(lambda _: False)

    def _is_hopeless(self, length: int, seconds_left: float) -> bool:
        """Whether, at its present pace, BMC cannot get as deep as the known run in time."""
        now, depth = self.seconds, self.attempt.clean_depth
        then, earlier_depth = self._pace_mark = self._pace_mark or (now, depth)
        if now - then < _PACE_SECONDS:
            return False
        self._pace_mark = now, depth
        steps_per_second = max(1, depth - earlier_depth) / (now - then)
        return length - 1 - depth > steps_per_second * seconds_left

    def _add(self, member: Member, ready: Callable[[], bool] = lambda: True) -> Task:
        attempt = self.attempt

        def work(task: Task) -> None:
            with self._contexts.lend(task) as context:
                try:
                    member.method(attempt, context)
                except SolverError as problem:
                    context.spoiled = True
                    attempt.note(member.engine, f"z3 failed: {problem}")

        def is_wanted() -> bool:
            return ready() and (
                attempt.result is None or (member.method in _SEEKERS and not attempt.is_settled)
            )

        task = self._scheduler.add(work, member.share, is_wanted)
        self._tasks[task] = member.method
        return task

    def _stop_all_but(self, is_spared: Callable[[Task], bool]) -> None:
        for task in self._tasks:
            if not task.stopping and not is_spared(task):
                self._scheduler.stop(task)


def _explain(attempt: Attempt, context: Context) -> None:
    """When the chosen engines are done: the failing step, and a depth that is clean."""
    with context.task.at_most(_CLOSING_SECONDS):
        record_failing_step(attempt, context)
        if attempt.clean_depth < _CLOSING_DEPTH:
            check_bounded(attempt, context, _CLOSING_DEPTH)
