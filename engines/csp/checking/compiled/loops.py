"""Finds a loop of internal moves among millions, as `cycles.diverging` does among few."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from engines.csp.checking.compiled.arrays import Growing, Integers, spread
from engines.csp.checking.searching import lasso

_NUMBER_BITS = 32
_NUMBER_MASK = (1 << _NUMBER_BITS) - 1
_BATCH = 2**16


class SilentMoves:
    """The internal moves between numbered states, in the order of their sources."""

    def __init__(self, poll: Callable[[], None]) -> None:
        self._poll = poll
        self._targets, self._bounds = Growing(np.int32), Growing()
        self._bounds.extend([0])
        self._leads_back = False

    def add(self, count: int, sources: Integers, targets: Integers) -> None:
        """The moves of the next `count` states; `sources` are positions among those."""
        first = len(self._bounds) - 1
        self._leads_back |= bool((targets <= first + sources).any())
        self._bounds.extend(len(self._targets) + np.bincount(sources, minlength=count).cumsum())
        self._targets.extend(np.sort(sources << _NUMBER_BITS | targets) & _NUMBER_MASK)

    def loop(self, state_count: int) -> tuple[int, list[int], int] | None:
        """The first state that diverges, with its `lasso`."""
        # A loop cannot lead to higher numbers all the way round.
        if not self._leads_back:
            return None
        endless = self._diverging(state_count)
        if not endless.any():
            return None
        bounds, targets = self._bounds.values, self._targets.values

        def successors(state: int) -> list[int]:
            self._poll()
            return [int(to) for to in targets[bounds[state] : bounds[state + 1]] if endless[to]]

        first = int(endless.argmax())
        return first, *lasso(first, successors)

    def _diverging(self, state_count: int) -> Integers:
        """For each state, how many of its moves lead to a state that diverges."""
        remaining = np.zeros(state_count, np.int64)
        remaining[: len(self._bounds) - 1] = np.diff(self._bounds.values)
        starts, counts, sources = self._by_target(remaining)
        pending = [((remaining == 0) & (counts > 0)).nonzero()[0]]
        while pending:
            self._poll()
            removed = pending.pop()
            if len(removed) > _BATCH:
                pending.append(removed[_BATCH:])
                removed = removed[:_BATCH]
            before = sources.take(spread(starts.take(removed), counts.take(removed))[1])
            np.subtract.at(remaining, before, 1)
            if len(before):
                pending.append(np.unique(before[remaining.take(before) == 0]))
        return remaining

    def _by_target(self, move_counts: Integers) -> tuple[Integers, Integers, Integers]:
        """Where each state's incoming moves start, how many there are, and their sources."""
        moves = self._targets.values.astype(np.int64)
        counts = np.bincount(moves, minlength=len(move_counts))
        self._poll()
        moves <<= _NUMBER_BITS
        moves |= np.repeat(np.arange(len(move_counts), dtype=np.int32), move_counts)
        self._poll()
        moves.sort()
        moves &= _NUMBER_MASK
        return np.cumsum(counts) - counts, counts, moves
