"""`prove` beside JKind on a fixed sample of FMCAD08, each file by both in turn.

With --houdini, it compares Houdini and H-Houdini on the same sample instead.
"""

import argparse
import shlex
import statistics

from tests.benchmarks.lustre_cases import Outcome, fixed_sample, run_case
from tests.benchmarks.measuring import measure, print_table


def run_jkind(command, case, seconds):
    run = measure([*command, "-timeout", round(seconds), case.path], timeout=seconds + 5)
    verdict = "unknown"
    if "VALID PROPERT" in run.out:
        verdict = "falsified" if "INVALID PROPERT" in run.out else "valid"
    return Outcome(case, verdict, None, run.wall_seconds, run.cpu_seconds, run.peak_mb)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    rival = parser.add_mutually_exclusive_group(required=True)
    rival.add_argument("--jkind", metavar="COMMAND", help="such as 'jkind -solver z3'")
    rival.add_argument("--houdini", action="store_true")
    parser.add_argument("--files", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    seconds = arguments.seconds
    if arguments.houdini:
        tools = {
            "Houdini": lambda case: run_case(case, seconds, "--engine", "houdini"),
            "H-Houdini": lambda case: run_case(case, seconds, "--engine", "hhoudini"),
        }
    else:
        tools = {
            "JKind": lambda case: run_jkind(shlex.split(arguments.jkind), case, seconds),
            "Triptych": lambda case: run_case(case, seconds),
        }
    rows = [[tool(case) for tool in tools.values()] for case in fixed_sample(arguments.files)]
    print_table(
        ["tool", "decided", "valid", "only by it", "wrong", "median s", "total s"],
        [
            [
                name,
                sum(row[column].is_decided for row in rows),
                sum(row[column].verdict == "valid" for row in rows),
                sum(row[column].is_decided and not row[1 - column].is_decided for row in rows),
                sum(row[column].is_wrong for row in rows),
                statistics.median(row[column].wall_seconds for row in rows),
                sum(row[column].wall_seconds for row in rows),
            ]
            for column, name in enumerate(tools)
        ],
    )


if __name__ == "__main__":
    main()
