"""Nested bit operations against Python's, and facts about them that must be provable."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engines.lustre.running import run, verdicts

COMPARISONS = {"=": "==", "<>": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
WORDS = st.recursive(
    st.sampled_from(["a", "b", "c", "T(0)", "T(3)", "T(5)", "T(6)", "T(7)"]),
    lambda parts: (
        st.builds("({} {} {})".format, parts, st.sampled_from(["&&", "||"]), parts)
        | st.builds("(!{})".format, parts)
    ),
    max_leaves=4,
)


@settings(max_examples=80)
@given(WORDS, st.sampled_from(sorted(COMPARISONS)), WORDS, st.booleans())
def test_bit_operations_and_their_comparisons(left, sign, right, signed):
    kind, lowest = ("sint<3>", -4) if signed else ("uint<3>", 0)
    text = f"""node top(a, b: {kind}) returns (y: {kind}; holds: bool); var c: {kind};
        let c = !(a && !b); y = {left}; holds = y {sign} {right}; tel"""
    pairs = list(itertools.product(range(lowest, lowest + 8), repeat=2))
    trace = run(text.replace("T(", f"{kind}("), a=[a for a, _ in pairs], b=[b for _, b in pairs])

    def wrapped(number):
        return (number - lowest) % 8 + lowest

    def value(word, a, b):
        python = word.replace("&&", "&").replace("||", "|").replace("!", "~")
        return wrapped(eval(python, {"a": a, "b": b, "c": ~a | b, "T": wrapped}))

    sides = [(value(left, *pair), value(right, *pair)) for pair in pairs]
    assert trace.streams()["y"] == [one for one, _ in sides]
    assert trace.streams()["holds"] == [eval(f"{x} {COMPARISONS[sign]} {y}") for x, y in sides]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("(a && b) <= a", "valid"),
        ("!(a && b) = (!a || !b)", "valid"),
        ("(a && uint32 0xFFFF) + (a && uint32 0xFFFF0000) = a", "valid"),
        ("true -> (pre a || b) >= pre a", "valid"),
        ("(a || b) > a", "falsified"),
    ],
)
def test_facts_about_wide_words(claim, verdict):
    text = f"node top(a, b: uint32) returns (); let check {claim}; tel"
    assert list(verdicts(text).values()) == [verdict]
