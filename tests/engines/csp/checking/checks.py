"""Short ways to check an assertion, and to hold its counterexample against the tracker."""

from engines import csp
from engines.core import Budget
from tests.engines.csp.helpers import load


def check(text, assertion, **options):
    return checked(load(text), assertion, **options)


def checked(specification, text, **options):
    """The result; its counterexample, if it has one, has been replayed."""
    assertion = specification.assertion(text)
    result = csp.check(specification, assertion, options.pop("budget", Budget()), **options)
    if result.counterexample:
        assert_replays(specification, assertion, result.counterexample)
    return result


def assert_replays(specification, assertion, example):
    run, nodes = csp.replay(specification, assertion, example)
    summary, trace = run.summary(), run.track.trace()
    assert summary.steps == len(example.route)
    performs_it = example.kind is csp.Flaw.NONDETERMINISM and len(trace) > len(example.trace)
    shown = (*example.trace, *example.events) if performs_it else example.trace
    assert trace == [event for event in shown if event != "slice"]
    if example.kind is csp.Flaw.DEADLOCK:
        assert summary.outcome == "deadlock"
    if example.kind is csp.Flaw.ERROR:
        return
    assert set(nodes) <= set(csp.backward_slice(run.track, nodes))
    if example.kind is csp.Flaw.DIVERGENCE:
        run.replay(example.route[-example.loop_length :])
        assert run.summary().steps == len(example.route) + example.loop_length
        assert run.track.trace() == trace
