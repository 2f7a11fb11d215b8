"""The gallery keeps its promises."""

import tomllib

import pytest

from engines import csp
from engines.core import read_source
from tests.engines.csp.helpers import follow, run
from tests.locations import PROJECT

FOLDER = PROJECT / "examples" / "csp"
VERDICTS = {
    "ticket_machine.csp": "passed passed",
    "coffee_break.csp": "passed failed",
    "slicing_a_bakery.csp": "",
    "buffer_chain.csp": "passed passed failed",
    "philosophers.csp": "failed passed",
    "shared_counter.csp": "failed passed",
    "river_crossing.csp": "failed",
    "lossy_link.csp": "failed passed failed",
}


def text_of(name):
    return read_source(FOLDER / name).text


def test_the_gallery_lists_every_example():
    gallery = tomllib.loads((FOLDER / "gallery.toml").read_text(encoding="utf-8"))
    assert [example["files"][0] for example in gallery["example"]] == list(VERDICTS)
    assert {path.name for path in FOLDER.glob("*.csp")} == set(VERDICTS)


@pytest.mark.parametrize("name", VERDICTS)
def test_an_example_runs_and_has_its_verdicts(name, cli):
    assert max(map(len, text_of(name).splitlines())) <= 56, "it must fit a projector"
    assert run(text_of(name)).summary().outcome != "error"
    result = cli("check", FOLDER / name, "--json").json
    assert [assertion["verdict"] for assertion in result["assertions"]] == VERDICTS[name].split()
    assert result["diagnostics"] == []


def test_the_template_runs():
    summary = run(read_source(PROJECT / "resources/templates/new.csp").text).summary()
    assert summary.outcome == "finished" and summary.events > 0


def test_the_bakery_slice_leaves_out_the_radio():
    performed = run(text_of("slicing_a_bakery.csp"))
    (execution,) = csp.executions(performed.track)
    gaps = csp.slice_run(performed, execution.starts).gaps
    assert "knead" in gaps and "heat" in gaps and "song" not in gaps and "sweep" not in gaps


@pytest.mark.parametrize(
    ("name", "trace", "outcome"),
    [
        ("ticket_machine.csp", "coin, ticket, coin, refund, close", "finished"),
        ("coffee_break.csp", "pay, tea, pay", "stopped"),
        ("philosophers.csp", "take.0.0, take.1.1, take.2.2", "deadlock"),
        ("shared_counter.csp", "read.ann.0, read.bob.0, write.ann.1, write.bob.1, total.1", None),
    ],
)
def test_the_runs_that_the_comments_describe(name, trace, outcome):
    performed = follow(text_of(name), trace)
    assert performed.track.trace() == trace.split(", ")
    assert outcome in (None, performed.summary().outcome)
