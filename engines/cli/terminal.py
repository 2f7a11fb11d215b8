"""The person at the terminal: a progress bar, questions, and Ctrl-C."""

from __future__ import annotations

import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from engines.core import Progress, start_with_deep_stack

_QUIET_SECONDS = 0.5
_GRACE_SECONDS = 3.0


class Terminal:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._interrupted_at: float | None = None
        self._bar: Any = None

    def interrupted(self) -> bool:
        return self._interrupted_at is not None

    def show_progress(self, progress: Progress) -> None:
        if time.monotonic() - self._started < _QUIET_SECONDS:
            return
        if self._bar is None:
            from tqdm import tqdm

            tqdm.set_lock(threading.RLock())  # Its default lock starts a helper process.
            self._bar = tqdm(leave=False, file=sys.stderr, dynamic_ncols=True)
        measured = "{desc} {percentage:3.0f}%|{bar}| {n}/{total} [{elapsed}]"
        self._bar.bar_format = measured if progress.total else "{desc} [{elapsed}]"
        self._bar.total = progress.total
        self._bar.n = progress.done or 0
        self._bar.set_description_str(progress.message)

    def clear_progress(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def ask(self, question: str) -> str | None:
        self.clear_progress()
        print(question, end="", file=sys.stderr, flush=True)
        answer = sys.stdin.readline()
        return answer.strip() if answer and not self.interrupted() else None

    def supervise(self, work: Callable[[], None]) -> None:
        """Run `work`. After Ctrl-C it has a moment to return what it knows."""
        previous = signal.signal(signal.SIGINT, self._interrupt)
        try:
            thread = start_with_deep_stack(work)
            while thread.is_alive() and not self._out_of_patience():
                thread.join(0.1)
        finally:
            signal.signal(signal.SIGINT, previous)
            self.clear_progress()

    def _interrupt(self, _signal: int, _frame: object) -> None:
        self._interrupted_at = self._interrupted_at or time.monotonic()

    def _out_of_patience(self) -> bool:
        since = self._interrupted_at
        return since is not None and time.monotonic() - since > _GRACE_SECONDS
