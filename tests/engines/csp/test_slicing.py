"""Markers, and slices as text."""

from engines import csp
from tests.engines.csp.helpers import follow, labels, node_of, run

CHANNELS = "channel a, b, d, slice\nchannel c : {0..3}\n"


def sliced(text, execution=1, process="MAIN"):
    performed = run(CHANNELS + text, process)
    return csp.slice_run(performed, csp.executions(performed.track)[execution - 1].starts)


def test_a_slice_follows_synchronisation():
    result = sliced("P = a -> b -> slice -> STOP\nQ = d -> b -> d -> SKIP\nMAIN = P [|{b}|] Q")
    assert result.gaps == "P = a -> b -> ___\nQ = d -> b -> ___\nMAIN = P [|{b}|] Q\n"
    assert [span.text for span in result.omitted] == ["slice -> STOP", "d -> SKIP"]


def test_parameters_stay_symbolic_and_visits_merge():
    result = sliced("P(2) = slice -> STOP\nP(n) = c!n -> P(n + 1)\nMAIN = P(0)")
    assert result.gaps == "P(n) = c!n -> P(n + 1)\nMAIN = P(0)\n"
    assert "P(2) = STOP\nP(n)" in result.executable


def test_markers_that_synchronise_count_once():
    performed = run(CHANNELS + "MAIN = a -> slice -> STOP [| {slice} |] b -> slice -> STOP")
    (execution,) = csp.executions(performed.track)
    assert labels(performed.track, execution.starts) == ["a", "b"]
    assert sorted(performed.track.trace()) == ["a", "b"]


def test_a_marker_that_was_passed_stays_only_in_the_executable_slice():
    result = sliced("MAIN = a -> slice -> b -> slice -> STOP", execution=2)
    assert result.gaps == "MAIN = a -> b -> ___\n"
    assert result.executable.endswith("MAIN = a -> slice -> b -> STOP\n")


def test_the_executable_slice_has_what_it_needs_and_no_more():
    text = "k = 2\nunused = 3\nP(n) = c!k -> slice -> P(n)\nQ = b -> Q\nassert Q [T= Q"
    result = sliced(text, process="P(1) ||| Q")
    assert result.gaps == "P(1) ||| ___\nP(n) = c!k -> ___\n"
    assert result.executable == CHANNELS + "k = 2\nP(n) = c!k -> STOP\nMAIN = P(1) ||| STOP\n"


def test_another_name_is_taken_when_main_is_in_use():
    result = sliced("MAIN = a -> slice -> STOP", process="b -> MAIN")
    assert run(result.executable, result.process).track.trace() == ["b", "a"]


def test_a_cut_does_not_glue_words_together():
    result = sliced("MAIN = if false then(b->STOP)else(a->slice->STOP)")
    assert result.gaps == "MAIN = if false then ___ else(a->___)\n"


def test_modules_are_sliced_too():
    text = "module M\nexports\n  P = a -> slice -> Q\n  Q = b -> Q\nendmodule\nMAIN = M::P"
    result = sliced(text)
    assert result.gaps == "P = a -> ___\nMAIN = M::P\n"
    assert run(result.executable).track.trace() == ["a"]


def test_a_forward_slice_is_what_an_event_caused():
    text = CHANNELS + "MAIN = (a -> b -> STOP [|{b}|] b -> d -> STOP) ||| c.0 -> STOP"
    track = follow(text, "a, b, c.0, d").track
    caused = labels(track, csp.forward_slice(track, [node_of(track, "a")]))
    assert [label for label in caused if label.islower()] == ["a", "b", "b", "d"]
