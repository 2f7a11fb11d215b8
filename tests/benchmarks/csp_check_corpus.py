"""Checks every assertion whose verdict the corpus gives, and times the slowest.

python -m tests.benchmarks.csp_check_corpus [--search auto|plain|compiled]
"""

import argparse
import csv
from collections import Counter
from functools import cache

from engines import csp
from engines.core import Budget, read_source, with_deep_stack
from tests.benchmarks.measuring import print_table
from tests.locations import CORPUS

SECONDS = 30


def checked_cases(corpus, method="auto", seconds=SECONDS):
    """Each row of the table, with its specification, its assertion and the result."""
    loaded = cache(lambda file: csp.load(read_source(corpus / "csp" / file)))
    with open(corpus / "csp" / "assertions.tsv", encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            specification = loaded(row["file"])
            assertion = specification.assertions[int(row["n"]) - 1]
            result = csp.check(specification, assertion, Budget(seconds), method=method)
            yield row, specification, assertion, result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--search", default="auto")
    cases = [(row, result) for row, *_, result in checked_cases(CORPUS, parser.parse_args().search)]
    counts = Counter(
        result.verdict if result.verdict == "unknown" else result.verdict == row["verdict"]
        for row, result in cases
    )
    row, slowest = max(cases, key=lambda case: case[1].seconds)
    total = sum(result.seconds for _, result in cases)
    figures = [counts[True], counts[False], counts["unknown"], total, slowest.seconds]
    print_table(
        ["assertions", "right", "wrong", "unknown", "total s", "slowest s", "slowest"],
        [[len(cases), *figures, f"{row['file']} {row['n']}"]],
    )


if __name__ == "__main__":
    with_deep_stack(main)
