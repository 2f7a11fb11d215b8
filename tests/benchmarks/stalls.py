"""How long the window is busy between two ticks of a 10 ms timer, in CPU time."""

import time
from itertools import pairwise


def longest_stall(action, panel):
    """The seconds until the action's jobs are done, and the longest stall in milliseconds."""
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer, ticks = QEventLoop(), QTimer(interval=10), [time.process_time()]

    def tick():
        ticks.append(time.process_time())
        if not panel.worker.busy and len(ticks) > 3:
            loop.quit()

    started = time.perf_counter()
    timer.timeout.connect(tick)
    timer.start()
    action()
    loop.exec()
    timer.stop()
    stall = max(later - earlier for earlier, later in pairwise(ticks))
    return time.perf_counter() - started, 1000 * stall
