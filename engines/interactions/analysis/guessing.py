"""Moves that also guess the steps which no log shows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import reduce
from operator import or_

from engines.interactions.analysis.feeds import Feed
from engines.interactions.analysis.moves import Moves, Node, Positions
from engines.interactions.data.symbolic import Symbolic
from engines.interactions.semantics.machine import Machine
from engines.interactions.semantics.offers import labelled_offers
from engines.interactions.semantics.rules import State
from engines.interactions.terms.alphabet import bits_of
from engines.interactions.terms.nodes import PARALLEL, Chain, Leaf, Loop, Term


class Guess(Enum):
    """Which unseen steps are tried, from the fewest to all.

    ECHOES carry the values of the event that they lead to, as a request does for its answer.
    CAUSES are those that the model may order before the next event of a log; without data and
    sync, no others are needed.
    """

    ECHOES = auto()
    CAUSES = auto()
    ALL = auto()


class GuessingMoves(Moves):
    """Lifelines also take steps unseen after their log has ended, or with `slices` before it."""

    guesses = True

    def __init__(
        self, machine: Machine, feeds: Sequence[Feed], log_count: int, guess: Guess, slices: bool
    ) -> None:
        super().__init__(machine, feeds, log_count)
        self._guess = guess
        self._slices = slices
        self._causes: dict[int, int] = {}

    def has_started(self, feed: Feed, positions: Positions) -> bool:
        return not self._slices or positions[feed.index] > 0

    def expand(self, node: Node) -> list[Node]:
        nodes, forced = self.interleavings(node)
        if forced:
            return nodes
        term, store, positions = node
        going = [feed for feed in self.feeds if positions[feed.index] < feed.length]
        watched = [feed for feed in going if self.has_started(feed, positions)]
        unseen = ~self.machine.alphabet.actions_on(sum(feed.lifelines for feed in watched))
        if self._guess is Guess.ECHOES:
            states = [state for feed in going for state in self._echoes(node, feed, unseen)]
            states = states or self._after_all_receptions((term, store), unseen)
        else:
            useful = -1
            if self._guess is Guess.CAUSES and len(watched) == len(going):
                useful = _leading_to(term, sum(feed.label(positions[feed.index]) for feed in going))
            states = list(self._unseen_steps((term, store), unseen, useful))
        return nodes + [(*state, positions) for state in states]

    def _unseen_steps(self, state: State, unseen: int, useful: int) -> Iterator[State]:
        for label in sorted(self.machine.rules.first_labels(state[0])):
            if label & useful and label & unseen == label:
                yield from self.machine.successors(*state, self.machine.unobserved(label))

    def _echoes(self, node: Node, feed: Feed, unseen: int) -> Iterator[State]:
        machine, goal = self.machine, feed.probe(node[2][feed.index])
        if goal.label not in self._causes:
            self._causes[goal.label] = _leading_to(machine.start[0], goal.label)
        for label in bits_of(self._causes[goal.label] & unseen):
            if goal.arguments and self._types(label) == self._types(goal.label):
                yield from machine.successors(*node[:2], machine.probe(label, goal.arguments))

    def _types(self, label: int) -> list[str]:
        message = self.machine.alphabet.actions(label)[0].message
        return [parameter.type for parameter in self.machine.model.signature.messages[message]]

    def _after_all_receptions(self, state: State, unseen: int) -> list[State]:
        """Deliver what is in flight to the unseen lifelines, in one move; or else take any step."""
        machine, after = self.machine, state
        for label in sorted(machine.rules.first_labels(state[0])):
            if label & unseen == label and machine.alphabet.actions(label)[0].direction == "?":
                for offer in list(labelled_offers(machine, after, label)):
                    if Symbolic not in map(type, offer.arguments):
                        probe = machine.probe(label, offer.arguments)
                        after = next(iter(machine.successors(*after, probe)), after)
        return list(self._unseen_steps(state, unseen, -1)) if after is state else [after]


def _leading_to(term: Term, goals: int) -> int:
    """The actions that the term may order before one of the goals."""
    if not term.actions & goals:
        return 0
    if type(term) is Leaf:
        return term.label
    if type(term) is Loop and term.free != PARALLEL:
        return term.actions
    if type(term) is Chain and term.free != PARALLEL and term.right.actions & goals:
        return term.left.actions | _leading_to(term.right, goals)
    return reduce(or_, (_leading_to(child, goals) for child in term.children()))
