"""Packs a state, which is one small number for each field, into 64-bit words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engines.csp.checking.compiled.arrays import Integers
from engines.csp.checking.compiled.numbering import Keys

WORD_BITS = 63  # The sign bit is left alone.
_MOST_SPARE_BITS = 8
_ROOMY_BITS = 20


class Field(NamedTuple):
    word: int
    shift: int
    bits: int


class Layout:
    """Room for fields with so many values each.

    Bits left over let the fields grow, above all the last, which grows for longest.
    """

    def __init__(self, sizes: Sequence[int]) -> None:
        needed = [max(1, (size - 1).bit_length()) for size in sizes]
        self.fields = _place(needed)
        self.width = self.fields[-1].word + 1
        wishes = [(0, last) for last in range(needed[-1], _ROOMY_BITS)]
        wishes += [(spare, max(needed[-1], _ROOMY_BITS)) for spare in range(_MOST_SPARE_BITS)]
        for spare, last in wishes:
            roomier = _place([*(bits + spare for bits in needed[:-1]), last])
            if roomier[-1].word < self.width:
                self.fields = roomier

    def holds(self, sizes: Sequence[int]) -> bool:
        return all(size <= 1 << field.bits for size, field in zip(sizes, self.fields, strict=True))

    def read(self, states: Keys, position: int) -> Integers:
        word, shift, bits = self.fields[position]
        return (states[word] >> shift) & ((1 << bits) - 1)

    def unpack(self, states: Keys) -> list[Integers]:
        return [self.read(states, position) for position in range(len(self.fields))]

    def flip(self, states: Keys, position: int, changes: Integers) -> None:
        """Change a field in place; `changes` is the exclusive or of its old and new values."""
        word, shift, _ = self.fields[position]
        np.bitwise_xor(states[word], changes << shift, out=states[word])

    def repack(self, states: Keys, old: Layout) -> Keys:
        packed = [np.zeros(len(states[0]), np.int64) for _ in range(self.width)]
        for position in range(len(self.fields)):
            self.flip(packed, position, old.read(states, position))
        return packed


def _place(widths: Sequence[int]) -> list[Field]:
    fields = []
    word = shift = 0
    for bits in widths:
        if shift + bits > WORD_BITS:
            word, shift = word + 1, 0
        fields.append(Field(word, shift, bits))
        shift += bits
    return fields
