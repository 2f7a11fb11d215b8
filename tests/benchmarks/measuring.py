"""Measuring whole commands, and printing the results (Linux and macOS)."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass

from tests.locations import PROJECT

# An installed program has its bytecode, so a measured one may keep it too.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

_RSS_UNITS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


@dataclass(frozen=True)
class Measurement:
    code: int
    out: str
    wall_seconds: float
    cpu_seconds: float
    peak_mb: float

    @property
    def json(self):
        return json.loads(self.out)


def measure(command, timeout=600.0, cwd=PROJECT):
    """Run a command; at the timeout, it and its descendants are killed."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        child = subprocess.Popen(
            [str(word) for word in command],
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        watchdog = threading.Timer(timeout, _kill_group, [child.pid])
        watchdog.start()
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
        watchdog.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read().decode(errors="replace")
    cpu = usage.ru_utime + usage.ru_stime
    return Measurement(child.returncode, text, wall, cpu, usage.ru_maxrss / _RSS_UNITS_PER_MB)


def measure_cli(*words, timeout=600.0):
    """Measure the whole of `triptych-cli WORDS --json`, start-up included."""
    return measure([sys.executable, "-m", "engines.cli", *words, "--json"], timeout)


def print_table(headings, rows):
    """Print a Markdown table."""
    for row in [headings, ["---"] * len(headings), *rows]:
        print("|", " | ".join(_cell(value) for value in row), "|", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.2f}" if value < 100 else f"{value:,.0f}"
    return f"{value:,}" if type(value) is int else str(value)


def _kill_group(group):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)
