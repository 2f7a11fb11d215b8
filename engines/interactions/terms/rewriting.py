"""Rewritings of whole terms: pruning, erasing lifelines, and changing the values held."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from engines.interactions.data.store import Store
from engines.interactions.terms.alphabet import Alphabet
from engines.interactions.terms.bags import Bag, bag
from engines.interactions.terms.nodes import (
    FRAMED,
    NOTHING,
    WEAK,
    Alt,
    Chain,
    Frame,
    Leaf,
    Loop,
    Sync,
    Term,
    alt,
    chain,
    loop,
    sync,
)

_MOST_REMEMBERED = 50_000


def _rebuilt(term: Term, rewrite: Callable[[Term], Term]) -> Term:
    """The same operator over the rewritten operands."""
    if type(term) is Chain:
        return chain(term.free, rewrite(term.left), rewrite(term.right))
    if type(term) is Bag:
        return bag([(rewrite(member), count) for member, count in term.members().items()])
    if type(term) is Alt:
        return alt(map(rewrite, term.options))
    if type(term) is Loop:
        return loop(rewrite(term.body), term.free, term.head_first)
    if type(term) is Frame:
        return term.around(rewrite(term.body))
    if type(term) is Sync:
        return sync(term.shared, rewrite(term.left), rewrite(term.right))
    return term


def prune(term: Term, lifelines: int) -> Term:
    """The traces that avoid these lifelines. The term must have one."""
    if not term.lifelines & lifelines:
        return term
    if type(term) is Alt:
        return alt(prune(option, lifelines) for option in term.options if option.avoids(lifelines))
    if type(term) is Loop and not term.body.avoids(lifelines):
        return NOTHING
    return _rebuilt(term, lambda part: prune(part, lifelines))


class Eraser:
    """Removes the actions of lifelines that are no longer observed.

    Order that came about through those lifelines is lost, so the result may allow too much.
    """

    def __init__(self, alphabet: Alphabet) -> None:
        self._alphabet = alphabet
        self._erased: dict[tuple[Term, int], Term] = {}

    def erase(self, term: Term, lifelines: int) -> Term:
        lifelines &= term.lifelines
        if not lifelines:
            return term
        if lifelines == term.lifelines:
            return NOTHING
        erased = self._erased.get((term, lifelines))
        if erased is None:
            if len(self._erased) > _MOST_REMEMBERED:
                self._erased.clear()
            erased = self._erased[term, lifelines] = self._erase(term, lifelines)
        return erased

    def _erase(self, term: Term, lifelines: int) -> Term:
        if type(term) is Leaf:
            then = self.erase(term.then, lifelines)
            label = term.label & ~self._alphabet.actions_on(lifelines)
            own = term.own & ~lifelines
            return Leaf(label, own, then, term.effect, term.origin) if label else then
        if type(term) is Loop and term.head_first:
            # An iteration may now start unseen, so the order of the starts says nothing.
            return loop(self.erase(term.body, lifelines), WEAK)
        return _rebuilt(term, lambda part: self.erase(part, lifelines))


def held_values(term: Term) -> Iterator[Store]:
    """The values of every iteration that has begun."""
    if term.weight >= FRAMED and type(term) is not Loop:
        if type(term) is Frame:
            yield term.values
        for child in term.children():
            yield from held_values(child)


def with_values(term: Term, change: Callable[[Store], Store]) -> Term:
    if term.weight < FRAMED or type(term) is Loop:
        return term
    if type(term) is Frame:
        return term.around(with_values(term.body, change), change(term.values))
    return _rebuilt(term, lambda part: with_values(part, change))
