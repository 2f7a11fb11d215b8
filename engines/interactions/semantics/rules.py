"""The step rules: what a term and its store become when an event happens."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from typing import Any

from engines.core import Budget, OutOfBudget, StopReason
from engines.interactions.data.effects import Effect
from engines.interactions.data.store import LOOPS_SLOT, Store, with_slot
from engines.interactions.terms.alphabet import Alphabet
from engines.interactions.terms.bags import Bag, bag
from engines.interactions.terms.nodes import (
    NOTHING,
    PARALLEL,
    Alt,
    Chain,
    Frame,
    Leaf,
    Loop,
    Sync,
    Term,
    alt,
    chain,
    sync,
)
from engines.interactions.terms.rewriting import prune

State = tuple[Term, Store]

_HEAVIEST_REMEMBERED = 128
_MOST_REMEMBERED = 30_000
_MOST_MERGED = 16
_POLL_STEPS = 500
# A step that is worked out to be remembered has no store. Its effect is noted in slot 0.
_RECORD: Store = (None, 0, 0)


class Probe:
    """An event as the rules see it. `arguments` is None for one that nobody observed.

    `keys` are those under which a bag files the members that could take it. `watch` is shown
    each leaf that is tried, with the store at that leaf.
    """

    __slots__ = ("arguments", "delay", "keys", "label", "lifelines", "recording", "watch")

    def __init__(
        self,
        label: int,
        lifelines: int,
        arguments: Store | None = None,
        delay: Fraction | None = None,
        keys: Iterable[Hashable] | None = None,
    ) -> None:
        self.label = label
        self.lifelines = lifelines
        self.arguments = arguments
        self.delay = delay
        self.keys = keys
        self.recording = False
        self.watch: Callable[[Leaf, Store], None] | None = None


class Rules:
    """Unless `fast`, these are the textbook rules and nothing more.

    The fast rules remember the steps of light terms, put off a choice while its branches look
    alike, and merge neighbouring loops. With `counts_loops`, the store counts iterations.
    `steps_left` bounds the work where terms, and not their number, grow out of hand.
    """

    def __init__(self, alphabet: Alphabet, budget: Budget, fast: bool, counts_loops: bool) -> None:
        self.budget = budget
        self.steps_left = math.inf
        self._alphabet = alphabet
        self._fast = fast
        self._counts_loops = counts_loops
        self._heaviest = _HEAVIEST_REMEMBERED if fast else -1
        self._steps: dict[tuple[Term, int], list[tuple[Term, Effect | None, int]]] = {}
        self._terms: dict[Term, Term] = {}
        self._first_labels: dict[Term, frozenset[int]] = {}
        self._until_poll = _POLL_STEPS
        self._rules: dict[type, Callable[[Any, Probe, Store], list[State]]] = {
            Leaf: self._step_leaf,
            Chain: self._step_chain,
            Bag: self._step_bag,
            Alt: self._step_alt,
            Loop: self._step_loop,
            Frame: self._step_frame,
            Sync: self._step_sync,
        }

    def step(self, term: Term, probe: Probe, store: Store) -> list[State]:
        label = probe.label
        if term.actions & label != label:
            return []
        self._until_poll -= 1
        if not self._until_poll:
            self._poll()
        if term.weight > self._heaviest or probe.watch:
            return self._rules[type(term)](term, probe, store)
        steps = self._steps.get((term, label))
        if steps is None:
            steps = self._remember(term, probe)
        states = []
        for successor, effect, loops in steps:
            after = with_slot(store, LOOPS_SLOT, store[LOOPS_SLOT] + loops) if loops else store
            if effect is None:
                states.append((successor, after))
            elif probe.recording:
                states.append((successor, with_slot(after, 0, effect)))
            elif fired := effect.fire(after, probe.arguments, probe.delay):
                states.append((successor, fired))
        return states

    def _poll(self) -> None:
        self._until_poll = _POLL_STEPS
        self.steps_left -= _POLL_STEPS
        if self.steps_left < 0:
            raise OutOfBudget(StopReason.SIZE)
        self.budget.check()

    def _remember(self, term: Term, probe: Probe) -> list[tuple[Term, Effect | None, int]]:
        if len(self._steps) > _MOST_REMEMBERED:
            self._steps.clear()
            self._terms.clear()
        if not probe.recording:
            probe = Probe(probe.label, probe.lifelines, keys=[probe.label & -probe.label])
            probe.recording = True
        steps = self._steps[term, probe.label] = [
            (self._terms.setdefault(successor, successor), record[0], record[LOOPS_SLOT])
            for successor, record in dict.fromkeys(self._rules[type(term)](term, probe, _RECORD))
        ]
        return steps

    def _step_leaf(self, leaf: Leaf, probe: Probe, store: Store) -> list[State]:
        if leaf.label != probe.label:
            return []
        if probe.watch:
            probe.watch(leaf, store)
        if leaf.effect is None:
            return [(leaf.then, store)]
        if probe.recording:
            return [(leaf.then, with_slot(store, 0, leaf.effect))]
        after = leaf.effect.fire(store, probe.arguments, probe.delay)
        return [(leaf.then, after)] if after else []

    def _step_chain(self, term: Chain, probe: Probe, store: Store) -> list[State]:
        free, right = term.free, term.right
        states = []
        for left, after in self.step(term.left, probe, store):
            states.append((self._join(free, left, right), after))
        if right.actions & probe.label and term.lets_pass(probe.lifelines):
            later = self.step(right, probe, store)
            if later and free is not None:
                left = prune(term.left, probe.lifelines & ~free)
                later = [(self._join(free, left, right), after) for right, after in later]
            states += later
        return states

    def _join(self, free: int | None, left: Term, right: Term) -> Term:
        """A loop swallows a pruned copy of itself that stands next to it."""
        if not self._fast or free is None:
            return chain(free, left, right)
        last, first = left, right
        while type(last) is Chain and last.free == free:
            last = last.right
        if type(last) is Loop and last.free == free and not last.head_first:
            while type(first) is Chain and first.free == free:
                first = first.left
            if type(first) is Loop:
                if prune(first, ~last.lifelines) == last:
                    return self._join(free, _without_end(left, free, last=True), right)
                if prune(last, ~first.lifelines) == first:
                    return self._join(free, left, _without_end(right, free, last=False))
        return chain(free, left, right)

    def _step_bag(self, term: Bag, probe: Probe, store: Store) -> list[State]:
        states = []
        for old, new, after in self.member_steps(term.filed_under, probe, store, term):
            states.append((term.replace(old, new), after))
        return states

    def member_steps(
        self,
        filed_under: Callable[[Hashable], dict[Term, int] | None],
        probe: Probe,
        store: Store,
        whole: Bag | None = None,
    ) -> list[tuple[Term, Term, Store]]:
        """The steps inside a par: which member goes, which comes, and the new store.

        A probe without keys needs the `whole` bag.
        """
        members = whole.members() if probe.keys is None and whole else None
        for key in probe.keys or ():
            if group := filed_under(key):
                members = group if members is None else members | group
        found = []
        for member in members or ():
            if type(member) is Loop and member.free == PARALLEL:
                # The loop stays where it is, and only its new iteration is filed.
                steps, member = self._begin_iteration(member, probe, store), NOTHING
            else:
                steps = self.step(member, probe, store)
            for successor, after in _merged(steps) if len(steps) > 1 else steps:
                found.append((member, successor, after))
        return found

    def _step_alt(self, term: Alt, probe: Probe, store: Store) -> list[State]:
        states = [state for option in term.options for state in self.step(option, probe, store)]
        return _merged(states) if self._fast and len(states) > 1 else states

    def _begin_iteration(self, term: Loop, probe: Probe, store: Store) -> list[State]:
        if self._counts_loops:
            store = with_slot(store, LOOPS_SLOT, store[LOOPS_SLOT] + 1)
        return self.step(term.body, probe, store)

    def _step_loop(self, term: Loop, probe: Probe, store: Store) -> list[State]:
        steps, free = self._begin_iteration(term, probe, store), term.free
        if free == PARALLEL and self._fast:
            return [(bag([(rest, 1), (term, 1)]), after) for rest, after in _merged(steps)]
        if free is None or free == PARALLEL or term.head_first or not steps:
            return [(chain(free, rest, term), after) for rest, after in steps]
        # Iterations that avoid the event's lifelines may still come before this one.
        earlier = prune(term, probe.lifelines & ~free)
        states = []
        for rest, after in steps:
            successor = self._join(free, rest, term)
            if not self._fast or earlier.lifelines & rest.lifelines & ~free:
                successor = self._join(free, earlier, successor)
            states.append((successor, after))
        return states

    def _step_frame(self, term: Frame, probe: Probe, store: Store) -> list[State]:
        layout, size = term.layout, len(store)
        if size < layout.offset:  # An enclosing iteration had no values left to keep.
            store += (None,) * (layout.offset - size)
        states = []
        for body, after in self.step(term.body, probe, store + term.values):
            states.append((layout.frame(body, after), after[:size]))
        return states

    def _step_sync(self, term: Sync, probe: Probe, store: Store) -> list[State]:
        shared, left, right = term.shared, term.left, term.right
        common = probe.label & shared
        if not common:
            lefts, rights = self.step(left, probe, store), self.step(right, probe, store)
            return [(sync(shared, successor, right), after) for successor, after in lefts] + [
                (sync(shared, left, successor), after) for successor, after in rights
            ]
        return [
            (sync(shared, new_left, new_right), after)
            for left_label, right_label in self._agreeing(term)
            if left_label | right_label == probe.label
            for new_left, between in self.step(left, self._part(probe, left_label), store)
            for new_right, after in self.step(right, self._part(probe, right_label), between)
        ]

    def _part(self, probe: Probe, label: int) -> Probe:
        part = Probe(label, self._alphabet.lifelines_of(label), (), keys=[label & -label])
        part.recording, part.watch = probe.recording, probe.watch
        return part

    def _agreeing(self, term: Sync) -> list[tuple[int, int]]:
        return [
            (left, right)
            for left in self.first_labels(term.left)
            for right in self.first_labels(term.right)
            if left & term.shared == right & term.shared != 0
        ]

    def first_labels(self, term: Term) -> frozenset[int]:
        """The labels of the steps that the term can take, if its guards allow."""
        if term.weight > _HEAVIEST_REMEMBERED:
            return self._find_first_labels(term)
        labels = self._first_labels.get(term)
        if labels is None:
            if len(self._first_labels) > _MOST_REMEMBERED:
                self._first_labels.clear()
            labels = self._first_labels[term] = self._find_first_labels(term)
        return labels

    def _find_first_labels(self, term: Term) -> frozenset[int]:
        if type(term) is Leaf:
            return frozenset([term.label])
        if type(term) is Chain:
            labels = self.first_labels(term.left)
            if term.free is None and not term.left.can_end:
                return labels
            lifelines_of = self._alphabet.lifelines_of
            later = self.first_labels(term.right)
            return labels.union(label for label in later if term.lets_pass(lifelines_of(label)))
        labels = frozenset[int]().union(*map(self.first_labels, term.children()))
        if type(term) is Sync:
            alone = frozenset(label for label in labels if not label & term.shared)
            return alone.union(left | right for left, right in self._agreeing(term))
        return labels


def _merged(states: list[State]) -> list[State]:
    """Successors with the same store become one alt, so that the choice is made later."""
    by_store: dict[Store, list[Term]] = {}
    for term, store in states:
        by_store.setdefault(store, []).append(term)
    merged: list[State] = []
    for store, terms in by_store.items():
        term = alt(terms)
        too_many = len(terms) > 1 and type(term) is Alt and len(term.options) > _MOST_MERGED
        merged += [(option, store) for option in (term.children() if too_many else [term])]
    return merged


def _without_end(term: Term, free: int, last: bool) -> Term:
    """The chain without its last link, or without its first."""
    if type(term) is not Chain or term.free != free:
        return NOTHING
    if last:
        return chain(free, term.left, _without_end(term.right, free, last))
    return chain(free, _without_end(term.left, free, last), term.right)
