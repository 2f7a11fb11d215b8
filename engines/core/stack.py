"""A stack deep enough for nested models and for recursive functions in them.

Every entry point (command line, child process) runs engines this way. An engine still
turns RecursionError into a located error.
"""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

RECURSION_LIMIT = 100_000
# Windows refuses 256 MB and more. The pages are only touched when they are needed.
_STACK_BYTES = 255 * 2**20
# Engines keep millions of small objects. Python's default spends half a run scanning them.
_COLLECTION_THRESHOLDS = (50_000, 20, 100)

Result = TypeVar("Result")


def start_with_deep_stack(work: Callable[[], None]) -> threading.Thread:
    """Start `work` on a daemon thread that can reach RECURSION_LIMIT."""
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    usual = threading.stack_size(_STACK_BYTES)
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    threading.stack_size(usual)
    return thread


def with_deep_stack(work: Callable[[], Result]) -> Result:
    """Wait for the result of `work`, or raise what it raised."""
    results: list[Result] = []
    problems: list[BaseException] = []

    def attempt() -> None:
        try:
            results.append(work())
        except BaseException as problem:
            problems.append(problem)

    start_with_deep_stack(attempt).join()
    if problems:
        raise problems.pop()
    return results.pop()
