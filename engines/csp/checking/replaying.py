"""A counterexample as a run, with its track."""

from __future__ import annotations

from typing import NamedTuple

from engines.core import Budget
from engines.csp.binding.terms import Assertion
from engines.csp.checking.results import TERMINATION, Counterexample, Flaw
from engines.csp.specification import Specification
from engines.csp.tracking.run import Run


class Replay(NamedTuple):
    """The run stands at the flaw and can go on. A slice from `nodes` shows what led there."""

    run: Run
    nodes: tuple[int, ...]


def replay(
    specification: Specification,
    assertion: Assertion,
    counterexample: Counterexample,
    budget: Budget | None = None,
) -> Replay:
    """The nodes are the event not allowed, those of the loop, or else where each branch stands."""
    run = Run(specification, assertion.process, budget=budget)
    run.replay(counterexample.route, budget)
    nodes: tuple[int, ...] = ()
    if run.summary().steps == len(counterexample.route):
        steps = run.track.step_nodes
        if counterexample.kind is Flaw.DIVERGENCE:
            nodes = tuple(range(steps[-counterexample.loop_length], len(run.track)))
        elif counterexample.kind is Flaw.TRACE and counterexample.events != (TERMINATION,):
            nodes = (steps[-1],)
    return Replay(run, nodes or run.frontier())
