"""The list of commands, and what a command's module is given and gives back.

A module `engines.cli.<name>` has `add_arguments(parser)` and
`run(arguments, context) -> Report`. It raises InputError for bad input and prints nothing.
"""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from engines.core import Budget, Diagnostic, InputError, Progress

PROGRAM = "triptych-cli"

COMMANDS = {
    "track": "run a CSP process and record its track",
    "slice": "run a CSP process and slice its track",
    "check": "check the assertions of a CSP file",
    "eval": "evaluate an expression in a CSP file",
    "analyze": "check a trace or a log against an interaction model",
    "explore": "list the traces of an interaction model",
    "draw": "draw an interaction model as a sequence diagram",
    "generate": "write traces, prefixes and mutants of an interaction model",
    "experiment": "time the analysis of generated traces",
    "prove": "prove or falsify the properties of a Lustre node",
    "simulate": "run a Lustre node on given inputs",
    "batch": "check many files at once",
}


class Exit(IntEnum):
    HOLDS = 0
    REFUTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3


@dataclass(frozen=True)
class Report:
    """A command's result: `text` for people, `data` for --json."""

    exit: Exit
    text: str = ""
    data: Mapping[str, object] = field(default_factory=dict)
    diagnostics: Sequence[Diagnostic] = ()

    def as_json(self) -> dict[str, object]:
        return {**self.data, "diagnostics": [each.as_json() for each in self.diagnostics]}


@dataclass(frozen=True)
class Context:
    """What a command knows of its surroundings.

    `ask` is None unless a person is at the terminal. It returns None when they give up.
    """

    timeout: float | None
    memory_bytes: int
    cancelled: Callable[[], bool]
    on_progress: Callable[[Progress], None] | None = None
    ask: Callable[[str], str | None] | None = None

    def budget(self, default_seconds: float | None = None) -> Budget:
        """A budget that starts now, with --timeout or else the default."""
        seconds = default_seconds if self.timeout is None else self.timeout
        return Budget(seconds, self.memory_bytes, self.cancelled, self.on_progress)


def usage_error(message: str) -> InputError:
    return InputError.at(PROGRAM, message)


def at_least(minimum: int) -> Callable[[str], int]:
    """An argparse type for whole numbers."""

    def whole_number(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"must be at least {minimum}")
        return int(text)

    whole_number.__name__ = "whole number"  # argparse names the type in its message
    return whole_number


def seconds(text: str) -> float:
    """An argparse type for time limits."""
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be a number of seconds above 0")
    return float(text)
