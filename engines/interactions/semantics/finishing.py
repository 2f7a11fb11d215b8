"""Whether a state can still reach the end of the model."""

from __future__ import annotations

from functools import reduce
from heapq import heappop, heappush
from itertools import count
from operator import and_, or_

from engines.interactions.semantics.machine import Machine
from engines.interactions.semantics.rules import State
from engines.interactions.terms.bags import Bag
from engines.interactions.terms.nodes import Alt, Leaf, Sync, Term

_MOST_STATES = 2000


def distance(term: Term) -> int:
    """The fewest events that the term needs to end, if no guard or sync is in the way."""
    if term.can_end:
        return 0
    if type(term) is Alt:
        return min(map(distance, term.options))
    if type(term) is Bag:
        return sum(count * distance(member) for member, count in term.members().items())
    return (type(term) is Leaf) + sum(map(distance, term.children()))


def required_actions(term: Term) -> int:
    """Actions that occur in every complete trace of the term."""
    if term.can_end:
        return 0
    parts = map(required_actions, term.children())
    if type(term) is Alt:
        return reduce(and_, parts)
    return reduce(or_, parts, term.label if type(term) is Leaf else 0)


def can_finish(machine: Machine, state: State) -> bool | None:
    """Only sync can deadlock. None if that cannot be settled."""
    return _can_finish(machine, state) if machine.has_sync else True


def _can_finish(machine: Machine, state: State) -> bool | None:
    term, store = state
    if term.can_end:
        return True
    if type(term) is Sync:
        return _ends_apart(term) or _search_end(machine, state)
    answers = {_can_finish(machine, (child, store)) for child in term.children()}
    deciding = type(term) is Alt  # One option that can finish decides, or one part that cannot.
    if deciding in answers:
        return deciding
    return None if None in answers else not deciding


def _ends_apart(term: Term, shared: int = 0) -> bool:
    """Whether the term can end with no further step that a sync shares."""
    if term.can_end:
        return True
    if type(term) is Leaf and term.label & shared:
        return False
    shared |= term.shared if type(term) is Sync else 0
    verdict = any if type(term) is Alt else all
    return verdict(_ends_apart(child, shared) for child in term.children())


def _search_end(machine: Machine, start: State) -> bool | None:
    order = count()
    waiting = [(0, 0, next(order), start)]
    seen = {start}
    while waiting and len(seen) < _MOST_STATES:
        _, steps, _, state = heappop(waiting)
        for _, successor in machine.unobserved_steps(*state):
            if _ends_apart(successor[0]):
                return True
            if successor not in seen and not _is_stuck(successor[0]):
                seen.add(successor)
                estimate = steps + 2 * distance(successor[0])
                heappush(waiting, (estimate, steps + 1, next(order), successor))
    return None if waiting else False


def _is_stuck(term: Term) -> bool:
    """One side must take a shared action that the other no longer has."""
    return type(term) is Sync and any(
        _needs(side, term.shared & ~other.actions)
        for side, other in ((term.left, term.right), (term.right, term.left))
    )


def _needs(term: Term, actions: int) -> bool:
    if term.can_end or not term.actions & actions:
        return False
    if type(term) is Leaf and term.label & actions:
        return True
    verdict = all if type(term) is Alt else any
    return verdict(_needs(child, actions) for child in term.children())
