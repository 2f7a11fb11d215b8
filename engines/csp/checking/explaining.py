"""Turns what a search found into a counterexample and one plain sentence."""

from __future__ import annotations

from collections.abc import Sequence

from engines.csp.checking.observers import Observer, acceptance_of
from engines.csp.checking.results import Counterexample, Flaw, Step
from engines.csp.checking.searching import Violation
from engines.csp.checking.system import TAU, TICK, State, System
from engines.csp.semantics import alphabets, moves
from engines.csp.semantics.alphabets import LINK
from engines.csp.semantics.moves import TooManyEvents

_MOST_SHOWN = 8


def counterexample(
    system: System, start: State, observer: Observer, violation: Violation, kind: Flaw
) -> Counterexample:
    """`kind` is what the violation means for the assertion in hand."""
    path, loop_length = violation.path, violation.loop_length
    taken = system.follow(start, path)
    assert taken is not None
    steps = tuple(
        Step(None if label == TAU else system.name(label), position)
        for (label, _), (position, _) in zip(path, taken, strict=True)
    )
    trace = tuple(step.event for step in steps if step.event is not None)
    events: tuple[str, ...] = ()
    offered: tuple[str, ...] = ()
    if violation.kind is Flaw.TRACE:
        events = trace[-1:]
        trace = trace if kind is Flaw.TRACE else trace[:-1]
    elif violation.kind is Flaw.DIVERGENCE:
        hidden = [_hidden_event(move) for _, move in taken[-loop_length:]]
        events = tuple(system.name(system.label(event)) for event in hidden if event)
    elif kind in (Flaw.REFUSAL, Flaw.NONDETERMINISM):
        last = path[-1][1] if path else start
        events, offered = _refused_and_offered(system, last, observer, violation.node)
    return Counterexample(kind, trace, events, offered, steps, loop_length)


def _hidden_event(move: moves.Move) -> alphabets.Event | None:
    """The event behind an internal move, if hiding made it internal."""
    cause: object = move
    while isinstance(cause, moves.Move | tuple):
        if isinstance(cause, tuple):
            cause = cause[-1] if cause else None
        elif cause.event is alphabets.TAU or cause.event[0] is LINK:
            cause = cause.cause
        else:
            return None if cause.event is alphabets.TICK else cause.event
    return None


def _refused_and_offered(
    system: System, state: State, observer: Observer, node: int
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A least set that the state refuses and the observer may not, and what the state offers."""
    required = observer.acceptances(node)
    try:
        own = system.moves(state)
    except TooManyEvents:
        own = system.moves_with(state, TICK, *frozenset().union(*required))
    offered = acceptance_of([label for label, _ in own]) or frozenset()
    refused = set().union(*required) - offered
    for label in sorted(refused, reverse=True):
        refused.remove(label)
        if any(refused.isdisjoint(acceptance) for acceptance in required):
            refused.add(label)
    return system.names(refused), system.names(offered)


def sentence(example: Counterexample, process: str, specification: str | None) -> str:
    """What is wrong, for someone who has not seen the trace."""
    trace = example.trace[:-1] if example.kind is Flaw.TRACE else example.trace
    return f"{_when(trace)}, {process} {_complaint(example, specification)}."


def _when(trace: Sequence[str]) -> str:
    if len(trace) > _MOST_SHOWN:
        return f"After {len(trace):,} events, ending in <{', '.join(trace[-3:])}>"
    return f"After <{', '.join(trace)}>" if trace else "Before any event"


def _complaint(example: Counterexample, specification: str | None) -> str:
    events = example.events
    match example.kind:
        case Flaw.TRACE:
            return f"can {_do(events[0])}, which {specification} does not allow"
        case Flaw.DEADLOCK:
            return "can deadlock: no event is possible and it has not terminated"
        case Flaw.DIVERGENCE if events:
            return f"can diverge: it repeats the hidden {_listed('<', events, '>')} for ever"
        case Flaw.DIVERGENCE:
            return "can diverge: it makes internal moves for ever"
        case Flaw.NONDETERMINISM:
            return f"may {_do(events[0])} or may refuse to, so it is not deterministic"
        case Flaw.MISSING_TRACE:
            return f"cannot {_do(events[0])}"
        case Flaw.ERROR:
            return "runs into an error"
    if not events:
        return f"can become stable, which {specification} cannot: it only diverges"
    refusal = f"to {_do(events[0])}" if len(events) == 1 else f"all of {_listed('{', events, '}')}"
    offer = f"only {_listed('{', example.offered, '}')}" if example.offered else "nothing"
    but = f", but {specification} cannot" if specification else ""
    return f"can refuse {refusal} (it offers {offer}){but}"


def _do(event: str) -> str:
    return "terminate" if event == "tick" else f"perform {event}"


def _listed(opening: str, events: Sequence[str], closing: str) -> str:
    more = len(events) - _MOST_SHOWN
    shown = [*events[:_MOST_SHOWN], f"and {more:,} more"] if more > 0 else events
    return opening + ", ".join(shown) + closing
