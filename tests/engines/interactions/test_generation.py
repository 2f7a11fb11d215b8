"""Listing traces, generating samples, and the timing experiment."""

from random import Random

import pytest

from engines.core import Budget, read_source
from engines.interactions import (
    GenerationOptions,
    Search,
    Sort,
    analyse,
    explore,
    generate,
    load_model,
    model_experiment,
    mqtt_experiment,
    points_csv,
    run_experiment,
)
from tests.engines.interactions import denotation
from tests.engines.interactions.helpers import model_of, trace_of
from tests.engines.interactions.random_cases import SIGNATURE, random_term
from tests.locations import PROJECT


def example(name):
    return load_model(read_source(PROJECT / "examples" / "interactions" / name))


@pytest.mark.parametrize("seed", range(25))
def test_the_listed_traces_are_the_denotation(seed):
    term = random_term(Random(seed), 3)
    found = explore(model_of(denotation.text_of(term), SIGNATURE), 3, 99, 10**6)
    listed = [
        tuple(frozenset(event.strip("{}").split(",")) for event in trace.events)
        for trace in found.traces
        if trace.ending == "accepted"
    ]
    wanted = {
        tuple(frozenset("".join(action[:3]) for action in event) for event in trace)
        for trace in denotation.language(term, 3)
    }
    assert (set(listed), len(listed)) == (wanted, len(wanted))


def test_listing_marks_its_bounds_and_deadlocks():
    def endings(text, **bounds):
        return [(".".join(t.events), t.ending) for t in explore(model_of(text), **bounds).traces]

    assert endings("loopS(m -> a)", max_loops=2) == [
        (t, "accepted") for t in ("", "a?m", "a?m.a?m")
    ]
    assert endings("a -- m -> b", max_events=1) == [("a!m", "cut")]
    assert endings("sync(b?m)(a -- m -> b, o)") == [("a!m", "deadlock")]
    assert explore(model_of("loopS(m -> a)"), max_loops=9, max_traces=3).stopped == "size"


@pytest.mark.parametrize("name", ["shop.hsf", "bank.hxsf", "heartbeat.hxsf", "mosquitto.hxsf"])
def test_samples_get_their_verdicts_when_read_back(name):
    model = example(name)
    samples = list(generate(model, GenerationOptions(seed=3, count=2, length=16)))
    assert [sample.verdict for sample in samples] == ["Pass", "WeakPass", "Fail"] * 2
    assert all(12 <= sample.trace.event_count <= 24 for sample in samples[::3])
    for sample in samples:
        assert analyse(model, trace_of(model, sample.trace.text())).verdict == sample.verdict


@pytest.mark.parametrize(("guard", "count"), [("$0 < 10", 1), ("$0 < $0", 0)])
def test_values_that_the_receiver_refuses_do_not_trap_a_run(guard, count):
    arrow = f"a -- m(#) -> b[{guard}]"
    model = model_of(f"@lifeline{{a;b}} @message{{m(Integer)}} seq({arrow}, loopW({arrow}))")
    assert len(list(generate(model, GenerationOptions(count=1, sorts=(Sort.ACCEPTED,))))) == count


def test_a_seed_fixes_the_samples():
    def texts(seed):
        options = GenerationOptions(seed=seed, count=1)
        return [sample.trace.text() for sample in generate(example("bank.hxsf"), options)]

    assert texts(1) == texts(1) != texts(2)


def test_a_model_that_allows_everything_has_no_mutants():
    model = model_of("@lifeline{a} @message{m} loopW(alt(a -- m ->|, m -> a))")
    assert {sample.sort for sample in generate(model, GenerationOptions(count=1))} == {"accepted"}


def test_labelled_mutants_explode_only_in_the_plain_search():
    experiment = mqtt_experiment(seed=1, exchanges=8)
    points = list(run_experiment(experiment, point_seconds=60))
    assert len(points) == 2 * 2 * 2 * 22
    assert all((point.verdict == "Fail") == point.mutant for point in points)
    costly = {(p.subject, p.search, p.mutant) for p in points if p.states > p.length + 1}
    assert costly == {("labelled", Search.PLAIN, True)}
    worst = max(points, key=lambda point: point.states)
    assert worst.states > 3 * worst.length
    assert experiment.trace_of(worst).event_count == worst.length
    assert (
        points_csv([worst]).splitlines()[1].startswith(f"labelled,plain,mutant,{worst.length},Fail")
    )


def test_points_that_hit_the_limit_say_so():
    experiment = mqtt_experiment(exchanges=12, open_at_once=12)
    points = list(run_experiment(experiment, [Search.PLAIN], point_seconds=1e-9))
    assert {point.verdict for point in points if point.limited} == {"Inconc"}
    assert list(run_experiment(experiment, budget=Budget(cancelled=lambda: True))) == []


def test_the_experiment_on_another_model():
    points = list(
        run_experiment(model_experiment(example("bank.hxsf"), length=10), point_seconds=60)
    )
    assert {(point.mutant, point.verdict) for point in points} == {
        (False, "Pass"),
        (False, "WeakPass"),
        (True, "Fail"),
    }
