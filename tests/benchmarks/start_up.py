"""From starting a command to its window on screen. Needs an X display and xdotool.

python -m tests.benchmarks.start_up /usr/bin/triptych
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from tests.benchmarks.measuring import print_table

STARTS = 5
FIND_WINDOW = ["xdotool", "search", "--onlyvisible", "--name", "Triptych$"]


def seconds_to_window(command):
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        with subprocess.Popen(command, env=os.environ | {"TRIPTYCH_HOME": home}) as program:
            while subprocess.run(FIND_WINDOW, capture_output=True).returncode:
                if program.poll() is not None:
                    sys.exit("The command ended without a window.")
                time.sleep(0.02)
            seconds = time.perf_counter() - started
            program.terminate()
    time.sleep(0.5)  # For the window to go.
    return seconds


def main():
    times = [seconds_to_window(sys.argv[1:]) for _ in range(STARTS)]
    print_table(
        ["first, s", "median, s", "slowest, s"], [[times[0], statistics.median(times), max(times)]]
    )


if __name__ == "__main__":
    main()
