"""Houdini: drop every candidate that a step can break, until the rest hold each other up."""

from __future__ import annotations

from engines.core import counted
from engines.lustre.encoding.terms import Fact, any_of
from engines.lustre.methods.learning import Lesson, lessons
from engines.lustre.proving.attempt import Attempt
from engines.lustre.proving.results import Engine, StageKind
from engines.lustre.solving.context import Context
from engines.lustre.solving.solver import Answer


def prove_by_houdini(attempt: Attempt, context: Context) -> None:
    """What it keeps is shared with the other methods and properties, even if the goal drops out."""
    for lesson in lessons(attempt, context, Engine.HOUDINI):
        if not _reach_fixpoint(lesson):
            attempt.note(Engine.HOUDINI, "the solver gave up on the induction step")
            return
        lesson.reach(StageKind.KEPT)
        kept = lesson.pool.strongest()
        attempt.share(lesson.with_known(kept))
        if lesson.has_goal:
            lesson.conclude(kept)
        else:
            proved = counted(len(lesson.pool.live), "invariant")
            attempt.note(Engine.HOUDINI, f"{proved} proved, but not enough")


def _reach_fixpoint(lesson: Lesson) -> bool:
    with lesson.unroll(2, from_start=False) as solver:
        held: dict[Fact, str] = {}
        while facts := lesson.pool.strongest():
            held |= {fact: solver.switch(fact.at(0)) for fact in facts if fact not in held}
            some_fails = solver.switch(any_of(fact.fails_at(1) for fact in facts))
            answer = solver.check([*(held[fact] for fact in facts), some_fails])
            if answer is not Answer.SAT:
                return answer is Answer.UNSAT
            lesson.pool.drop_refuted(solver)
            solver.require(f"(not {some_fails})")
            lesson.reach(StageKind.ROUND)
    return True
