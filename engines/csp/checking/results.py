"""What a check answers. Results hold only text and numbers, so they can be kept and pickled."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from engines.core import Diagnostic, StopReason
from engines.csp.tracking.routes import Route

TERMINATION = "✓"


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNKNOWN = "unknown"


class Flaw(StrEnum):
    """What is wrong at the end of a counterexample."""

    TRACE = "trace"
    REFUSAL = "refusal"
    DEADLOCK = "deadlock"
    DIVERGENCE = "divergence"
    NONDETERMINISM = "nondeterminism"
    MISSING_TRACE = "missing trace"
    ERROR = "error"


@dataclass(frozen=True)
class Counterexample:
    """A run of the checked process, which `replay` turns into a track.

    `trace` has its visible events, up to and including one that is not allowed. `events` are
    those that the flaw is about: not allowed, refused, or hidden in the loop; TERMINATION
    may be among them. `offered` is what a refusing state offers instead. `route` has every
    step, and its last `loop_length` go once round the loop of a divergence.
    """

    kind: Flaw
    trace: tuple[str, ...]
    events: tuple[str, ...]
    offered: tuple[str, ...]
    route: Route
    loop_length: int = 0


@dataclass(frozen=True)
class CheckResult:
    """`sentence` explains the verdict.

    An unknown verdict has a `stop_reason`, or else an error among its `diagnostics`; then a
    counterexample of kind Flaw.ERROR may lead to the error.
    A `not` assertion that passes keeps the counterexample to what it denies.
    """

    text: str
    line: int
    verdict: Verdict
    sentence: str
    states: int = 0
    transitions: int = 0
    seconds: float = 0.0
    counterexample: Counterexample | None = None
    stop_reason: StopReason | None = None
    diagnostics: tuple[Diagnostic, ...] = ()
    compiled: bool = False
