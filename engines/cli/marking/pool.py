"""Runs one command per file in child processes. A child that hangs or dies costs one row."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import wait
from typing import Any, NamedTuple

from engines.cli.commands import Context, Exit
from engines.cli.main import parse_arguments, run_command
from engines.cli.marking.rows import Row
from engines.core import ChildProcess

# Beyond its time limit, for a child to start and to say what it has found.
_GRACE_SECONDS = 5.0


class Task(NamedTuple):
    file: str
    words: Sequence[str]


class Limits(NamedTuple):
    seconds: float
    memory_bytes: int


def check_file(task: Task, limits: Limits) -> Row:
    started = time.monotonic()
    # A command may give each assertion the whole time, so the file's limit cancels it too.
    deadline = started + limits.seconds + 0.1
    context = Context(limits.seconds, limits.memory_bytes, lambda: time.monotonic() > deadline)
    report = run_command(parse_arguments(task.words), context)
    return Row.from_report(task.file, report, time.monotonic() - started)


def run_tasks(
    tasks: Sequence[Task],
    limits: Limits,
    children: int,
    cancelled: Callable[[], bool],
    check: Callable[[Task, Limits], Row] = check_file,
) -> Iterator[Row]:
    """Rows in the order they are finished. After a cancel, the rest are unknown."""
    waiting = deque(tasks)
    slots = [_Slot(check, limits) for _ in range(min(children, len(tasks)))]
    try:
        while not cancelled() and (waiting or any(slot.task for slot in slots)):
            for slot in slots:
                if waiting and slot.task is None:
                    slot.start(waiting.popleft())
            wait([slot.child.channel for slot in slots if slot.task and slot.child], timeout=0.1)
            yield from filter(None, [slot.finished_row() for slot in slots])
        for task in filter(None, [*(slot.task for slot in slots), *waiting]):
            yield Row(task.file, Exit.UNDECIDED, "unknown", "interrupted")
    finally:
        for slot in slots:
            slot.end_child()


def _serve(channel: Any, check: Callable[[Task, Limits], Row], limits: Limits) -> None:
    while True:
        channel.send(check(channel.recv(), limits))


class _Slot:
    def __init__(self, check: Callable[[Task, Limits], Row], limits: Limits) -> None:
        self.task: Task | None = None
        self._check, self._limits = check, limits
        self.child: ChildProcess | None = None
        self._started = 0.0

    def start(self, task: Task) -> None:
        if self.child is None or not self.child.alive:
            self.end_child()
            self.child = ChildProcess(_serve, self._check, self._limits)
        self.task, self._started = task, time.monotonic()
        self.child.channel.send(task)

    def finished_row(self) -> Row | None:
        if self.task is None or self.child is None:
            return None
        file, seconds = self.task.file, time.monotonic() - self._started
        row: Row
        try:
            if self.child.channel.poll():
                row = self.child.channel.recv()
            elif seconds > self._limits.seconds + _GRACE_SECONDS:
                row = Row(file, Exit.UNDECIDED, "unknown", "the time limit was reached", seconds)
            else:
                return None
        except (EOFError, OSError):
            row = Row(file, Exit.BAD_INPUT, "error", "the engine crashed on this file", seconds)
        self.task = None
        # A file that ran into a limit may leave the child too large for the next one.
        if row.exit is Exit.UNDECIDED or not row.result:
            self.end_child()
        return row

    def end_child(self) -> None:
        if self.child:
            self.child.end()
            self.child = None
