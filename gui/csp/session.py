"""The run that lives in the child process, and how a new child makes it again."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import replace

from engines import csp
from engines.core import Budget, InputError
from gui.csp.messages import MOST_LISTED, Leg, Move, Recipe, Stand
from gui.csp.outline import Claim
from gui.csp.shipping import Shipper

_MOST_OFFERS_NAMED = 20
_LOOKING_SECONDS = 2


def assertion_of(specification: csp.Specification, claim: Claim) -> csp.Assertion:
    if claim.number is None:
        return specification.assertion(claim.text)
    return specification.assertions[claim.number]


class Session:
    """Raises OutOfBudget if it is stopped before the recipe has been followed to its end."""

    def __init__(self, specification: csp.Specification, recipe: Recipe, budget: Budget) -> None:
        self.identity = recipe.identity
        self.culprits: tuple[int, ...] = ()
        if recipe.refuted:
            claim, counterexample = recipe.refuted
            assertion = assertion_of(specification, claim)
            self.run, self.culprits = csp.replay(specification, assertion, counterexample, budget)
        else:
            self.run = csp.Run(specification, recipe.process, recipe.seed, budget)
        budget.check()
        self.shipper = Shipper(self.run.track)
        for leg in recipe.legs:
            self._repeat(leg, budget)
        if recipe.checksum not in (None, self.checksum):
            message = "this run was lost with the engine's process; run it again"
            raise InputError.at(specification.source.name, message)

    @property
    def step(self) -> int:
        return max(0, len(self.run.track.step_nodes) - 1)

    @property
    def checksum(self) -> int:
        return zlib.crc32(self.run.track.parents, zlib.crc32(self.run.track.lanes))

    def seek(self, step: int, budget: Budget) -> None:
        if step != self.step:
            self.run.seek(step, budget)
        if step != self.step:
            budget.check()

    def make(self, move: Move, budget: Budget, on_growth: Callable[[], None] | None = None) -> None:
        self.shipper.branch_here()
        if move.option is None:
            self.run.advance(budget, move.random_events, on_growth=on_growth)
        else:
            self.run.take(move.option, move.event, budget)

    def stand(self) -> Stand:
        """With a budget of its own, since a run that was stopped can still be looked at."""
        run, budget = self.run, Budget(_LOOKING_SECONDS)
        summary = run.summary()
        blocks = run.blocks(budget) if summary.outcome == "deadlock" else ()
        positions = [
            replace(position, offers=_first_few(position.offers))
            for position in run.positions(budget)[:MOST_LISTED]
        ]
        return Stand(
            summary,
            len(run.track.lines),
            run.options(budget)[:MOST_LISTED] if summary.outcome != "error" else (),
            tuple(positions),
            blocks[:MOST_LISTED],
            run.frontier(),
        )

    def _repeat(self, leg: Leg, budget: Budget) -> None:
        self.seek(leg.start, budget)
        if leg.end > leg.start:
            arrived = Budget(cancelled=lambda: self.step >= leg.end or bool(budget.exhausted()))
            self.make(leg.move, budget if leg.move.option is not None else arrived)
            budget.check()
            self.seek(leg.end, budget)


def _first_few(offers: tuple[str, ...]) -> tuple[str, ...]:
    more = len(offers) - _MOST_OFFERS_NAMED
    return offers if more <= 1 else (*offers[:_MOST_OFFERS_NAMED], f"{more:,} more")
