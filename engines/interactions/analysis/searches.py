"""Three orders in which to visit the nodes, and what a visit finds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import Any

from engines.interactions.analysis.moves import Moves, Node, Positions
from engines.interactions.data.store import LOOPS_SLOT, with_slot
from engines.interactions.semantics.bursts import Burst, leading_par
from engines.interactions.terms.bags import Bag

_MOST_KEPT = 64
_MOST_STORED = 100_000
_STATES_AFTER_WITNESS = 100
_STATES_AFTER_REFUTAL = 1000
_NODES_ON_TRAIL = 300
_STEPS_BEFORE_BURST = 32
_LONGEST_STRETCH = 4096
_REPORT_STATES = 512

# How a node was reached: (the trail before, the moves, the node). The moves are None where a
# search starts. A long trail keeps few nodes: of the others it has the hash, or None if there
# was no choice. There is no trail if nobody will replay the search.
Trail = tuple[Any, Moves | None, Node | int | None] | None
Visit = tuple[Node, Trail]


@dataclass
class Tally:
    """Counts across all the searches of one analysis."""

    furthest: Positions
    states: int = 0
    trail: Trail = None


@dataclass
class Findings:
    """One search. It ends at the `witness`: a node at the end of the logs that `suffices`.

    `finals` are nodes at the end of the logs, and `stuck` the dead ends that got
    furthest. `reach` is the furthest position in each log. Every node that matters comes
    after the `trunk`, where no log has been cut short yet. A search that is `refuted` need not
    be `complete` to show that there is no witness.
    """

    moves: Moves
    tally: Tally
    suffices: Callable[[Visit], bool]
    allowance: int
    trunk: Visit
    witness: Visit | None = None
    finals: list[Visit] = field(default_factory=list)
    stuck: list[Visit] = field(default_factory=list)
    reach: Positions = ()
    complete: bool = True
    refuted: bool = False

    def __post_init__(self) -> None:
        self.reach = self.trunk[0][2]
        self._quiet_steps = 0

    def visit(self, node: Node, trail: Trail) -> list[Visit] | None:
        """What follows the node, or None if the search is over."""
        tally, moves = self.tally, self.moves
        if self.allowance <= 0:
            self.complete = self.complete and self.witness is not None
            return None
        self.allowance -= 1
        tally.states += 1
        self._note_progress(node[2], trail)
        if not tally.states % _REPORT_STATES:
            moves.machine.budget.check()
            moves.machine.budget.report("Analysing", sum(tally.furthest), sum(moves.ends))
        if node[2] == moves.ends:
            if len(self.finals) < _MOST_KEPT:
                self.finals.append((node, trail))
            if self.witness is None and self.suffices((node, trail)):
                self.witness = node, trail
                # Other ways to the end of the logs add to what the model may be awaiting.
                curious = moves.machine.fast and not node[0].can_end
                self.allowance = min(self.allowance, _STATES_AFTER_WITNESS * curious)
            return []
        successors = moves.expand(node)
        if not successors:
            self.note_stuck(node, trail)
            if moves.machine.fast and moves.meets_foreign_event(node[2]):
                # No other way gets past it. They only add to what the model expects there.
                self.refuted = True
                self.allowance = min(self.allowance, _STATES_AFTER_REFUTAL)
        if trail is None:
            return [(successor, None) for successor in successors]
        kept = not sum(node[2]) % (1 + sum(moves.ends) // _NODES_ON_TRAIL)
        return [(found, (trail, moves, found if kept else hash(found))) for found in successors]

    def hurry(self, node: Node, trail: Trail) -> Visit:
        """Go as far as a burst gets. Starting one is only worth it after some plain sailing."""
        moves, tally = self.moves, self.tally
        self._quiet_steps += 1
        if self._quiet_steps < _STEPS_BEFORE_BURST or not moves.is_one_log:
            return node, trail
        leading = leading_par(node[0])
        if leading is None or (
            type(leading[0]) is Bag and self._quiet_steps < leading[0].size // 8
        ):
            return node, trail
        self._quiet_steps = 0
        feed, burst = moves.feeds[0], Burst(moves.machine.rules, node[:2], *leading)
        position, before = node[2][feed.index], node[2]
        stretch = min(_LONGEST_STRETCH, _STEPS_BEFORE_BURST + feed.length // _NODES_ON_TRAIL)
        taken = stretch
        while taken == stretch:
            # The last event is left to the moves, which know what the end of a log means.
            end = min(position + stretch, position + self.allowance, feed.length - 1)
            taken = burst.run(map(feed.probe, range(position, end)))
            position += taken
            positions = (*before[: feed.index], position, *before[feed.index + 1 :])
            if taken and trail:
                for _ in range(taken - 1):
                    trail = trail, moves, None
                trail = trail, moves, (*burst.state(), positions)
            self.allowance -= taken
            tally.states += taken
            self._note_progress(positions, trail)
            moves.machine.budget.report("Analysing", position, feed.length)
        return (node if positions == before else (*burst.state(), positions)), trail

    def _note_progress(self, positions: Positions, trail: Trail) -> None:
        if sum(positions) > sum(self.tally.furthest):
            self.tally.furthest, self.tally.trail = positions, trail

    def note_stuck(self, node: Node, trail: Trail) -> None:
        self.reach = tuple(map(max, self.reach, node[2]))
        lead = sum(node[2]) - sum(self.stuck[0][0][2]) if self.stuck else 1
        if lead > 0:
            self.stuck = [(node, trail)]
        elif lead == 0 and len(self.stuck) < _MOST_KEPT:
            self.stuck.append((node, trail))


def depth_first(findings: Findings) -> None:
    """The textbook search. It remembers nothing, so it may meet a node again and again."""
    waiting = [findings.trunk]
    while waiting and (successors := findings.visit(*waiting.pop())) is not None:
        waiting += reversed(successors)


def sweep(findings: Findings, width: int) -> None:
    """Advance up to `width` nodes side by side, merging equal ones; come back for the others.

    While all fit, nothing behind is remembered, and memory does not grow with the trace.
    """
    layer = [findings.trunk]
    deferred: list[Visit] = []
    seen: set[Node] = set()
    while layer or deferred:
        if not layer:
            layer, deferred[-width:] = deferred[-width:], []
        elif len(layer) == 1 and not seen:
            layer = [findings.hurry(*layer[0])]
            if findings.complete and not findings.moves.cut_short:
                findings.trunk = layer[0]
        following: list[Visit] = []
        for node, trail in layer:
            successors = findings.visit(node, trail)
            if successors is None:
                return
            following += successors
        if seen or len(following) > 1:
            fresh = {node: trail for node, trail in following if node not in seen}
            following = list(fresh.items())
            if findings.complete and (seen or len(following) > width):
                seen.update(fresh)
                deferred += reversed(following[width:])
            if len(seen) > _MOST_STORED:
                findings.complete = False
                seen, deferred = set(), []
        layer = following[:width]


def best_first(findings: Findings, most_loops: float) -> None:
    """For moves that guess: prefer nodes that are far along, and have not been guessing long."""
    order = count()
    waiting = [(0, 0, 0, findings.trunk)]
    fewest_loops: dict[Node, int] = {}
    while waiting:
        _, _, guessed, (node, trail) = heappop(waiting)
        successors = findings.visit(node, trail)
        if successors is None:
            return
        if successors:
            findings.note_stuck(node, trail)
        for visit in successors:
            term, store, positions = visit[0]
            key, loops = (term, with_slot(store, LOOPS_SLOT, 0), positions), store[LOOPS_SLOT]
            if loops <= most_loops and loops < fewest_loops.get(key, loops + 1):
                fewest_loops[key] = loops
                guesses = guessed + 1 if positions == node[2] else 0
                heappush(waiting, (guesses - 2 * sum(positions), next(order), guesses, visit))
        if len(fewest_loops) > _MOST_STORED + 4 * sum(findings.moves.ends):
            findings.complete = False
            return
