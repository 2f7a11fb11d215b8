"""Chooses between the plain and the compiled search."""

from __future__ import annotations

from typing import Literal

from engines.csp.checking.observers import FINISHED, Observer
from engines.csp.checking.plain import PlainSearch
from engines.csp.checking.searching import Meter, Violation
from engines.csp.checking.system import NotCompilable, State, System

Method = Literal["auto", "plain", "compiled"]

# Loading NumPy takes about as long as this many plain transitions.
_WORTH_COMPILING = 5_000
# A level of the compiled search takes about as long as this many plain states.
_WIDE_FRONTIER = 24


def search(
    system: System, start: State, observer: Observer, meter: Meter, method: Method
) -> Violation | None:
    """Start plainly, and start again compiled once the system proves large and wide.

    If it cannot be compiled, the plain search goes on from where it was.
    """
    if observer.start == FINISHED:
        return None
    plain = PlainSearch(system, start, observer, meter)
    meter.transitions, meter.compiled = 0, False
    may_compile = method != "plain"
    while plain.waiting:
        large = meter.transitions >= _WORTH_COMPILING and plain.waiting >= _WIDE_FRONTIER
        if may_compile and (large or method == "compiled") and system.operands(plain.next_state):
            try:
                return _search_compiled(system, start, observer, meter)
            except NotCompilable:
                may_compile = meter.compiled = False
        if violation := plain.advance():
            return violation
    return None


def _search_compiled(
    system: System, start: State, observer: Observer, meter: Meter
) -> Violation | None:
    from engines.csp.checking.compiled.frontier import FrontierSearch

    meter.compiled = True
    violation = FrontierSearch(system, start, observer, meter).run()
    # A component that turns into a parallel may be regrouped by the semantics.
    if violation and not system.is_path(start, violation.path):
        raise NotCompilable
    return violation
