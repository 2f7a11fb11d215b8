"""Child processes that never outlive their parent."""

from __future__ import annotations

import contextlib
import os
import signal
import threading
from collections.abc import Callable

from engines.core.solver_library import use_packaged_z3
from engines.core.stack import with_deep_stack


def available_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def serve_parent(work: Callable[..., None], *arguments: object) -> None:
    """The target of every child process: `Process(target=serve_parent, args=(work, ...))`.

    The child leaves Ctrl-C to its parent, has a deep stack, and ends when the parent does.
    """
    import multiprocessing

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    use_packaged_z3()
    parent = multiprocessing.parent_process()

    def end_with_parent() -> None:
        if parent:
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    # A closed pipe only means that the parent no longer wants the answer.
    with contextlib.suppress(EOFError, ConnectionError):
        with_deep_stack(lambda: work(*arguments))


def end_process_tree(process_id: int) -> None:
    """Kill a child process and its descendants. The caller still joins the child."""
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        root = psutil.Process(process_id)
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
