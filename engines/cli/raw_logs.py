"""Reading a raw log so that --timeout and Ctrl-C work, whatever its mapping says.

Python cannot interrupt a regular expression in a thread, and one can take years over a single
line. So the user's own expressions run in a child process, which can be ended.
"""

from __future__ import annotations

from typing import Any

from engines.core import (
    Budget,
    InputError,
    OutOfBudget,
    Progress,
    Source,
    StopReason,
    end_process_tree,
    serve_parent,
)
from engines.interactions import LogMapping, Model, MultiTrace, import_log


def read_raw_log(log: Source, mapping: LogMapping, model: Model, budget: Budget) -> MultiTrace:
    """Raises InputError or OutOfBudget."""
    if mapping.takes_linear_time:
        return import_log(log, mapping, model.signature, budget)
    import multiprocessing

    spawner = multiprocessing.get_context("spawn")
    channel, theirs = spawner.Pipe()
    child: Any = spawner.Process(target=serve_parent, args=(_serve, theirs))
    child.start()
    theirs.close()
    try:
        channel.send((log, mapping, model.signature, budget.memory_bytes))
        return _answer(channel, budget)
    except (EOFError, OSError):  # The system ended the child.
        raise OutOfBudget(StopReason.MEMORY) from None
    finally:
        end_process_tree(child.pid)
        child.join()
        channel.close()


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
