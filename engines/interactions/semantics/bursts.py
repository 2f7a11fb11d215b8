"""Running a stretch of events inside one par, with its index changed in place.

A long log of a server spends nearly all its events there, each with just one explanation. The
steps are the rules' own; only the copying that would let a search turn back is left out.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from engines.interactions.data.store import UNKNOWNS_SLOT
from engines.interactions.semantics.rules import Probe, Rules, State
from engines.interactions.terms.bags import Bag, bag, keys_of
from engines.interactions.terms.nodes import NOTHING, PARALLEL, Chain, Loop, Term, chain


def leading_par(term: Term) -> tuple[Term, list[Chain]] | None:
    """The par or loopP at the very start of the term, and the chains around it, innermost first."""
    around: list[Chain] = []
    while type(term) is Chain:
        around.insert(0, term)
        term = term.left
    is_par = type(term) is Bag or (type(term) is Loop and term.free == PARALLEL)
    return (term, around) if is_par else None


class Burst:
    def __init__(self, rules: Rules, state: State, par: Term, around: list[Chain]) -> None:
        self._rules = rules
        self._around = around
        self._store = state[1]
        self._index: dict[Hashable, dict[Term, int]] = {}
        self._outside = rules.first_labels(self._in_place(NOTHING))
        self._file(par)

    def state(self) -> State:
        members = {term: count for group in self._index.values() for term, count in group.items()}
        return self._in_place(bag(members)), self._store

    def run(self, probes: Iterable[Probe]) -> int:
        """Take events while each has just one concrete explanation. Returns how many."""
        index, outside, member_steps = self._index, self._outside, self._rules.member_steps
        filed_under, taken = index.get, 0
        for probe in probes:
            if probe.label in outside:
                break
            steps = member_steps(filed_under, probe, self._store)
            if len(steps) != 1 or steps[0][2][UNKNOWNS_SLOT]:
                break
            old, new, self._store = steps[0]
            for key in keys_of(old) if old is not NOTHING else ():
                group = index[key]
                if (count := group.pop(old)) > 1:
                    group[old] = count - 1
                elif not group:
                    del index[key]
            if new is not NOTHING:
                self._file(new)
            taken += 1
        return taken

    def _file(self, term: Term, count: int = 1) -> None:
        if type(term) is Bag:
            for member, inner_count in term.members().items():
                self._file(member, inner_count)
            return
        for key in keys_of(term):
            group = self._index.get(key)
            if group is None:
                self._index[key] = {term: count}
            else:
                group[term] = group.get(term, 0) + count

    def _in_place(self, term: Term) -> Term:
        for link in self._around:
            term = chain(link.free, term, link.right)
        return term
