"""Stepping through a trace, and exploring by choice."""

import pickle

import pytest

from engines.interactions import (
    Empty,
    Explorer,
    Message,
    MultiTrace,
    Replay,
    analyse,
    load_model,
    parse_event,
)
from engines.interactions.generation.mqtt import Detail, mqtt_run, mqtt_source
from tests.engines.interactions.helpers import model_of, trace_of


def shape(node):
    if isinstance(node, Message):
        values = "".join(f"({part.value})" for part in node.arguments if node.in_flight)
        return f"{'~' * node.in_flight}{node.name}{values}"
    if isinstance(node, Empty):
        return "o"
    return f"{node.operator}({' '.join(map(shape, node.operands))})"


def replay_of(model, trace):
    model = model_of(model)
    return Replay(model, trace_of(model, trace))


def test_the_remaining_model_shrinks():
    replay = replay_of("seq(loopW(a -- m -> b), alt(b -- n ->|, b -- p ->|))", "a!m.b?m.b!p")
    snapshots = [replay.at(step) for step in range(replay.length + 1)]
    assert [shape(snapshot.remaining) for snapshot in snapshots] == [
        "seq(loopW(m) alt(n p))",
        "seq(~m loopW(m) alt(n p))",
        "seq(loopW(m) alt(n p))",
        "o",
    ]
    assert [one.text for one in snapshots[1].enabled] == ["a!m", "b?m"]
    assert [span.text for span in pickle.loads(pickle.dumps(snapshots[3])).fired] == ["b -- p ->|"]
    assert [snapshot.can_end for snapshot in snapshots] == [False, False, False, True]


def test_values_in_flight_and_variables_are_shown():
    names = "@lifeline{a;b} @message{m(Integer)} @variable{x:Integer}"
    replay = replay_of(names + "loopP(a -- m(#) -> b{x := $0})", "a!m(4).a!m(5).b?m(5)")
    assert shape(replay.at(2).remaining) == "par(~m(4) ~m(5) loopP(m))"
    assert replay.at(3).variables == (("b.x", "5"),)


def test_a_failing_trace_is_replayed_up_to_the_failure():
    replay = replay_of("seq(a -- m -> b, b -- n -> a)", "{[b] b?m.b!p; [a] a!m.a?n}")
    assert (replay.analysis.verdict, replay.length) == ("Fail", 2)
    assert [str(replay.at(step).event) for step in (1, 2)] == ["a!m", "b?m"]
    assert (replay.step_of(0, 1), replay.step_of(1, 1), replay.step_of(0, 2)) == (2, 1, 2)


@pytest.mark.parametrize("trace", ["{[a] a!m; [c] c?n}", "{[a,c] a!m.c?n}"])
def test_a_multi_prefix_is_replayed_to_its_end(trace):
    replay = replay_of("seq(a -- m -> b, b -- n -> c)", trace)
    events = [replay.at(step).event for step in range(replay.length + 1)]
    assert [str(event) for event in events if event] == ["a!m", "c?n"]


@pytest.mark.parametrize("partition", [[("client", "broker")], [("client",), ("broker",)]])
def test_any_step_of_a_long_trace_can_be_reached(partition):
    trace = MultiTrace.of(mqtt_run(2, 500, 100, True, True), partition)
    replay = Replay(load_model(mqtt_source(Detail.TIED_IDS)), trace)
    assert replay.length == trace.event_count
    for position in (900, 41, 42, 40, len(trace.logs[0])):
        snapshot = replay.at(replay.step_of(0, position))
        assert (snapshot.positions[0], snapshot.event) == (position, trace.logs[0][position - 1])
        assert len(snapshot.fired) == 1
    assert replay.at(900).omitted > 0
    assert replay.at(replay.length).can_end


def test_a_suggested_value_suits_the_receiver():
    model = model_of("@lifeline{a;b} @message{m(Integer)} a -- m(#) -> b[$0 > 10]")
    assert [str(choice.event) for choice in Explorer(model).choices()] == ["a!m(11)"]


def test_exploring_writes_a_trace_that_passes():
    model = model_of(
        """@analyze_option{temporality = timed} @lifeline{a;b} @message{m(Integer); n; p}
        @variable{x:Integer; k:Clock}
        seq([x > 40]a -- m(x) -> b{reset k}, alt([k > 3]b -- n ->|, [⊥]b -- p ->|))"""
    )
    explorer = Explorer(model)
    assert not explorer.fire(parse_event("[1.0]a!m(40)", model.signature))
    texts = []
    while choices := explorer.choices():
        texts.append([choice.text for choice in choices])
        assert explorer.fire(choices[0].event)
    assert texts == [["a!m(#)"], [f"b?m({explorer.events[0].arguments[0]})"], ["b!n"]]
    assert analyse(model, trace_of(model, explorer.trace().text())).verdict == "Pass"
    explorer.undo()
    assert (explorer.snapshot().step, explorer.snapshot().can_end) == (2, False)
