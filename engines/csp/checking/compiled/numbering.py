"""A hash table that numbers keys of one or more words, a batch at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from engines.csp.checking.compiled.arrays import Growing, Integers

# A batch of keys: one array for each word.
Keys = Sequence[Integers]

_EMPTY = -1
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BATCH = 2**17


class Numbering:
    """Open addressing with linear probing. A slot holds a key's number; `words` hold the keys."""

    def __init__(self, width: int, poll: Callable[[], None]) -> None:
        self.words = [Growing() for _ in range(width)]
        self._poll = poll
        self._slots: Integers = np.full(1024, _EMPTY, np.int32)

    def __len__(self) -> int:
        return len(self.words[0])

    def between(self, start: int, end: int) -> Keys:
        return [word.values[start:end] for word in self.words]

    def number(self, keys: Keys) -> tuple[Integers, Integers]:
        """Each key's number, and the positions of the keys that were new, in their order."""
        self._make_room(len(keys[0]))
        slots = self._home_slots(keys)
        numbers, new = self._claim(keys, slots)
        added = [new]
        positions = rest = self._mismatches(keys, numbers)
        while len(rest):
            keys = [word.take(rest) for word in keys]
            slots = (slots.take(rest) + 1) & (len(self._slots) - 1)
            owners, new = self._claim(keys, slots)
            numbers[positions] = owners
            added.append(positions.take(new))
            rest = self._mismatches(keys, owners)
            positions = positions.take(rest)
        return numbers, np.concatenate(added)

    def _claim(self, keys: Keys, slots: Integers) -> tuple[Integers, Integers]:
        """Give each empty slot to one of the keys that want it. Gives owners and winners."""
        owners = self._slots.take(slots).astype(np.int64)
        claimants = (owners == _EMPTY).nonzero()[0]
        if not len(claimants):
            return owners, claimants
        wanted = slots.take(claimants)
        self._slots[wanted] = claimants
        winners = claimants[self._slots.take(wanted) == claimants]
        self._slots[slots.take(winners)] = np.arange(len(self), len(self) + len(winners))
        for stored, word in zip(self.words, keys, strict=True):
            stored.extend(word.take(winners))
        owners[claimants] = self._slots.take(wanted)
        return owners, winners

    def _mismatches(self, keys: Keys, owners: Integers) -> Integers:
        differs = self.words[0].values.take(owners) != keys[0]
        for stored, word in zip(self.words[1:], keys[1:], strict=True):
            differs |= stored.values.take(owners) != word
        positions: Integers = differs.nonzero()[0]
        return positions

    def _home_slots(self, keys: Keys) -> Integers:
        mixed = np.zeros(len(keys[0]), np.uint64)
        for word in keys:
            mixed ^= word.view(np.uint64)
            mixed *= _MULTIPLIER
            mixed ^= mixed >> np.uint64(32)
        mixed *= _MULTIPLIER
        mixed >>= np.uint64(65 - len(self._slots).bit_length())
        return mixed.view(np.int64)

    def _make_room(self, more: int) -> None:
        if 2 * (len(self) + more) > len(self._slots):
            self.rehash(4 * (len(self) + more))

    def rehash(self, room: int) -> None:
        """Put the stored keys, which all differ, into a table with at least so many slots."""
        self._slots = np.full(2 ** room.bit_length(), _EMPTY, np.int32)
        for start in range(0, len(self), _BATCH):
            self._poll()
            slots = self._home_slots(self.between(start, start + _BATCH))
            numbers = np.arange(start, start + len(slots))
            while len(slots):
                free = self._slots.take(slots) == _EMPTY
                self._slots[slots[free]] = numbers[free]
                rest = (self._slots.take(slots) != numbers).nonzero()[0]
                slots = (slots.take(rest) + 1) & (len(self._slots) - 1)
                numbers = numbers.take(rest)

    def converted(self, width: int, convert: Callable[[Keys], Keys]) -> Numbering:
        """The same numbering of keys that are written in another way."""
        other = Numbering(width, self._poll)
        for start in range(0, len(self), _BATCH):
            self._poll()
            batch = convert(self.between(start, start + _BATCH))
            for stored, word in zip(other.words, batch, strict=True):
                stored.extend(word)
        other.rehash(len(self._slots) - 1)
        return other
