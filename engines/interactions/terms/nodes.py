"""Immutable terms. Each knows its hash and its alphabet, so a step touches only what changes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from operator import itemgetter
from typing import Any, final

from engines.interactions.data.effects import Effect, Pattern
from engines.interactions.data.store import BLANK_SLOT, Store
from engines.interactions.data.symbolic import Symbolic
from engines.interactions.syntax.tree import Message

# The `free` lifelines of a chain or loop are those on which it imposes no order.
STRICT = None
WEAK = 0
PARALLEL = -1

# The weight of any term that holds values. No term without values comes near it.
FRAMED = 1 << 60

_MODULUS = 2**61 - 1
_BASE = 0x1F3D5B79A2C4E687

# What a term might do first: (index key, lifelines, ways to sharpen the key with values).
Opening = tuple[Hashable, int, tuple[Pattern, ...]]


class Term:
    """`actions`, `lifelines` and `slots` cover all that the term may still do or use.

    Every one of its traces touches the `certain` lifelines. `weight` measures how much of it
    changes from step to step.
    """

    __slots__ = (
        "_openings",
        "actions",
        "can_end",
        "certain",
        "digest",
        "lifelines",
        "slots",
        "weight",
    )
    actions: int
    lifelines: int
    certain: int
    slots: int
    can_end: bool
    weight: int
    digest: int
    _openings: tuple[Opening, ...] | None

    def __hash__(self) -> int:
        return self.digest

    def __eq__(self, other: Any) -> bool:
        return self is other or (
            type(self) is type(other) and self.digest == other.digest and self._same(other)
        )

    def _same(self, other: Any) -> bool:
        return True

    def _cover(self, parts: Iterable[Term]) -> None:
        self.actions = self.lifelines = self.certain = self.slots = self.weight = 0
        self.can_end = True
        self._openings = None
        for part in parts:
            self.actions |= part.actions
            self.lifelines |= part.lifelines
            self.certain |= part.certain
            self.slots |= part.slots
            self.weight += part.weight
            self.can_end = self.can_end and part.can_end

    def children(self) -> Iterable[Term]:
        return ()

    def avoids(self, lifelines: int) -> bool:
        """Whether some trace of the term leaves these lifelines alone."""
        if not self.lifelines & lifelines:
            return True
        return not self.certain & lifelines and self._may_avoid(lifelines)

    def _may_avoid(self, lifelines: int) -> bool:
        return all(child.avoids(lifelines) for child in self.children())

    def openings(self) -> tuple[Opening, ...]:
        """Covers every first step. A bag finds its members by these."""
        if self._openings is None:
            self._openings = self._find_openings()
        return self._openings

    def _find_openings(self) -> tuple[Opening, ...]:
        return tuple({opening: None for child in self.children() for opening in child.openings()})


def _nothing() -> Term:
    term = Term()
    term._cover(())
    term.digest = 0
    return term


NOTHING = _nothing()


@dataclass(eq=False)
class Origin:
    """The arrows that a leaf stands for. Alike arrows that run in parallel share one."""

    number: int
    is_pending_reception: bool
    messages: list[Message] = field(default_factory=list)


@final
class Leaf(Term):
    """One step on the `own` lifelines. An emission leaves its receptions behind in `then`."""

    __slots__ = ("effect", "label", "origin", "own", "then")

    def __init__(
        self, label: int, own: int, then: Term, effect: Effect | None, origin: Origin
    ) -> None:
        self.label, self.own, self.then, self.effect, self.origin = label, own, then, effect, origin
        self._cover([then])
        self.actions |= label
        self.lifelines |= own
        self.certain |= own
        self.slots |= effect.slots if effect else 0
        self.can_end = False
        self.weight = 1
        self.digest = hash((origin.number, label.bit_length(), label.bit_count(), then.digest))
        self._openings = ((label & -label, own, effect.patterns if effect else ()),)

    def _same(self, other: Leaf) -> bool:
        return self.origin is other.origin and self.label == other.label and self.then == other.then

    def children(self) -> Iterable[Term]:
        return (self.then,)


@final
class Chain(Term):
    """strict, seq or coreg. A long chain is a balanced tree, and equal to any other bracketing."""

    __slots__ = ("free", "height", "left", "right", "scale")
    height: int
    scale: int

    def __init__(self, free: int | None, left: Term, right: Term) -> None:
        self.free, self.left, self.right = free, left, right
        self.actions = left.actions | right.actions
        self.lifelines = left.lifelines | right.lifelines
        self.certain = left.certain | right.certain
        self.slots = left.slots | right.slots
        self.can_end = left.can_end and right.can_end
        self.weight = left.weight + right.weight
        self._openings = None
        # A polynomial hash, because it does not depend on the bracketing.
        height, scale, digest = 0, _BASE, left.digest
        if type(left) is Chain and left.free == free:
            height, scale = left.height, left.scale
        else:
            digest = hash((digest, free or 0, free is None))
        if type(right) is Chain and right.free == free:
            self.height = max(height, right.height) + 1
            self.scale = scale * right.scale % _MODULUS
            self.digest = (digest * right.scale + right.digest) % _MODULUS
        else:
            self.height = height + 1
            self.scale = scale * _BASE % _MODULUS
            self.digest = (
                digest * _BASE + hash((right.digest, free or 0, free is None))
            ) % _MODULUS

    def _same(self, other: Chain) -> bool:
        if self.free != other.free:
            return False
        if self.left == other.left:
            return self.right == other.right
        return all(mine == theirs for mine, theirs in zip_longest(self.links(), other.links()))

    def children(self) -> Iterable[Term]:
        return self.left, self.right

    def links(self) -> Iterator[Term]:
        waiting: list[Term] = [self]
        while waiting:
            term = waiting.pop()
            if type(term) is Chain and term.free == self.free:
                waiting += term.right, term.left
            else:
                yield term

    def lets_pass(self, lifelines: int) -> bool:
        """Whether a step on these lifelines may happen in the right operand."""
        return self.left.can_end if self.free is None else self.left.avoids(lifelines & ~self.free)

    def _find_openings(self) -> tuple[Opening, ...]:
        later = (opening for opening in self.right.openings() if self.lets_pass(opening[1]))
        return tuple(dict.fromkeys((*self.left.openings(), *later)))


@final
class Alt(Term):
    __slots__ = ("options",)

    def __init__(self, options: tuple[Term, ...]) -> None:
        self.options = options
        self._cover(options)
        for option in options:
            self.certain &= option.certain
        self.can_end = any(option.can_end for option in options)
        self.weight = max(option.weight for option in options)
        self.digest = hash(frozenset(options))

    def _same(self, other: Alt) -> bool:
        return frozenset(self.options) == frozenset(other.options)

    def children(self) -> Iterable[Term]:
        return self.options

    def _may_avoid(self, lifelines: int) -> bool:
        return any(option.avoids(lifelines) for option in self.options)


@final
class Loop(Term):
    """Repetition by the chain with these `free` lifelines."""

    __slots__ = ("body", "free", "head_first")

    def __init__(self, body: Term, free: int | None, head_first: bool) -> None:
        self.body, self.free, self.head_first = body, free, head_first
        self._cover([body])
        self.certain = 0
        self.can_end = True
        self.weight = FRAMED if body.weight >= FRAMED else 1
        self.digest = hash((body.digest, free or 0, free is None, head_first))

    def _same(self, other: Loop) -> bool:
        same_order = self.free == other.free and self.head_first == other.head_first
        return same_order and self.body == other.body

    def children(self) -> Iterable[Term]:
        return (self.body,)

    def _may_avoid(self, lifelines: int) -> bool:
        return True


@final
class Sync(Term):
    """Both operands take each `shared` action together."""

    __slots__ = ("left", "right", "shared")

    def __init__(self, shared: int, left: Term, right: Term) -> None:
        self.shared, self.left, self.right = shared, left, right
        self._cover([left, right])
        self.digest = hash((shared, left.digest, right.digest))

    def _same(self, other: Sync) -> bool:
        return (self.shared, self.left, self.right) == (other.shared, other.left, other.right)

    def children(self) -> Iterable[Term]:
        return self.left, self.right


class Layout:
    """Where the values of one iteration of a loop go in the store."""

    def __init__(self, offset: int, size: int) -> None:
        self.offset = offset
        self.size = max(size, 2)  # itemgetter makes no tuple of one
        self.outer_slots = (1 << offset) - 1
        self._keepers: dict[int, Callable[[Store], Store]] = {}

    def frame(self, body: Term, store: Store) -> Term:
        """The body with those of the store's values that it still needs.

        Forgetting the others makes iterations that will behave alike equal.
        """
        live = body.slots >> self.offset
        if not live:
            return body
        keep = self._keepers.get(live)
        if keep is None:
            places = [self.offset + n if live >> n & 1 else BLANK_SLOT for n in range(self.size)]
            keep = self._keepers[live] = itemgetter(*places)
        return Frame(self, keep(store), body)


@final
class Frame(Term):
    """One iteration of a loop, with its scoped variables and the values of messages in flight."""

    __slots__ = ("body", "layout", "values")

    def __init__(self, layout: Layout, values: Store, body: Term) -> None:
        self.layout, self.values, self.body = layout, values, body
        self.actions = body.actions
        self.lifelines = body.lifelines
        self.certain = body.certain
        self.slots = body.slots & layout.outer_slots
        self.can_end = body.can_end
        self.weight = FRAMED
        self.digest = hash((body.digest, values))
        self._openings = None

    def _same(self, other: Frame) -> bool:
        same_values = self.layout is other.layout and self.values == other.values
        return same_values and self.body == other.body

    def children(self) -> Iterable[Term]:
        return (self.body,)

    def around(self, body: Term, values: Store | None = None) -> Term:
        return self.layout.frame(body, (None,) * self.layout.offset + (values or self.values))

    def _find_openings(self) -> tuple[Opening, ...]:
        found = []
        for opening in self.body.openings():
            for pattern in opening[2]:
                if pattern.offset == self.layout.offset:
                    values = pattern.values_in(self.values)
                    if None not in values and Symbolic not in map(type, values):
                        opening = ((opening[0], pattern.positions, values), opening[1], ())
                        break
            found.append(opening)
        return tuple(found)


def alt(options: Iterable[Term]) -> Term:
    distinct: dict[Term, None] = {}
    for option in options:
        distinct.update(dict.fromkeys(option.options if type(option) is Alt else [option]))
    return Alt(tuple(distinct)) if len(distinct) > 1 else next(iter(distinct))


def loop(body: Term, free: int | None, head_first: bool = False) -> Term:
    return Loop(body, free, head_first) if body.actions else NOTHING


def sync(shared: int, left: Term, right: Term) -> Term:
    if not (left.actions | right.actions) & shared and NOTHING in (left, right):
        return left if right is NOTHING else right
    return Sync(shared, left, right)


def chain(free: int | None, left: Term, right: Term) -> Term:
    """Joins two AVL trees, so that a queue of pending receptions costs log n a step."""
    if left is NOTHING or right is NOTHING:
        return right if left is NOTHING else left
    left_height = left.height if type(left) is Chain and left.free == free else 0
    right_height = right.height if type(right) is Chain and right.free == free else 0
    if left_height > right_height + 1 and type(left) is Chain:
        return _balanced(free, left.left, chain(free, left.right, right))
    if right_height > left_height + 1 and type(right) is Chain:
        return _balanced(free, chain(free, left, right.left), right.right)
    return Chain(free, left, right)


def _height(free: int | None, term: Term) -> int:
    return term.height if type(term) is Chain and term.free == free else 0


def _balanced(free: int | None, left: Term, right: Term) -> Term:
    lean = _height(free, left) - _height(free, right)
    if lean > 1 and type(left) is Chain:
        outer, inner = left.left, left.right
        if _height(free, inner) > _height(free, outer) and type(inner) is Chain:
            return Chain(free, Chain(free, outer, inner.left), Chain(free, inner.right, right))
        return Chain(free, outer, Chain(free, inner, right))
    if lean < -1 and type(right) is Chain:
        inner, outer = right.left, right.right
        if _height(free, inner) > _height(free, outer) and type(inner) is Chain:
            return Chain(free, Chain(free, left, inner.left), Chain(free, inner.right, outer))
        return Chain(free, Chain(free, left, inner), outer)
    return Chain(free, left, right)


def folded(join: Callable[[Term, Term], Term], terms: Sequence[Term]) -> Term:
    """Join by halves, so that the result is shallow."""
    if len(terms) < 2:
        return terms[0] if terms else NOTHING
    middle = len(terms) // 2
    return join(folded(join, terms[:middle]), folded(join, terms[middle:]))
