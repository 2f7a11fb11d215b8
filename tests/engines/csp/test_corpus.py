"""Other people's files."""

import csv

import pytest

from engines import csp
from engines.core import InputError, read_source, with_deep_stack
from tests.engines.csp.helpers import follow, labels, run

BENCHMARKS = "ABP ATM Buses CPU Disk Loop Oven ProdCons ReadWrite Server Traffic".split()  # noqa: SIM905


@pytest.fixture
def tracker_file(corpus):
    return lambda name: read_source(corpus / "csp" / "csp_tracker" / f"{name}.csp").text


def counts(performed):
    summary = performed.summary()
    return summary.outcome, summary.nodes, summary.control_edges, summary.sync_edges


def test_every_file_loads_or_may_be_refused(corpus):
    with (corpus / "csp" / "files.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in rows:
        try:
            csp.load(read_source(corpus / "csp" / row["file"]))
        except InputError as problem:
            assert row["loads"] == "either" and problem.diagnostics[0].span, str(problem)
    assert len(rows) > 100


def test_every_test_value_of_libcspm_is_true(corpus):
    values = {}
    for path in sorted((corpus / "csp" / "libcspm").glob("*.csp")):
        specification = csp.load(read_source(path))
        for name in specification.bindings.top.names:
            if name.startswith("test"):
                values[path.name, name] = csp.evaluate(specification, name)
    assert len(values) > 200 and set(values.values()) == {"true"}


def test_ex3(tracker_file):
    for seed in range(4):
        performed = run(tracker_file("ex3"), seed=seed)
        assert (performed.track.trace(), *counts(performed)) == (["a"], "finished", 13, 12, 1)
    shown = ["MAIN", "[|{|a,b|}|]", "[]", "[[b <- a]]", "P", "a [[b<-a]]", "a", "->", "->", ";"]
    assert sorted(labels(performed.track)) == sorted([*shown, "SKIP", "SKIP", "SKIP"])


def test_ex1(tracker_file):
    performed = run(tracker_file("ex1"))
    assert performed.track.trace() == ["a.s1", "b.s2", "b.s0", "a.s1", "b.s2", "not_valid"]
    assert counts(performed) == ("deadlock", 47, 46, 6)


def test_ex6_stops_at_its_limit(tracker_file):
    summary = run(tracker_file("ex6"), max_events=50).summary()
    assert (summary.outcome, summary.events) == ("stopped", 50)


def test_the_slice_of_the_readme(tracker_file):
    performed = run(tracker_file("readme_slice"))
    assert counts(performed) == ("finished", 20, 19, 0)
    executions = csp.executions(performed.track)
    (of_q,) = [execution for execution in executions if execution.event == "c"]
    result = csp.slice_run(performed, of_q.starts)
    assert len(executions) == 2 and result.gaps == "MAIN = ___ ||| Q\nQ = a -> b -> c -> ___\n"
    assert labels(performed.track, result.nodes) == "MAIN ||| Q a -> b -> c".split()  # noqa: SIM905
    assert run(result.executable).track.trace() == ["a", "b", "c"]


@pytest.mark.parametrize("name", [*BENCHMARKS, *(name + "Slice" for name in BENCHMARKS)])
def test_the_benchmarks_run_and_slice(tracker_file, name):
    performed = with_deep_stack(lambda: run(tracker_file(name), seed=3, max_events=60))
    assert performed.summary().outcome != "error"
    track = performed.track
    for execution in csp.executions(track)[:2]:
        result = csp.slice_run(performed, execution.starts)
        lines = [n for n in track.lines_of("event") if track.line_nodes[n] in result.nodes]
        own = [track.line(number).text for number in lines]
        assert follow(result.executable, ",".join(own)).track.trace() == own
