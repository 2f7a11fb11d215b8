"""Invariants are written in the program's own terms."""

import itertools

import pytest

from engines import lustre
from engines.lustre.system import Op, apply, constant, lustre_text
from tests.engines.lustre.running import run, source, system_of

TYPED = """type Light = enum {Red, Amber, Green, Off};
node top(s, t: Light; w: uint8) returns (y: bool); let y = %s; tel"""
ROWS = [
    dict(zip("stw", values, strict=True))
    for values in itertools.product(range(4), range(4), (0, 2, 255))
]


def printed(op, *operands):
    variables = system_of(TYPED % "true").variables
    exprs = [variables[each].var if each in variables else constant(each) for each in operands]
    return lustre_text(system_of(TYPED % "true"), apply(op, *exprs))


@pytest.mark.parametrize(
    ("op", "operands", "text"),
    [
        (Op.LE, ("s", 1), "s = Red or s = Amber"),
        (Op.LT, ("s", 3), "s <> Off"),
        (Op.GE, ("s", 3), "s = Off"),
        (Op.NE, ("s", "t"), "s <> t"),
        (Op.LE, ("w", 9), "int(w) <= 9"),
    ],
)
def test_labels_and_machine_integers(op, operands, text):
    assert printed(op, *operands) == text


@pytest.mark.parametrize("operands", [("s", 0), (2, "s"), ("s", 9), ("s", "t"), ("s", "w")])
def test_a_comparison_of_mixed_types_reads_back(operands):
    columns = {name: [row[name] for row in ROWS] for name in "stw"}
    left, right = ([row.get(each, each) for row in ROWS] for each in operands)
    for op, holds in ((Op.LE, int.__le__), (Op.NE, int.__ne__), (Op.EQ, int.__eq__)):
        trace = run(TYPED % printed(op, *operands), **columns)
        assert trace.streams()["y"] == list(map(holds, left, right))


def test_the_memory_of_a_clocked_call_is_written_with_current():
    text = """node even() returns (n: int); let n = 0 -> pre n + 2; tel
        node top(tick: bool) returns (); let check condact(tick, even(), 0) <> 7; tel"""
    options = lustre.ProofOptions(lustre.Engine.H_HOUDINI, cores=1)
    (result,) = lustre.prove(lustre.load(source(text)), options).properties
    assert {each.text for each in result.proof.invariants} == {"current(even.n) mod 2 = 0"}
