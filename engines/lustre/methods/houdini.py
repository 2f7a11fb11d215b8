"""Houdini: drop every candidate that a step can break, until the rest hold each other up."""

from __future__ import annotations

from engines.core import counted
from engines.lustre.certifying import conclude
from engines.lustre.encoding.terms import all_of, any_of
from engines.lustre.methods.learning import Lesson, lessons
from engines.lustre.proving.attempt import Attempt
from engines.lustre.proving.results import Engine, StageKind
from engines.lustre.solving.context import Context
from engines.lustre.solving.solver import Answer


def prove_by_houdini(attempt: Attempt, context: Context) -> None:
    for lesson in lessons(attempt, context, Engine.HOUDINI):
        if learn_by_houdini(lesson):
            return


def learn_by_houdini(lesson: Lesson) -> bool:
    """Whether the goal is proved. If it is not, what is left is shared with other methods."""
    attempt, pool = lesson.attempt, lesson.pool
    if not _reach_fixpoint(lesson):
        attempt.note(Engine.HOUDINI, "the solver gave up on the induction step")
        return False
    lesson.reach(Engine.HOUDINI, StageKind.KEPT)
    kept = pool.strongest()
    if lesson.has_goal:
        return conclude(attempt, lesson.context, kept, 1, Engine.HOUDINI, lesson.number)
    attempt.note(Engine.HOUDINI, f"{counted(len(pool.live), 'invariant')} proved, but not enough")
    attempt.share(kept)
    return False


def _reach_fixpoint(lesson: Lesson) -> bool:
    pool = lesson.pool
    while pool.live:
        # Many candidates follow from a tighter one, and the solver need not see those.
        facts = pool.strongest()
        with lesson.unroll(2, from_start=False) as solver:
            solver.require(all_of(fact.at(0) for fact in facts))
            solver.require(any_of(fact.fails_at(1) for fact in facts))
            answer = solver.check()
            if answer is not Answer.SAT:
                return answer is Answer.UNSAT
            pool.drop_refuted(solver)
        lesson.reach(Engine.HOUDINI, StageKind.ROUND)
    return True
