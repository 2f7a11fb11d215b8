"""Why a search got no further: which event, what was possible there, which guard said no."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice, zip_longest
from typing import Any

from engines.core import Span
from engines.interactions.analysis.feeds import Feed
from engines.interactions.analysis.moves import Moves, Node
from engines.interactions.analysis.results import Cause, Expectation, Failure
from engines.interactions.analysis.searches import Findings, Visit
from engines.interactions.data.effects import Effect, Stage, evaluator
from engines.interactions.data.store import CONDITIONS_SLOT, Store
from engines.interactions.semantics.machine import Machine
from engines.interactions.semantics.offers import datum_text, offers, tried_leaves
from engines.interactions.semantics.rules import State
from engines.interactions.syntax.tree import Argument, Guard, Message, Variable, parts_of
from engines.interactions.syntax.values import value_text
from engines.interactions.traces.events import Action, Event, MultiTrace

MOST_EXPECTED = 100

_MOST_CAUSES = 5
_MOST_VALUES = 5


def expectations(
    machine: Machine, states: Iterable[State], lifelines: int = -1
) -> tuple[tuple[Expectation, ...], int]:
    """What these states allow on these lifelines, and how many there are in all."""
    by_actions: dict[tuple[Action, ...], dict[str, dict[Span, None]]] = {}
    for state in states:
        for offer in offers(machine, state, lifelines):
            arrows = by_actions.setdefault(offer.actions, {}).setdefault(offer.text, {})
            arrows.update(dict.fromkeys(offer.arrows))
    groups = [
        [Expectation(text, actions, tuple(texts[text])) for text in sorted(texts, key=_natural)]
        for actions, texts in by_actions.items()
    ]
    groups.sort(key=lambda group: (group[0].arrows[0].start, group[0].actions[0].direction))
    # Take from each action in turn, so that a thousand open ids do not hide the other actions.
    in_turn = (found for row in zip_longest(*groups) for found in row if found)
    kept = set(islice(in_turn, MOST_EXPECTED))
    return tuple(found for group in groups for found in group if found in kept), sum(
        map(len, groups)
    )


def _natural(text: str) -> tuple[int, str]:
    return len(text), text


def explain(findings: Findings, trace: MultiTrace) -> tuple[Failure, Visit]:
    """The failure of a search without a witness, and the node at which to show it."""
    moves = findings.moves
    if findings.finals:
        return _ended_early(moves, findings.finals, trace), findings.finals[0]
    suspects = [
        (visit, feed)
        for visit in findings.stuck
        for feed in moves.feeds
        if visit[0][2][feed.index] < feed.length
    ]
    visit, feed = max(suspects, key=lambda suspect: _guilt(findings, suspect[0][0], suspect[1]))
    position = visit[0][2][feed.index]
    states = [node[:2] for node, _ in findings.stuck if node[2][feed.index] == position]
    log = feed.log
    expected, count = expectations(moves.machine, states, feed.lifelines)
    alike_first = tuple(sorted(expected, key=lambda one: one.actions != log[position].actions))
    causes = _causes(moves.machine, states, log[position])
    where = feed.index, log.name, position + 1, log.file, log.lines[position]
    waiting = [state for state in states if not count and state[0].lifelines & feed.lifelines]
    elsewhere, _ = expectations(moves.machine, waiting)
    return Failure(*where, log[position], alike_first, count, causes, elsewhere), visit


def _guilt(findings: Findings, node: Node, feed: Feed) -> tuple[bool, ...]:
    """Several logs may be blocked, and most only wait for the one that is at fault."""
    moves = findings.moves
    if len(moves.feeds) == 1:
        return ()
    position = node[2][feed.index]
    blocked = not moves.machine.successors(*node[:2], feed.probe(position))
    return (
        blocked,
        position == findings.reach[feed.index],
        blocked and moves.is_hopeless(node, feed),
        blocked and node is findings.stuck[0][0] and not _is_sent_later(moves, node, feed),
    )


def _is_sent_later(moves: Moves, node: Node, receiver: Feed) -> bool:
    event = receiver.log[node[2][receiver.index]]
    _, direction, message = event.actions[0]
    for feed in moves.feeds if direction == "?" else ():
        log = feed.log
        codes = {n for n, label in enumerate(log.labels) if label[0][1:] == ("!", message)}
        later = range(node[2][feed.index], feed.length) if feed is not receiver else ()
        if any(log.codes[n] in codes and log.arguments[n] == event.arguments for n in later):
            return True
    return False


def _ended_early(moves: Moves, finals: Sequence[Visit], trace: MultiTrace) -> Failure:
    machine = moves.machine
    states = [node[:2] for node, _ in finals]
    for index, log in enumerate(trace.logs):
        expected = expectations(machine, states, machine.alphabet.lifelines(log.lifelines))
        if expected[0]:
            line = log.lines[-1] if log else 1
            return Failure(index, log.name, len(log) + 1, log.file, line, None, *expected)
    expected = expectations(machine, states)
    if not expected[0] and moves.feeds:
        feed = moves.feeds[0]
        where = feed.index, feed.log.name, feed.length + 1, feed.log.file, feed.log.lines[-1]
        return Failure(*where, None, *expected)
    lifeline = expected[0][0].actions[0].lifeline if expected[0] else ""
    return Failure(None, lifeline, 1, trace.logs[0].file if trace.logs else "", 1, None, *expected)


def _causes(machine: Machine, states: Sequence[State], event: Event) -> tuple[Cause, ...]:
    label = machine.alphabet.label(event.actions)
    delay = event.delay if machine.model.signature.timed else None
    causes: dict[Cause, None] = {}
    wanted: dict[tuple[Message, int], dict[str, None]] = {}
    for state in states:
        for leaf, store in tried_leaves(machine, state, label):
            refusal = _refusal(machine, leaf.effect, store, event, delay) if leaf.effect else None
            if leaf.effect is None or refusal is None:
                continue
            (check, subject), values = refusal
            message = leaf.origin.messages[0]
            if isinstance(subject, int):
                texts = wanted.setdefault((message, subject), {})
                texts[_wanted_value(check, subject, values, event)] = None
            else:
                text = _clause_text(subject, leaf.effect, values, event)
                causes[Cause(text, subject.span, message.span)] = None
    # The later the argument, the more of the event was right, so that is the likelier cause.
    wrong_values = [
        Cause(_value_text(event, position, list(texts)), arrow.arguments[position].span, arrow.span)
        for (arrow, position), texts in sorted(wanted.items(), key=lambda item: -item[0][1])
    ]
    return (*wrong_values, *sorted(causes, key=lambda cause: _natural(cause.message)))[
        :_MOST_CAUSES
    ]


def _refusal(
    machine: Machine, effect: Effect, store: Store, event: Event, delay: Fraction | None
) -> tuple[Stage, list[Any]] | None:
    """The first stage that fails, with the store as it was then."""
    values, _ = effect.begin(store, delay)
    given = list(event.arguments)
    for stage in effect.stages:
        before = values.copy()
        try:
            holds = stage.check(values, given)
        except ZeroDivisionError:
            holds = False
        unchanged = values[CONDITIONS_SLOT] == before[CONDITIONS_SLOT]
        if not (holds and (unchanged or machine.solver.possible(values[CONDITIONS_SLOT]))):
            return stage, before
    return None


def _wanted_value(check: Any, position: int, values: list[Any], event: Event) -> str:
    given: list[Any] = list(event.arguments)
    given[position] = None
    try:
        check(values, given)
    except ZeroDivisionError:
        return "#"
    return datum_text(given[position])


def _value_text(event: Event, position: int, wanted: list[str]) -> str:
    found = f"argument {position + 1} of {event.actions[0].message}"
    found += f" is {value_text(event.arguments[position])}"
    known = sorted((text for text in wanted if text != "#"), key=_natural)
    if not known:
        return f"{found}, which contradicts the guards and values so far"
    return f"{found}, but the model has {listed(known, len(known), _MOST_VALUES)}"


def listed(texts: Sequence[str], count: int, most: int) -> str:
    """For example "a, b or c", or "a, b or 7 others"."""
    shown = [*texts[: most - 1], f"{count - most + 1:,} others"] if count > most else texts
    return " or ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _clause_text(clause: Any, effect: Effect, values: list[Any], event: Event) -> str:
    expression = clause.condition if isinstance(clause, Guard) else clause.value
    text = " ".join(clause.span.text.split())
    facts = ", ".join(dict.fromkeys(_facts(expression, effect, values, event)))
    try:
        outcome = evaluator(expression, effect.scope)(values.copy(), list(event.arguments))
        verdict = "is false" if outcome is False else "cannot hold after the events so far"
    except ZeroDivisionError:
        verdict = "divides by zero"
    noun = "guard" if isinstance(clause, Guard) else "assignment"
    return f"the {noun} {text} {verdict}" + (f", with {facts}" if facts else "")


def _facts(expression: Any, effect: Effect, values: list[Any], event: Event) -> Iterator[str]:
    for part in parts_of(expression):
        if isinstance(part, Variable | Argument):
            value = evaluator(part, effect.scope)(values.copy(), list(event.arguments))
            shown = datum_text(value)
            yield f"{part.span.text} unknown" if shown == "#" else f"{part.span.text} = {shown}"
