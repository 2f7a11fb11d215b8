"""Reading a raw log so that --timeout and Ctrl-C work, whatever its mapping says.

Python cannot interrupt a regular expression in a thread, and one can take years over a single
line. So the user's own expressions run in a child process, which can be ended.
"""

from __future__ import annotations

from typing import Any

from engines.core import (
    Budget,
    ChildProcess,
    InputError,
    OutOfBudget,
    Progress,
    Source,
    StopReason,
)
from engines.interactions import LogMapping, Model, MultiTrace, import_log


def read_raw_log(log: Source, mapping: LogMapping, model: Model, budget: Budget) -> MultiTrace:
    """Raises InputError or OutOfBudget."""
    if mapping.takes_linear_time:
        return import_log(log, mapping, model.signature, budget)
    child = ChildProcess(_serve)
    try:
        child.channel.send((log, mapping, model.signature, budget.memory_bytes))
        return _answer(child.channel, budget)
    except (EOFError, OSError):  # The system ended the child.
        raise OutOfBudget(StopReason.MEMORY) from None
    finally:
        child.end()


def _answer(channel: Any, budget: Budget) -> MultiTrace:
    while True:
        budget.check()
        message = channel.recv() if channel.poll(0.05) else None
        if isinstance(message, MultiTrace):
            return message
        if isinstance(message, Exception):
            raise message
        if isinstance(message, Progress):
            budget.report(*message)


def _serve(channel: Any) -> None:
    log, mapping, signature, memory_bytes = channel.recv()
    budget = Budget(memory_bytes=memory_bytes, on_progress=channel.send)
    try:
        channel.send(import_log(log, mapping, signature, budget))
    except (InputError, OutOfBudget) as problem:
        channel.send(problem)
