"""A QThread that drives jobs in a child process and brings their messages to the window."""

from __future__ import annotations

import ctypes
import itertools
import multiprocessing
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Qt, QThread, Signal, Slot

from engines.core import ChildProcess, Progress, StopReason
from gui.jobs.child import Failure, Message, serve

# A child that has not noticed Stop by then is killed. One that has may hand over its result.
_NOTICE_SECONDS = 0.4
_HANDOVER_SECONDS = 5.0
_POLL_SECONDS = 0.02
_MOST_UNREAD_MESSAGES = 2


def _ignore(_value: Any) -> None:
    pass


@dataclass(eq=False)
class Job:
    """`function(JobContext, *arguments)` runs in the child, so both must be picklable.

    The callbacks run in the window's thread. A job ends with a result or with a failure.
    """

    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    on_result: Callable[[Any], None] = _ignore
    on_failure: Callable[[Failure], None] = _ignore
    on_partial: Callable[[Any], None] = _ignore
    on_progress: Callable[[Progress], None] = _ignore
    seconds: float | None = None


class Worker(QThread):
    """Runs jobs in order. The child starts with the first and stays until `close`."""

    busy_changed = Signal(bool)
    _received = Signal(int, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._numbers = itertools.count(1)
        self._waiting: deque[Job] = deque()
        self._current: Job | None = None
        self._current_number = 0
        self._requests: SimpleQueue[tuple[Any, ...] | None] = SimpleQueue()
        self._unread = threading.Semaphore(_MOST_UNREAD_MESSAGES)
        self._cancelled_job = multiprocessing.RawValue(ctypes.c_longlong, 0)
        self._noticed_job = multiprocessing.RawValue(ctypes.c_longlong, 0)
        self._child: ChildProcess | None = None
        self._closed = False
        self._received.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._current is not None

    @property
    def process_id(self) -> int | None:
        child = self._child
        return child.process_id if child else None

    def submit(self, job: Job) -> None:
        if self._closed:
            return
        self._waiting.append(job)
        if not self.busy:
            self._start_next()
            self.busy_changed.emit(True)

    def stop(self) -> None:
        """Drop the waiting jobs, and ask the running one for what it has so far."""
        self._waiting.clear()
        self._cancelled_job.value = self._current_number

    def abandon(self) -> None:
        """Stop, and hear no more of the running job."""
        self.stop()
        if self._current:
            self._current = Job(self._current.function)

    def close(self) -> None:
        """End the child and the thread."""
        self._closed = True
        self._waiting.clear()
        self._current = None
        self._requests.put(None)
        if child := self._child:
            child.kill()
        self.wait()

    def _start_next(self) -> None:
        job = self._current = self._waiting.popleft()
        self._current_number = next(self._numbers)
        self._requests.put((self._current_number, job.function, job.arguments, job.seconds))
        if not self.isRunning():
            self.start()

    @Slot(int, object, object)
    def _deliver(self, number: int, message: Message, box: Callable[[], Any]) -> None:
        self._unread.release()
        job, value = self._current, box()
        if job is None or number != self._current_number:
            return
        if message is Message.PROGRESS:
            job.on_progress(value)
        elif message is Message.PARTIAL:
            job.on_partial(value)
        else:
            self._finish(job.on_result if message is Message.RESULT else job.on_failure, value)

    def _finish(self, callback: Callable[[Any], None], value: Any) -> None:
        self._current = None
        if self._waiting:
            self._start_next()
        try:
            callback(value)
        finally:
            if not self.busy and not self._closed:
                self.busy_changed.emit(False)

    # Everything below runs in the worker's own thread.

    def run(self) -> None:
        while (request := self._requests.get()) and not self._closed:
            try:
                self._drive(request)
            except Exception as problem:
                self._end_child()
                self._post(request[0], Message.FAILURE, _lost_child(problem))
        self._end_child()

    def _drive(self, request: tuple[Any, ...]) -> None:
        number = request[0]
        channel = self._live_child().channel
        channel.send(request)
        stop_seen: float | None = None
        while not self._closed:
            if channel.poll(_POLL_SECONDS):
                message, value = channel.recv()
                self._post(number, message, value)
                if message in (Message.RESULT, Message.FAILURE):
                    return
            if self._cancelled_job.value >= number:
                stop_seen = stop_seen or time.monotonic()
                noticed = self._noticed_job.value >= number
                patience = _HANDOVER_SECONDS if noticed else _NOTICE_SECONDS
                if time.monotonic() - stop_seen > patience:
                    self._end_child()
                    self._post(number, Message.FAILURE, Failure.stopped_by(StopReason.CANCELLED))
                    return

    def _post(self, number: int, message: Message, value: Any) -> None:
        while not self._unread.acquire(timeout=_POLL_SECONDS):
            if self._closed:
                return
        # Boxed, because Qt would turn a tuple or a dict into one of its own containers.
        self._received.emit(number, message, lambda: value)

    def _live_child(self) -> ChildProcess:
        if self._child is None or not self._child.alive:
            self._end_child()
            self._child = ChildProcess(serve, self._cancelled_job, self._noticed_job)
        return self._child

    def _end_child(self) -> None:
        child, self._child = self._child, None
        if child:
            child.end()


def _lost_child(problem: Exception) -> Failure:
    sentence = "The engine's process ended unexpectedly. Your file is unharmed; run it again."
    return Failure(sentence, details=repr(problem))
