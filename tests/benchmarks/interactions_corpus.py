"""Every case of the corpus, and whole commands on its satisfiability cases.

python -m tests.benchmarks.interactions_corpus [--search plain] [--peer 'wine hibou.exe']

The peer is HIBOU 0.8.0.
"""

import argparse
import csv
import shlex
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from engines.core import Budget, InputError, read_source
from engines.interactions import AnalysisOptions, Kind, Search, analyse, load_model, load_trace
from tests.benchmarks.interactions_peer import peer_cell
from tests.benchmarks.measuring import measure_cli, print_table
from tests.locations import CORPUS

FOLDER = CORPUS / "interactions"
CASE_SECONDS = 30


def case_rows(search):
    with (FOLDER / "cases.tsv").open(encoding="utf-8") as table:
        cases = list(csv.DictReader(table, delimiter="\t"))
    groups = defaultdict(list)
    for case in cases:
        started = time.process_time()
        signature = None if case["signature"] == "-" else read_source(FOLDER / case["signature"])
        model = load_model(read_source(FOLDER / case["model"]), signature)
        trace = load_trace(read_source(FOLDER / case["trace"]), model.signature)
        options = AnalysisOptions(Kind(case["kind"]), search)
        found = analyse(model, trace, options, Budget(CASE_SECONDS))
        allowed = found.verdict in case["allowed"].split("|")
        result = "allowed" if allowed else "limit" if found.stopped else "wrong"
        group = case["model"].removeprefix("authors/").split("/")[0]
        groups[group].append((result, time.process_time() - started))
    for group, members in groups.items():
        results, seconds = zip(*members, strict=True)
        counts = [results.count(result) for result in ("allowed", "limit", "wrong")]
        yield [group, len(members), *counts, sum(seconds), max(seconds)]


def authors_models():
    """How many load, of how many. A term is tried with each signature near it."""
    endings = (".hsf", ".hxsf", ".hif")
    paths = [path for path in (FOLDER / "authors").rglob("*") if path.suffix in endings]
    models = [path for path in paths if path.suffix == ".hif" or "->" in read_source(path).text]
    loaded = 0
    for path in models:
        signatures = path.parent.glob("*.hsf") if path.suffix == ".hif" else [None]
        loaded += any(_loads(path, signature) for signature in signatures)
    return loaded, len(models)


def _loads(path, signature):
    try:
        load_model(read_source(path), signature and read_source(signature))
    except InputError:
        return False
    return True


def sat_rows(peer, scratch):
    signature, trace = FOLDER / "sat" / "sig.hsf", FOLDER / "sat" / "all.htf"
    for model in sorted(signature.parent.glob("*.hif")):
        ours = measure_cli("analyze", signature, model, trace, "--kind", "eliminate")
        texts = read_source(signature).text, read_source(model).text
        theirs = peer_cell(peer, scratch, *texts, trace, "hide") if peer else "-"
        yield [model.stem, ours.json["verdict"], ours.json["states"], ours.cpu_seconds, theirs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--search", type=Search, default=Search.FAST)
    parser.add_argument("--peer", type=shlex.split)
    arguments = parser.parse_args()
    headings = ["cases", "count", "allowed", "limit", "wrong", "CPU s", "slowest"]
    print_table(headings, case_rows(arguments.search))
    print("\n{} of the authors' {} models load.\n".format(*authors_models()))
    with tempfile.TemporaryDirectory() as scratch:
        headings = ["case", "verdict", "states", "CPU s", "HIBOU"]
        print_table(headings, sat_rows(arguments.peer, Path(scratch)))


if __name__ == "__main__":
    main()
