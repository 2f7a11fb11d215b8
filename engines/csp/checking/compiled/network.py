"""A process as components, and the rules by which the operators above them let them move."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, product
from math import prod
from typing import NamedTuple, TypeAlias

from engines.csp.checking.compiled.components import Component
from engines.csp.checking.system import TAU, TICK, Move, NotCompilable, State, System, Wire
from engines.csp.semantics.parallel import Parallel
from engines.csp.semantics.states import TERMINATED

# The components that move together, each with its own label for the move.
Rule: TypeAlias = tuple[tuple[int, int], ...]
# The rules for each label that a part of the network shows to the outside.
Rules: TypeAlias = dict[int, list[Rule]]

# Labels below 0 are the network's own. A part that has terminated says so with a move that
# changes nothing.
ENDED = -1

_MOST_RULES = 200_000


class Operator(NamedTuple):
    """A parallel has a `flag`: a component that notes when the whole of it has terminated.

    `known` holds the rules so far of each operand, and then of the flag.
    """

    state: State
    operands: list[Part]
    flag: int | None
    known: list[Rules]


Part: TypeAlias = Operator | int  # A number is a component's position.


class Network:
    def __init__(self, system: System, start: State, poll: Callable[[], None]) -> None:
        self._system, self._poll = system, poll
        self.components: list[Component] = []
        self._ruled_labels: list[int] = []
        self._root = self._build(start)

    def _build(self, start: State) -> Part:
        return self._split(start)

    def _split(self, state: State) -> Part:
        operands = [self._split(operand) for operand in self._system.operands(state)]
        if not operands:
            return self._add(Component(state, self._own_moves))
        if not isinstance(state, Parallel):
            return Operator(state, operands, None, [{}])
        flag = self._add(Component(state, _flag_moves))
        return Operator(state, operands, flag, [{} for _ in [*operands, flag]])

    def _add(self, component: Component) -> int:
        self.components.append(component)
        self._ruled_labels.append(0)
        return len(self.components) - 1

    def _own_moves(self, state: State) -> Sequence[Move]:
        return [(ENDED, state)] if state is TERMINATED else self._system.moves_alone(state)

    def new_rules(self) -> Iterator[tuple[int, Rule]]:
        """Each rule, after its label, that the components' growth since the last call allows."""
        return self._new_outer_rules(self._root)

    def _new_outer_rules(self, root: Part) -> Iterator[tuple[int, Rule]]:
        for label, rules in self._new_rules(root).items():
            yield from ((label, rule) for rule in rules if label != ENDED)

    def _new_rules(self, part: Part) -> Rules:
        if isinstance(part, int):
            alphabet = self.components[part].alphabet
            labels = islice(reversed(alphabet), len(alphabet) - self._ruled_labels[part])
            self._ruled_labels[part] = len(alphabet)
            return {label: [((part, label),)] for label in reversed(list(labels))}
        below = part.operands if part.flag is None else [*part.operands, part.flag]
        fresh = [self._new_rules(operand) for operand in below]
        if not any(fresh):
            return {}
        rules: Rules = {}
        count = 0
        for label, parties in self._wires(part, fresh):
            self._poll()
            old = [part.known[position].get(own, []) for position, own in parties]
            new = [fresh[position].get(own, []) for position, own in parties]
            for choices in _with_something_new(old, new):
                count += prod(map(len, choices))
                if count > _MOST_RULES:
                    raise NotCompilable
                joined = (tuple(chain.from_iterable(chosen)) for chosen in product(*choices))
                rules.setdefault(label, []).extend(joined)
        for known, added in zip(part.known, fresh, strict=True):
            for label, more in added.items():
                known.setdefault(label, []).extend(more)
        return rules

    def _wires(self, part: Operator, fresh: Sequence[Rules]) -> Iterator[Wire]:
        """At least those in which an operand has fresh rules."""
        count = len(part.operands)
        if part.flag is None:
            yield from ((label, [(0, label)]) for label in (TAU, TICK, ENDED))
        else:
            yield from ((TAU, [(at, label)]) for at in range(count) for label in (TAU, TICK))
            yield TICK, [*((position, ENDED) for position in range(count)), (count, TICK)]
            yield ENDED, [(count, ENDED)]
        changed = {label for added in fresh for label in added if label > TICK}
        offers = [
            sorted((changed & known.keys()) | (changed & added.keys()))
            for known, added in zip(part.known[:count], fresh, strict=False)
        ]
        yield from self._system.wiring(part.state, offers)

    def state_of(self, numbers: Sequence[int]) -> State:
        """The process in which each component is in its numbered state."""
        return self._rebuild(self._root, numbers)

    def _rebuild(self, part: Part, numbers: Sequence[int]) -> State:
        if isinstance(part, int):
            return self.components[part].states[numbers[part]]
        operands = [self._rebuild(operand, numbers) for operand in part.operands]
        ended = operands[0] is TERMINATED if part.flag is None else numbers[part.flag]
        return TERMINATED if ended else self._system.with_operands(part.state, operands)


def _flag_moves(state: State) -> Sequence[Move]:
    return [(ENDED if state is TERMINATED else TICK, TERMINATED)]


def _with_something_new(old: list[list[Rule]], new: list[list[Rule]]) -> Iterator[list[list[Rule]]]:
    """Choices for each party that together give, once each, the combinations not all old."""
    for first_new in range(len(new)):
        if new[first_new]:
            later = [old[at] + new[at] for at in range(first_new + 1, len(new))]
            if all(later):
                yield [*old[:first_new], new[first_new], *later]
        if not old[first_new]:
            return
