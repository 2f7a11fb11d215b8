"""Small containers of integers that are read and filled many entries at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.signedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]

_LARGEST_DENSE_INDEX = 2**16


class Growing:
    """An array that is extended at its end."""

    def __init__(self, kind: type[np.signedinteger[Any]] = np.int64) -> None:
        self._room: Integers = np.empty(16, kind)
        self.values = self._room[:0]

    def __len__(self) -> int:
        return len(self.values)

    def extend(self, more: Integers | Sequence[int]) -> None:
        old, new = len(self.values), len(self.values) + len(more)
        if new > len(self._room):
            self._room = np.empty(2 * new, self._room.dtype)
            self._room[:old] = self.values
        self._room[old:new] = more
        self.values = self._room[:new]


def spread(starts: Integers, counts: Integers) -> tuple[Integers, Integers]:
    """Every member of the ranges `start, start + 1, ...`, after the position of its range."""
    owners = np.repeat(np.arange(len(counts)), counts)
    offsets = starts - (np.cumsum(counts) - counts)
    return owners, offsets.take(owners) + np.arange(len(owners))


class Index:
    """Finds the entries that have given keys. `keys` are sorted.

    If all keys that will be asked for are below a small `limit`, it uses a table.
    """

    def __init__(self, keys: Integers, limit: int | None = None) -> None:
        self._keys = keys
        self._dense = False
        if limit is not None and limit <= max(_LARGEST_DENSE_INDEX, 4 * len(keys)):
            self._dense = True
            self._counts = np.bincount(keys, minlength=limit)
            self._starts = np.cumsum(self._counts) - self._counts
            self._present = self._counts > 0
            self._unique = np.count_nonzero(self._present) == len(keys)

    def find(self, wanted: Integers) -> tuple[Integers, Integers]:
        """For each match, its position in `wanted` and its entry."""
        if not self._dense:
            starts = self._keys.searchsorted(wanted)
            return spread(starts, self._keys.searchsorted(wanted, "right") - starts)
        positions = self._present.take(wanted).nonzero()[0]
        wanted = wanted.take(positions)
        if self._unique:
            return positions, self._starts.take(wanted)
        owners, entries = spread(self._starts.take(wanted), self._counts.take(wanted))
        return positions.take(owners), entries
