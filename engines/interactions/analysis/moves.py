"""The graph that an analysis searches. A node is a state and a position in each log."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from operator import or_

from engines.interactions.analysis.feeds import Feed
from engines.interactions.analysis.independence import Independence
from engines.interactions.data.store import Store
from engines.interactions.semantics.machine import Machine
from engines.interactions.semantics.rules import State
from engines.interactions.terms.nodes import Term

Positions = tuple[int, ...]
Node = tuple[Term, Store, Positions]


class Moves:
    """Every move consumes the next event of a log, or of several for a synchronous step.

    `cut_short` is set once a log has ended while the model still has a use for its lifelines.
    """

    guesses = False

    def __init__(self, machine: Machine, feeds: Sequence[Feed], log_count: int) -> None:
        self.machine = machine
        self.feeds = [feed for feed in feeds if feed.length]
        lengths = {feed.index: feed.length for feed in feeds}
        self.ends = tuple(lengths.get(index, 0) for index in range(log_count))
        self.cut_short = False
        alphabet = machine.alphabet
        self._actions = [alphabet.actions_on(feed.lifelines) for feed in self.feeds]
        spanning = [
            label
            for label in machine.joint_labels
            if not any(label & own == label for own in self._actions)
        ]
        self._joint_actions = -1 if machine.is_tangled else reduce(or_, spanning, 0)
        self._independence = Independence(machine, self._joint_actions)
        self._parts: dict[int, list[tuple[Feed, int]]] = {}
        self.is_one_log = len(self.feeds) == 1 and not self._joint_actions

    def ended(self, positions: Positions) -> int:
        """The lifelines of which no more is observed."""
        return ~sum(feed.lifelines for feed in self.feeds if positions[feed.index] < feed.length)

    def node(self, state: State, positions: Positions) -> Node:
        """The node to go on from, at the start and whenever a log has just ended."""
        if positions != self.ends and state[0].lifelines & self.ended(positions):
            self.cut_short = True
        return *state, positions

    def expand(self, node: Node) -> list[Node]:
        term, store, positions = node
        if self.is_one_log:
            feed = self.feeds[0]
            probe = feed.probe(positions[feed.index])
            return self._consumed(self.machine.successors(term, store, probe), feed, positions)
        return self.interleavings(node)[0]

    def _consumed(self, states: list[State], feed: Feed, positions: Positions) -> list[Node]:
        index = feed.index
        after = (*positions[:index], positions[index] + 1, *positions[index + 1 :])
        if after[index] == feed.length:
            return [self.node(state, after) for state in states]
        return [(term, store, after) for term, store in states]

    def has_started(self, feed: Feed, positions: Positions) -> bool:
        return True

    def meets_foreign_event(self, positions: Positions) -> bool:
        """Whether some log's next event has an action that occurs nowhere in the model."""
        foreign = ~self.machine.start[0].actions
        going = (feed for feed in self.feeds if positions[feed.index] < feed.length)
        return any(feed.label(positions[feed.index]) & foreign for feed in going)

    def is_hopeless(self, node: Node, feed: Feed) -> bool:
        """Whether the feed's next event, which is not enabled, never will be."""
        term, store, positions = node
        probe = feed.probe(positions[feed.index])
        if probe.label & ~term.actions:
            return True
        if not self.has_started(feed, positions):
            return False
        return not self._independence.is_latent((term, store), feed, probe, enabled=False)

    def interleavings(self, node: Node) -> tuple[list[Node], bool]:
        """The moves that consume an event, and whether no other move need be tried."""
        term, store, positions = node
        machine, is_latent = self.machine, self._independence.is_latent
        # Guessing would seldom end if it did not give up on an event that can never happen.
        reduces = machine.fast or self.guesses
        enabled = machine.rules.first_labels(term) if self._joint_actions else None
        nodes: list[Node] = []
        blocked = []
        for _, index, feed in self._in_turn(positions):
            probe = feed.probe(positions[index])
            worth_trying = enabled is None or probe.label in enabled
            if not (worth_trying and (states := machine.successors(term, store, probe))):
                blocked.append(feed)
                continue
            consumed = self._consumed(states, feed, positions)
            may_force = reduces and self.has_started(feed, positions)
            if may_force and not is_latent(node[:2], feed, probe, True):
                return consumed, True
            nodes += consumed
        if reduces and any(self.is_hopeless(node, feed) for feed in blocked):
            return [], True
        for label in sorted(enabled or ()):
            if label.bit_count() > 1:
                nodes += self._joint_moves(node, label)
        return nodes, False

    def _in_turn(self, positions: Positions) -> list[tuple[float, int, Feed]]:
        """The logs that go on, in an order that keeps few messages in flight.

        The one that is furthest behind goes first. Among three or more that is too coarse, so
        receptions go first, and then the emissions that a reception waits for.
        """
        waiting = sorted(
            [
                (positions[feed.index] / feed.length, feed.index, feed)
                for feed in self.feeds
                if positions[feed.index] < feed.length
            ]
        )
        if len(waiting) > 2:
            heads = {index: feed.action(positions[index]) for _, index, feed in waiting}
            awaited = {head.message for head in heads.values() if head.direction == "?"}
            ranks = {
                index: (head.direction == "!") + (head.message not in awaited)
                for index, head in heads.items()
            }
            waiting.sort(key=lambda entry: ranks[entry[1]])
        return waiting

    def _joint_moves(self, node: Node, label: int) -> Iterator[Node]:
        """A synchronous step that is written in several logs, or seen only in part."""
        term, store, positions = node
        if label not in self._parts:
            parts = zip(self.feeds, (label & own for own in self._actions), strict=True)
            self._parts[label] = [(feed, part) for feed, part in parts if part]
        ways = [self._ways(feed, part, positions) for feed, part in self._parts[label]]
        for seen in product(*ways):
            consumed = [part for part, taken in zip(self._parts[label], seen, strict=True) if taken]
            observed = sum(part for _, part in consumed)
            whole_in_one_log = observed == label and len(consumed) == 1
            if not consumed or whole_in_one_log or not (observed == label or self.guesses):
                continue
            after = list(positions)
            for feed, _ in consumed:
                after[feed.index] += 1
            self.machine.budget.check()
            for state in self.machine.successors(term, store, self.machine.probe(label)):
                yield self.node(state, tuple(after))

    def _ways(self, feed: Feed, part: int, positions: Positions) -> list[bool]:
        """True if the log shows its part of a step next; False if it need not show it."""
        position = positions[feed.index]
        if position == feed.length:
            return [False]
        ways = [True] if feed.label(position) == part else []
        return ways if self.has_started(feed, positions) else [*ways, False]


class ErasingMoves(Moves):
    """A log that has ended has its lifelines erased. This finds every multi-prefix, and more.

    `most_left` is the most logs that were still going when something was erased.
    """

    most_left = 0

    def node(self, state: State, positions: Positions) -> Node:
        ended = state[0].lifelines & self.ended(positions)
        if ended:
            left = sum(positions[feed.index] < feed.length for feed in self.feeds)
            self.most_left = max(self.most_left, left)
        return self.machine.eraser.erase(state[0], ended), state[1], positions
