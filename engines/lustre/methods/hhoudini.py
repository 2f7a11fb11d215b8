"""H-Houdini: start from the goal, and ask of each fact only which candidates support it.

The method is from "H-Houdini: Scalable Invariant Learning" (ASPLOS 2025).
"""

from __future__ import annotations

from engines.core import counted
from engines.lustre.certifying.support import SupportGraph
from engines.lustre.encoding.terms import Fact
from engines.lustre.methods.learning import Lesson, lessons
from engines.lustre.proving.attempt import Attempt
from engines.lustre.proving.results import Engine, StageKind
from engines.lustre.solving.context import Context
from engines.lustre.solving.solver import Answer


def prove_by_hhoudini(attempt: Attempt, context: Context) -> None:
    for lesson in lessons(attempt, context, Engine.H_HOUDINI):
        if needed := _search(lesson):
            lesson.reach(StageKind.KEPT, len(needed) - 1)
            lesson.conclude(needed)


def _search(lesson: Lesson) -> list[Fact] | None:
    """The goal and all that it rests on, or None if the pool cannot support it."""
    attempt, pool = lesson.attempt, lesson.pool
    size = len(pool.live) - lesson.has_goal
    candidates = counted(size, "candidate")
    attempt.note(Engine.H_HOUDINI, f"was still searching among {candidates}")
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
                lesson.reach(StageKind.ROUND)
    attempt.note(Engine.H_HOUDINI, f"no support for the property among {candidates}")
    return None
