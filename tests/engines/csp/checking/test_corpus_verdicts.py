"""Other people's assertions, and the deadlocks of CSP-Tracker's benchmarks."""

import pytest

from engines import csp
from engines.core import read_source
from tests.benchmarks.csp_check_corpus import checked_cases
from tests.engines.csp.checking.checks import assert_replays, checked


@pytest.mark.parametrize("method", ["plain", "compiled"])
def test_every_known_verdict(corpus, method):
    for row, specification, assertion, result in checked_cases(corpus, method, seconds=None):
        assert result.verdict == row["verdict"], row
        if result.counterexample:
            assert_replays(specification, assertion, result.counterexample)


@pytest.mark.parametrize(
    ("name", "events"),
    [
        *{"Buses": 0, "Oven": 5, "Traffic": 5, "CPU": 13}.items(),
        *dict.fromkeys(["ex3", "ex6", "Loop", "ProdCons", "ReadWrite"]).items(),
    ],
)
def test_the_shortest_deadlock(corpus, name, events):
    specification = csp.load(read_source(corpus / "csp" / "csp_tracker" / f"{name}.csp"))
    result = checked(specification, "MAIN :[deadlock free [F]]")
    assert result.verdict == ("passed" if events is None else "failed")
    assert events is None or len(result.counterexample.trace) == events
