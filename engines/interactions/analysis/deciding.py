"""Which searches to run, and what their findings prove.

1. Consume the logs exactly. This decides "accepted" and "prefix".
2. If that grows large, check each log alone: one log that fails alone settles it.
3. Erase the lifelines of logs that have ended. This finds every multi-prefix, so it can refute.
4. Where erasing may allow too much, guess the unobserved steps. This also finds slices.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from engines.interactions.analysis.feeds import Feed
from engines.interactions.analysis.guessing import Guess, GuessingMoves
from engines.interactions.analysis.moves import ErasingMoves, Moves
from engines.interactions.analysis.results import Coverage
from engines.interactions.analysis.searches import (
    Findings,
    Tally,
    Visit,
    best_first,
    depth_first,
    sweep,
)
from engines.interactions.semantics.finishing import can_finish, required_actions
from engines.interactions.semantics.machine import Machine
from engines.interactions.syntax.tree import (
    Fragment,
    Fresh,
    Interaction,
    Kind,
    Literal,
    Message,
    Operator,
    nodes_of,
)
from engines.interactions.terms.compiling import CONCURRENT, acting_ends, lifelines_in
from engines.interactions.traces.events import MultiTrace

BASE_STATES = 1_000_000
STATES_PER_EVENT = 50

_STEPS_PER_STATE = 40
_NARROW = 8
_WIDE = 50_000
_GUESSING_SHARE = 20


@dataclass(frozen=True)
class Outcome:
    """With a `coverage`, `run` explains the logs. Without, they are refuted if `decided`.

    `findings` hold the nodes from which to explain it.
    """

    coverage: Coverage | None
    decided: bool
    findings: Findings
    run: Visit | None = None
    while_guessing: bool = False


class Decision:
    def __init__(
        self, machine: Machine, trace: MultiTrace, max_states: int | None, keeps_trail: bool
    ) -> None:
        self._machine = machine
        self._feeds = [Feed(machine, index, log) for index, log in enumerate(trace.logs)]
        self._events = trace.event_count
        self._limit = max_states or BASE_STATES + STATES_PER_EVENT * self._events
        machine.rules.steps_left = _STEPS_PER_STATE * self._limit
        self._keeps_trail = keeps_trail
        self._prefix: Visit | None = None
        self._may_be_accepted = True
        self._end_unsure = False
        self.exact_moves = Moves(machine, self._feeds, len(self._feeds))
        self.tally = Tally((0,) * len(self._feeds))
        self._root: Visit = (*machine.start, self.tally.furthest), None
        self.tally.trail = self._start(self.exact_moves, self._root)[1]

    @property
    def found_prefix(self) -> bool:
        return self._prefix is not None

    def decide(self, kind: Kind | None, slices: bool) -> Outcome:
        exact, alone = self._exactly(kind)
        if exact.witness and _can_end(exact.witness):
            return Outcome(Coverage.ACCEPTED, True, exact, exact.witness)
        if self._may_be_accepted and not self._is_sure(exact):
            # The trace may yet be accepted, so nothing weaker may be answered.
            return Outcome(None, False, exact)
        if kind is Kind.ACCEPT:
            return Outcome(None, True, alone or exact)
        if self._prefix:
            return Outcome(Coverage.PREFIX, True, exact, self._prefix)
        outcome = Outcome(None, True, alone) if alone else self._multi_prefix(exact)
        if slices and outcome.coverage is None:
            return self._slice()
        return outcome

    def _is_sure(self, findings: Findings) -> bool:
        return findings.refuted or (findings.complete and not self._machine.solver.gave_up)

    def _start(self, moves: Moves, origin: Visit) -> Visit:
        (term, store, positions), trail = origin
        node = moves.node((term, store), positions)
        return node, (trail, None, node) if self._keeps_trail else None

    def _search(
        self, moves: Moves, origin: Visit, suffices: Callable[[Visit], bool], allowance: int
    ) -> Findings:
        findings = Findings(moves, self.tally, suffices, allowance, self._start(moves, origin))
        if not self._machine.fast:
            depth_first(findings)
            return findings
        # With lifelines erased, many ways lead on and any will do, so one is followed at a time.
        sweep(findings, 1 if isinstance(moves, ErasingMoves) else _NARROW)
        is_settled = findings.witness or findings.complete or findings.refuted
        if not is_settled and findings.allowance > 0:
            # Too much was put off to come back to. Going all abreast needs no such memory.
            findings = Findings(moves, self.tally, suffices, findings.allowance, findings.trunk)
            sweep(findings, _WIDE)
        return findings

    def _can_finish(self, visit: Visit) -> bool:
        answer = can_finish(self._machine, visit[0][:2])
        self._end_unsure = self._end_unsure or answer is None
        return bool(answer)

    def _exactly(self, kind: Kind | None) -> tuple[Findings, Findings | None]:
        """The exact search, and that of a log which refutes the trace all by itself."""
        moves = self.exact_moves
        logged = reduce(or_, (label for feed in moves.feeds for label in feed.labels), 0)
        if kind is not Kind.ACCEPT and required_actions(self._machine.start[0]) & ~logged:
            self._may_be_accepted = False

        def suffices(visit: Visit) -> bool:
            if _can_end(visit):
                return True
            if self._prefix is None and kind is not Kind.ACCEPT and self._can_finish(visit):
                self._prefix = visit
            return self._prefix is not None and not self._may_be_accepted

        if len(moves.feeds) < 2 or not self._machine.fast or self._machine.is_tangled:
            return self._search(moves, self._root, suffices, self._limit), None
        first_try = min(self._limit, 4 * self._events + 2000)
        exact = self._search(moves, self._root, suffices, first_try)
        if exact.witness or exact.complete or exact.refuted:
            return exact, None
        for feed in moves.feeds:
            moves_alone = Moves(self._machine, [feed], len(self._feeds))
            alone = self._search(moves_alone, self._projected(feed), _can_end, self._limit // 10)
            if alone.witness is None and self._is_sure(alone):
                self._may_be_accepted = False
                if kind is Kind.ACCEPT or not alone.finals:
                    return exact, alone
        if self._prefix and not self._may_be_accepted:
            return exact, None
        # Now it only matters whether a multi-prefix is also a prefix, which is worth less work.
        allowance = self._limit if self._may_be_accepted else self._limit // _GUESSING_SHARE
        return self._search(moves, exact.trunk, suffices, allowance), None

    def _projected(self, feed: Feed) -> Visit:
        (term, store, positions), _ = self._root
        return (self._machine.eraser.erase(term, ~feed.lifelines), store, positions), None

    def _multi_prefix(self, exact: Findings) -> Outcome:
        moves = self.exact_moves
        if not moves.cut_short and (self._is_sure(exact) or len(moves.feeds) < 2):
            return Outcome(None, self._is_sure(exact) and not self._end_unsure, exact)
        if not self._machine.is_tangled:
            erasing = ErasingMoves(self._machine, self._feeds, len(self._feeds))
            sure = self.tally.furthest, self.tally.trail
            erased = self._search(erasing, exact.trunk, lambda visit: True, self._limit)
            if erased.witness is None:
                return Outcome(None, self._is_sure(erased), erased)
            if _erasing_is_exact(self._machine, erasing):
                return Outcome(Coverage.MULTI_PREFIX, True, exact, erased.witness)
            self.tally.furthest, self.tally.trail = sure
        return self._guess(self._feeds, exact.trunk, Coverage.MULTI_PREFIX)

    def _slice(self) -> Outcome:
        going = self.exact_moves.feeds
        for feed in going if len(going) > 1 and not self._machine.is_tangled else ():
            alone = self._guess([feed], self._projected(feed), Coverage.SLICE)
            if alone.coverage is None and alone.decided:
                return alone
        return self._guess(self._feeds, self._root, Coverage.SLICE)

    def _guess(self, feeds: Sequence[Feed], origin: Visit, coverage: Coverage) -> Outcome:
        machine = self._machine
        # Without data and sync, an iteration in which nothing was observed can be left out.
        is_simple = not (machine.has_data or machine.has_sync)
        left = sum(feed.length - origin[0][2][feed.index] for feed in feeds)
        most_loops = left * _loop_depth(machine.model.interaction) if is_simple else math.inf
        allowance = min(self._limit, self._limit // _GUESSING_SHARE + 4 * left)
        guesses = [Guess.CAUSES] if is_simple else [Guess.CAUSES, Guess.ALL]
        if any(machine.model.signature.messages.values()):
            guesses.insert(0, Guess.ECHOES)
        machine = machine.counting_loops() if is_simple else machine
        for guess in guesses:
            moves = GuessingMoves(
                machine, feeds, len(self._feeds), guess, coverage is Coverage.SLICE
            )
            start = self._start(moves, origin)
            findings = Findings(moves, self.tally, self._can_finish, allowance, start)
            best_first(findings, most_loops)
            if findings.witness:
                return Outcome(coverage, True, findings, findings.witness)
        decided = self._is_sure(findings) and not self._end_unsure
        return Outcome(None, decided, findings, while_guessing=True)


def _can_end(visit: Visit) -> bool:
    return visit[0][0].can_end


def _loop_depth(node: Interaction) -> int:
    if not isinstance(node, Fragment):
        return 0
    return node.operator.is_loop + max(map(_loop_depth, node.operands))


def _erasing_is_exact(machine: Machine, moves: ErasingMoves) -> bool:
    """Erasing forgets the values that the erased lifelines chose, and order that ran through them.

    That order cannot matter if each lifeline is ordered by the model itself and has its own log.
    """
    if machine.has_sync or any(feed.lifelines.bit_count() > 1 for feed in moves.feeds):
        return False
    nodes = list(nodes_of(machine.model.interaction))
    if any(_constrains_values(node) for node in nodes if isinstance(node, Message)):
        return False
    concurrent = [
        node.operator
        for node in nodes
        if isinstance(node, Fragment)
        and node.operator in CONCURRENT
        and len(lifelines_in(node)) > 1
    ]
    has_coregion = Operator.COREG in concurrent or Operator.LOOP_COREG in concurrent
    return not concurrent or (moves.most_left < 2 and not has_coregion)


def _constrains_values(message: Message) -> bool:
    has_clauses = any(end.before or end.after for end in acting_ends(message))
    return has_clauses or not all(isinstance(part, Fresh | Literal) for part in message.arguments)
