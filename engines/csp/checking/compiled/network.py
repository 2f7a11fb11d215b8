"""A process as components, and the rules by which the operators above them let them move."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain, product
from math import prod
from typing import NamedTuple, TypeAlias

from engines.csp.checking.compiled.components import Component
from engines.csp.checking.system import TAU, TICK, Move, NotCompilable, State, System
from engines.csp.semantics.parallel import Parallel
from engines.csp.semantics.states import TERMINATED

# The components that move together, each with its own label for the move.
Rule: TypeAlias = tuple[tuple[int, int], ...]
# The rules for each label that a part of the network shows to the outside.
Rules: TypeAlias = dict[int, list[Rule]]

_MOST_RULES = 200_000
# Labels below 0 are the network's own. A part that has terminated says so with a move that
# changes nothing.
ENDED = -1


class _Operator(NamedTuple):
    """A parallel has a `flag`: a component that notes when the whole of it has terminated."""

    state: State
    operands: list[Part]
    flag: int | None


Part: TypeAlias = _Operator | int  # A number is a component's position.


class Network:
    def __init__(self, system: System, start: State, poll: Callable[[], None]) -> None:
        self._system, self._poll = system, poll
        self.components: list[Component] = []
        self._root = self._build(start)

    def _build(self, start: State) -> Part:
        return self._split(start)

    def _split(self, state: State) -> Part:
        operands = [self._split(operand) for operand in self._system.operands(state)]
        if not operands:
            return self._add(Component(state, self._own_moves))
        is_parallel = isinstance(state, Parallel)
        flag = self._add(Component(state, self._flag_moves)) if is_parallel else None
        return _Operator(state, operands, flag)

    def _add(self, component: Component) -> int:
        self.components.append(component)
        return len(self.components) - 1

    def _own_moves(self, state: State) -> Sequence[Move]:
        if state is TERMINATED:
            return [(ENDED, state)]
        return self._system.moves_alone(state)

    def _flag_moves(self, state: State) -> Sequence[Move]:
        return [(ENDED if state is TERMINATED else TICK, TERMINATED)]

    def rules(self) -> Rules:
        """The rules for the labels that the components have shown so far."""
        return {label: rules for label, rules in self._all_rules().items() if label != ENDED}

    def _all_rules(self) -> Rules:
        return self._rules_of(self._root)

    def _rules_of(self, part: Part) -> Rules:
        if isinstance(part, int):
            return {label: [((part, label),)] for label in self.components[part].alphabet}
        self._poll()
        operands = [self._rules_of(operand) for operand in part.operands]
        rules = self._silent_and_final_rules(operands, part.flag)
        offers = [[label for label in operand if label > TICK] for operand in operands]
        count = 0
        for label, parties in self._system.wiring(part.state, offers):
            choices = [operands[position][own_label] for position, own_label in parties]
            count += prod(map(len, choices))
            if count > _MOST_RULES:
                raise NotCompilable
            rules.setdefault(label, []).extend(_joined(choices))
        return rules

    def _silent_and_final_rules(self, operands: list[Rules], flag: int | None) -> Rules:
        if flag is None:
            return {label: rules for label, rules in operands[0].items() if label <= TICK}
        silent = [operand.get(label, []) for operand in operands for label in (TAU, TICK)]
        rules: Rules = {TAU: list(chain.from_iterable(silent))}
        if all(ENDED in operand for operand in operands):
            ended = [operand[ENDED] for operand in operands]
            rules[TICK] = _joined([*ended, [((flag, TICK),)]])
            rules[ENDED] = [((flag, ENDED),)]
        return rules

    def state_of(self, numbers: Sequence[int]) -> State:
        """The process in which each component is in its numbered state."""
        return self._rebuild(self._root, numbers)

    def _rebuild(self, part: Part, numbers: Sequence[int]) -> State:
        if isinstance(part, int):
            return self.components[part].states[numbers[part]]
        operands = [self._rebuild(operand, numbers) for operand in part.operands]
        ended = operands[0] is TERMINATED if part.flag is None else numbers[part.flag]
        return TERMINATED if ended else self._system.with_operands(part.state, operands)


def _joined(choices: Sequence[Sequence[Rule]]) -> list[Rule]:
    return [tuple(chain.from_iterable(rules)) for rules in product(*choices)]
