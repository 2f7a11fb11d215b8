"""How many corpus files `prove` decides, and how fast. By default, the FMCAD08 suite."""

import argparse
import statistics

from tests.benchmarks.lustre_cases import DECIDED, cases, run_case
from tests.benchmarks.measuring import print_table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", default=["fmcad08"], help="such as kind2 jkind")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--engine", default="auto")
    parser.add_argument(
        "--with-verdict", action="store_true", help="only planned files with a verdict"
    )
    arguments = parser.parse_args()
    chosen = cases(*arguments.folders)
    if arguments.with_verdict:
        chosen = [case for case in chosen if case.verdict in DECIDED and case.scope != "later"]
    outcomes = [run_case(case, arguments.seconds, "--engine", arguments.engine) for case in chosen]
    decided = [each for each in outcomes if each.is_decided]
    figures = {
        "files": len(outcomes),
        "decided": len(decided),
        "within 1 s": sum(each.wall_seconds <= 1 for each in decided),
        "not shortened": sum(each.remark == "not shortened" for each in decided),
        "wrong": sum(each.is_wrong for each in outcomes),
        "median s": statistics.median(each.wall_seconds for each in outcomes),
        "total s": sum(each.wall_seconds for each in outcomes),
        "CPU s": sum(each.cpu_seconds for each in outcomes),
        "peak MB": max(each.peak_mb for each in outcomes),
    }
    print_table(list(figures), [list(figures.values())])
    print()
    print_table(
        ["file", "expected", "answer", "remark"],
        [
            [
                each.case.file,
                each.case.verdict,
                each.verdict,
                "WRONG" if each.is_wrong else each.remark,
            ]
            for each in outcomes
            if each.is_wrong
            or ((each.remark or not each.is_decided) and each.verdict != each.case.verdict)
            or each.verdict == "unknown"
        ],
    )


if __name__ == "__main__":
    main()
