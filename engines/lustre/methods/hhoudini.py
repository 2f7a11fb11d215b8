"""H-Houdini: start from the goal, and ask of each fact only which candidates support it.

The method is from "H-Houdini: Scalable Invariant Learning" (ASPLOS 2025).
"""

from __future__ import annotations

from engines.core import counted
from engines.lustre.certifying import conclude
from engines.lustre.certifying.support import SupportGraph
from engines.lustre.encoding.terms import Fact
from engines.lustre.methods.houdini import learn_by_houdini
from engines.lustre.methods.learning import Lesson, lessons
from engines.lustre.proving.attempt import Attempt
from engines.lustre.proving.results import Engine, StageKind
from engines.lustre.solving.context import Context
from engines.lustre.solving.solver import Answer

_SECONDS_BEFORE_HOUDINI = 1.0


def prove_by_hhoudini(attempt: Attempt, context: Context) -> None:
    for lesson in lessons(attempt, context, Engine.H_HOUDINI):
        if _learn(lesson):
            return


def prove_by_both(attempt: Attempt, context: Context) -> None:
    """Houdini goes on with the pool where H-Houdini fails, so that other methods get invariants."""
    for lesson in lessons(attempt, context, Engine.H_HOUDINI):
        needed = None
        with context.task.at_most(_SECONDS_BEFORE_HOUDINI):
            needed = _search(lesson)
        if _conclude(lesson, needed) or learn_by_houdini(lesson):
            return


def _learn(lesson: Lesson) -> bool:
    return _conclude(lesson, _search(lesson))


def _conclude(lesson: Lesson, needed: list[Fact] | None) -> bool:
    if needed is None:
        return False
    lesson.reach(Engine.H_HOUDINI, StageKind.KEPT, len(needed) - 1)
    return conclude(lesson.attempt, lesson.context, needed, 1, Engine.H_HOUDINI, lesson.number)


def _search(lesson: Lesson) -> list[Fact] | None:
    """The goal and all that it rests on, or None if the pool cannot support it."""
    attempt, pool = lesson.attempt, lesson.pool
    size = len(pool.live) - lesson.has_goal
    attempt.note(Engine.H_HOUDINI, f"no support found among {counted(size, 'candidate')}")
    with lesson.unroll(2, from_start=False) as solver:
        graph = SupportGraph(solver, attempt.goal)
        usable = pool.strongest()
        while lesson.has_goal:
            fact = graph.first_unsupported()
            if fact is None:
                return graph.reached()
            answer = graph.find_support(fact, usable)
            if answer is not Answer.UNSAT:
                graph.forget(
                    pool.drop_refuted(solver) if answer is Answer.SAT else pool.drop([fact])
                )
                usable = pool.strongest()
                lesson.reach(Engine.H_HOUDINI, StageKind.ROUND)
    return None
