"""Orders equations so that each comes after those it reads, or explains the cycle."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from engines.core import InputError
from engines.lustre.system import Equation, Variable

_MOST_SHOWN = 8


def in_order(
    reads: Mapping[str, Sequence[str]],
    equations: Mapping[str, Equation],
    variables: Mapping[str, Variable],
) -> list[Equation]:
    """`reads` has the variables that each one needs at the same step. Raises InputError."""
    done: dict[str, None] = {}
    for start in reads:
        path: dict[str, Iterator[str]] = {} if start in done else {start: iter(reads[start])}
        while path:
            name = next(reversed(path))
            needed = next((each for each in path[name] if each in reads and each not in done), None)
            if needed is None:
                done[path.popitem()[0]] = None
            elif needed in path:
                names = list(path)
                raise _cycle(names[names.index(needed) :], equations, variables)
            else:
                path[needed] = iter(reads[needed])
    return [equations[name] for name in done if name in equations]


def _cycle(
    names: list[str], equations: Mapping[str, Equation], variables: Mapping[str, Variable]
) -> InputError:
    names = [name for name in names if variables[name].role.declared] or names
    # The outermost node on the cycle is the one that closes it.
    outermost = min(variables[name].instance for name in names)
    start = next(at for at, name in enumerate(names) if variables[name].instance == outermost)
    first, *others = names[start:] + names[:start]
    shown = [f"'{name}'" for name in others[:_MOST_SHOWN]] + ["..."] * (len(others) > _MOST_SHOWN)
    through = f", through {', '.join(shown)}" if others else ""
    return InputError.at(
        equations[first].span if first in equations else variables[first].span,
        f"causality error: '{first}' depends on itself at the same step{through}; "
        "a cycle must cross a 'pre'",
    )
