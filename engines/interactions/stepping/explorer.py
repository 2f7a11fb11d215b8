"""Exploring a model by choosing one enabled event after another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from engines.core import Budget, Span
from engines.interactions.analysis.explaining import MOST_EXPECTED
from engines.interactions.semantics.machine import Machine
from engines.interactions.semantics.offers import Offer, concrete_event, numbered_value, offers
from engines.interactions.semantics.rules import State
from engines.interactions.stepping.snapshots import Snapshot, snapshot_of
from engines.interactions.syntax.tree import DataType, Model, Value
from engines.interactions.traces.events import Event, MultiTrace, event_problem

_MOST_STATES = 200
_TICK = Fraction(1, 10)


@dataclass(frozen=True)
class Choice:
    """`text` has # where a value is free; `event` has a possible value there."""

    text: str
    event: Event
    arrows: tuple[Span, ...]


@dataclass(frozen=True)
class _Moment:
    """All the states that the events so far can lead to, and the time of each lifeline."""

    states: Sequence[State]
    times: dict[str, Fraction]


class Explorer:
    def __init__(self, model: Model, budget: Budget | None = None) -> None:
        self.machine = Machine(model, budget or Budget())
        self._events: list[Event] = []
        times = dict.fromkeys(model.signature.lifelines, Fraction(0))
        self._moments = [_Moment([self.machine.start], times)]

    @property
    def events(self) -> tuple[Event, ...]:
        return tuple(self._events)

    @property
    def states(self) -> Sequence[State]:
        return self._moments[-1].states

    def trace(self) -> MultiTrace:
        return MultiTrace.of(self._events, [self.machine.model.signature.lifelines])

    def snapshot(self) -> Snapshot:
        step = len(self._events)
        event, before = (self._events[-1], self._moments[-2].states) if step else (None, ())
        return snapshot_of(self.machine, step, (step,), event, before, self.states)

    def choices(self) -> tuple[Choice, ...]:
        def wish(data_type: DataType) -> Value:
            return numbered_value(data_type, len(self._events) + 1)

        found: dict[Event, Choice] = {}
        enabled = in_order(offer for state in self.states for offer in offers(self.machine, state))
        for offer in enabled:
            if len(found) < MOST_EXPECTED and (event := self.example(offer, wish)):
                earlier = found[event].arrows if event in found else ()
                found[event] = Choice(
                    offer.text, event, tuple(dict.fromkeys(earlier + offer.arrows))
                )
        return tuple(found.values())

    def example(self, offer: Offer, wish: Callable[[DataType], Value]) -> Event | None:
        """If it can, the event comes a moment after the latest one."""
        times = self._moments[-1].times
        delay = max(times.values()) - times[offer.actions[0].lifeline] + _TICK
        return concrete_event(self.machine, offer, wish, delay)

    def fire(self, event: Event) -> bool:
        """False, and nothing changes, if the event is not possible now."""
        if event_problem(self.machine.model.signature, event):
            return False
        probe = self.machine.probe_for(event)
        reached = (
            after for state in self.states for after in self.machine.successors(*state, probe)
        )
        states = list(dict.fromkeys(reached))[:_MOST_STATES]
        if states:
            times, lifeline = self._moments[-1].times, event.actions[0].lifeline
            if event.delay:
                times = times | {lifeline: times[lifeline] + event.delay}
            self._events.append(event)
            self._moments.append(_Moment(states, times))
        return bool(states)

    def undo(self) -> None:
        if self._events:
            self._events.pop()
            self._moments.pop()


def in_order(enabled: Iterable[Offer]) -> list[Offer]:
    """By their place in the text, which is the same in every run."""
    return sorted(enabled, key=lambda offer: (offer.arrows[0].start, len(offer.text), offer.text))
