"""The faults of CSP-Tracker, none of which Triptych repeats."""

import pytest

from engines import csp
from engines.csp.semantics.machine import Semantics
from tests.engines.csp.helpers import follow, labels, node_of, run, traces

ABC = "channel a, b, c, slice\n"


def test_a_lone_input_takes_a_value_of_its_type():
    text = "channel d : {0..2}\nMAIN = d?x -> MAIN"
    assert set(run(text).track.trace()) == {"d.0", "d.1", "d.2"}


def test_control_edges_are_counted_truly():
    performed = run(ABC + "MAIN = (a -> SKIP ||| b -> SKIP) ; SKIP")
    assert performed.summary().control_edges == len(set(performed.track.control_edges())) == 10


def test_two_sides_waiting_for_each_other_are_a_deadlock():
    assert run(ABC + "MAIN = a -> STOP [|{|a,b|}|] b -> STOP").summary().outcome == "deadlock"


def test_a_run_never_stalls_early(corpus):
    text = (corpus / "csp/csp_tracker/CPU.csp").read_text(encoding="latin-1")
    summaries = [run(text, seed=seed).summary() for seed in range(8)]
    assert all(summary.outcome == "deadlock" and summary.events >= 13 for summary in summaries)


def test_two_unrestricted_inputs_synchronise():
    for declaration in ("channel d : {0..2}", "channel d : Int", "channel d"):
        summary = run(f"{declaration}\nMAIN = d?x -> SKIP [|{{|d|}}|] d?y -> SKIP").summary()
        assert (summary.outcome, summary.sync_edges) == ("finished", 1)


def test_a_hidden_event_does_not_resolve_a_choice():
    text = ABC + "MAIN = ((a -> STOP) \\ {|a|}) [] b -> SKIP"
    assert all(run(text, seed=seed).track.trace() == ["b"] for seed in range(8))


@pytest.mark.parametrize("process", ["SKIP ||| SKIP", "(SKIP [] a -> SKIP) ; b -> SKIP"])
def test_tick_comes_once_and_last(process):
    for seed in range(4):
        lines = csp.trace_text(run(ABC, process, seed).track).split()
        assert lines.count("tick") == 1 and lines[-1] == "tick"


def test_nested_renamings_compose():
    assert run(ABC + "MAIN = (a -> STOP) [[a <- b]] [[b <- c]]").track.trace() == ["c"]


def test_ranges_keep_their_digits():
    found = traces("channel d : {10..12}\nMAIN = d?x -> STOP")
    assert found == {(), ("d.10",), ("d.11",), ("d.12",)}


@pytest.mark.parametrize("main", ["MAIN = d!7 -> STOP", "P(0) = STOP\nMAIN = P(1)"])
def test_a_bad_output_or_call_is_an_error(main):
    assert run("channel d : {0..2}\n" + main).summary().outcome == "error"


def test_underscores_and_comparisons_are_read():
    assert run("channel ev_1\nMAIN = 1 <= 2 & ev_1 -> STOP").track.trace() == ["ev_1"]


def test_a_slice_follows_every_edge_into_a_semicolon():
    text = ABC + "MAIN = ((a -> SKIP [|{}|] SKIP) [|{c}|] (b -> SKIP ||| SKIP)) ; c -> STOP"
    track = run(text).track
    kept = labels(track, csp.backward_slice(track, [node_of(track, "c")]))
    assert {"a", "b"} <= set(kept) and kept.count("SKIP") == 4


@pytest.mark.parametrize(
    ("process", "gaps"),
    [
        ("a->SKIP;b->slice->SKIP", "a->SKIP;b->___"),
        ("(a -> slice -> STOP) \\ {|c|}", "(a -> ___) \\ {|c|}"),
        ("(a -> slice -> STOP) [[a <- b]]", "(a -> ___) [[a <- b]]"),
        ("if 1 == 1 then a -> slice -> STOP else SKIP", "if 1 == 1 then a -> ___ else ___"),
        ("b -> STOP ||| a -> slice -> STOP", "___ ||| a -> ___"),
    ],
)
def test_slice_text_is_whole_and_in_order(process, gaps):
    performed = run(ABC + f"MAIN = {process}")
    result = csp.slice_run(performed, csp.executions(performed.track)[0].starts)
    assert result.gaps == f"MAIN = {gaps}\n"
    assert run(result.executable).track.trace()


def test_a_growing_run_does_no_more_work_per_step(monkeypatch):
    text = ABC + "P = a -> b -> P\nMAIN = (P [|{a}|] P) \\ {b}"
    performed, asked = follow(text, "a"), []
    performed.advance(max_events=100)
    monkeypatch.setattr(Semantics, "make", lambda *arguments: asked.append(arguments))
    performed.advance(max_events=5_000)
    assert performed.summary().events == 5_101 and not asked
