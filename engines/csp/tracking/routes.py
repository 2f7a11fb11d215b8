"""Paths through a process: finding one for a trace, and writing one down for replay."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from typing import NamedTuple, TypeAlias

from engines.core import OutOfBudget, StopReason
from engines.csp.evaluation.display import show
from engines.csp.semantics.alphabets import TAU, TICK, Event
from engines.csp.semantics.machine import Semantics
from engines.csp.semantics.moves import Move
from engines.csp.semantics.states import State
from engines.csp.tracking.derivations import is_marker

# For each step, its event's text and its number among the moves with that event.
Route: TypeAlias = tuple[tuple[str, int], ...]

MAX_SEARCHED_STATES = 1_000_000
SPECIAL_EVENTS = {"τ": TAU, "✓": TICK}


def route_of(semantics: Semantics, state: State, path: Iterable[tuple[Event, State]]) -> Route:
    """A picklable form of the transitions from `state`, for `Run.replay`."""
    names = {event: name for name, event in SPECIAL_EVENTS.items()}
    route = []
    for event, target in path:
        targets = [semantics.target(move) for move in semantics.moves(state, event)]
        route.append((names.get(event) or show(event), targets.index(target)))
        state = target
    return tuple(route)


class Found(NamedTuple):
    """The moves that perform the longest start of the trace, which has `matched` events."""

    moves: list[Move]
    matched: int


def find_path(semantics: Semantics, start: State, trace: Sequence[Event]) -> Found:
    """Search furthest along the trace first. Taus and `slice` may come anywhere."""
    Place = tuple[State, int]
    best: Place = (start, 0)
    came_from: dict[Place, tuple[Place, Move] | None] = {best: None}
    pending = [(0, 0, start)]
    while pending and best[1] < len(trace):
        behind, _, state = heappop(pending)
        semantics.evaluator.poll()
        if len(came_from) > MAX_SEARCHED_STATES:
            raise OutOfBudget(StopReason.SIZE)
        for move, progress in _steps(semantics, state, trace[-behind]):
            place = semantics.target(move), progress - behind
            if place not in came_from:
                came_from[place] = (state, -behind), move
                heappush(pending, (-place[1], len(came_from), place[0]))
                best = place if place[1] > best[1] else best
    moves, place = [], best
    while step := came_from[place]:
        place, move = step
        moves.append(move)
    return Found(moves[::-1], best[1])


def _steps(semantics: Semantics, state: State, wanted: Event) -> Iterator[tuple[Move, int]]:
    yield from ((move, 1) for move in semantics.moves(state, wanted))
    yield from ((move, 0) for move in semantics.moves(state, TAU))
    yield from ((move, 0) for move in semantics.menu(state).fixed if is_marker(move.event))
