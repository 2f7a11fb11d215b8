"""Generated programs against independent accounts of what they mean."""

import itertools
import operator
import random

import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

from engines import lustre
from engines.lustre.system import MAX_DEPTH, Apply, lustre_text
from tests.engines.lustre.running import run, system_of

STEPS = 7


class Generator:
    """Random integer expressions, each as text and as a function from a stream to a stream.

    The functions are the textbook meaning: a clocked call runs on the filtered stream, and
    a restarted one on each piece of it. They share nothing with the lowering.
    """

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.nodes = []

    def expression(self, depth):
        if depth == 0:
            number = self.random.randrange(4)
            constant = (str(number), lambda xs: [number] * len(xs))
            return self.random.choice([("x", list), ("x", list), constant])
        forms = [self.arithmetic, self.delay, self.choice, self.call, self.condact, self.restart,
                 self.merge, self.element]  # fmt: skip
        return self.random.choice(forms)(lambda: self.expression(self.random.randrange(depth)))

    def condition(self, part):
        text, meaning = part()
        return f"(({text}) mod 2 = 0)", lambda xs: [value % 2 == 0 for value in meaning(xs)]

    def node(self, part):
        text, meaning = part()
        name = f"n{len(self.nodes)}"
        self.nodes.append(
            f"node {name}(x: int) returns (y: int); let y = {text} + (0 -> pre y); tel"
        )
        return name, lambda xs: list(itertools.accumulate(meaning(xs)))

    def arithmetic(self, part):
        (a, f), (b, g) = part(), part()
        sign, meaning = self.random.choice(
            [("+", operator.add), ("-", operator.sub), ("*", operator.mul)]
        )
        return f"({a} {sign} {b})", lambda xs: list(map(meaning, f(xs), g(xs)))

    def delay(self, part):
        (a, f), (b, g) = part(), part()
        return f"({a} -> pre {b})", lambda xs: f(xs)[:1] + g(xs)[:-1]

    def choice(self, part):
        (c, h), (a, f), (b, g) = self.condition(part), part(), part()
        text = f"(if {c} then {a} else {b})"
        return text, lambda xs: [y if k else z for k, y, z in zip(h(xs), f(xs), g(xs), strict=True)]

    def element(self, part):
        (i, h), (a, f), (b, g) = part(), part(), part()
        text = f"([{a}, 9][1 := {b}][0 -> pre {i} mod 2])"

        def meaning(xs):
            positions = [0, *h(xs)]
            return [pair[at % 2] for at, *pair in zip(positions, f(xs), g(xs), strict=False)]

        return text, meaning

    def call(self, part):
        (name, node), (a, f) = self.node(part), part()
        return f"{name}({a})", lambda xs: node(f(xs))

    def condact(self, part):
        (name, node), (c, h), (a, f) = self.node(part), self.condition(part), part()

        def meaning(xs):
            results = [5, *node(list(itertools.compress(f(xs), h(xs))))]
            return [results[ticks] for ticks in itertools.accumulate(map(int, h(xs)))]

        return f"condact({c}, {name}({a}), 5)", meaning

    def merge(self, part):
        (name, node), (b, g) = self.node(part), part()

        def meaning(xs):
            results = iter(node([x for x in xs if x > 0]))
            return [next(results) if x > 0 else other for x, other in zip(xs, g(xs), strict=True)]

        return f"merge(x > 0; (activate {name} every x > 0)(x); {b})", meaning

    def restart(self, part):
        (name, node), (c, h), (a, f) = self.node(part), self.condition(part), part()

        def meaning(xs):
            cuts = [0, *(at for at, reset in enumerate(h(xs)) if reset), len(xs)]
            values = f(xs)
            return [y for start, end in itertools.pairwise(cuts) for y in node(values[start:end])]

        return f"(restart {name} every {c})({a})", meaning


@settings(max_examples=250)
@given(st.integers(0, 10**9), st.lists(st.integers(-3, 3), min_size=STEPS, max_size=STEPS))
def test_the_simulator_agrees_with_the_meaning_of_streams(seed, xs):
    generator = Generator(seed)
    text, meaning = generator.expression(5)
    program = "\n".join(
        [*generator.nodes, f"node top(x: int) returns (y: int); let y = {text}; tel"]
    )
    trace = run(program, x=xs)
    assert trace.streams()["y"] == meaning(xs), program
    assert not lustre.undefined_causes(trace, "y", STEPS - 1)


BIT_OPERATORS = {
    "a + b": lambda a, b, signed: a + b,
    "a - b": lambda a, b, signed: a - b,
    "a * b": lambda a, b, signed: a * b,
    "-a": lambda a, b, signed: -a,
    "!a": lambda a, b, signed: ~a,
    "a && b": lambda a, b, signed: a & b,
    "a || b && a lsh b": lambda a, b, signed: a | (b & (a << b)),
    "a rsh b": lambda a, b, signed: a >> b if signed else z3.LShR(a, b),
    "T((a ++ b)[6:3])": lambda a, b, signed: z3.Extract(6, 3, z3.Concat(a, b)),
}


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("expression", BIT_OPERATORS)
def test_machine_integers_agree_with_bit_vectors(expression, signed):
    kind = "sint<4>" if signed else "uint<4>"
    text = f"node top(a, b: {kind}) returns (y: {kind}); let y = {expression}; tel"
    pairs = list(itertools.product(range(-8, 8) if signed else range(16), repeat=2))[::3]
    trace = run(text.replace("T(", f"{kind}("), a=[a for a, _ in pairs], b=[b for _, b in pairs])
    results = [
        z3.simplify(BIT_OPERATORS[expression](z3.BitVecVal(a, 4), z3.BitVecVal(b, 4), signed))
        for a, b in pairs
    ]
    expected = [result.as_signed_long() if signed else result.as_long() for result in results]
    assert trace.streams()["y"] == expected


def joined(parts, *signs):
    return st.builds("({} {} {})".format, parts, st.sampled_from(signs), parts)


NUMBERS = st.recursive(
    st.sampled_from(["x", "z", "2", "(-3)", "(1 -> pre x)", "(0 -> pre (x - z))"]),
    lambda parts: (
        joined(parts, "+", "-", "*")
        | st.builds("(-{})".format, parts)
        | st.builds("({} {} 3)".format, parts, st.sampled_from(["div", "mod"]))
        | st.builds("(if x < z then {} else {})".format, parts, parts)
    ),
    max_leaves=6,
)
TRUTHS = st.recursive(
    joined(NUMBERS, "<", "=", ">="),
    lambda parts: (
        joined(parts, "and", "or", "xor", "=>", "=", "->") | st.builds("(not {})".format, parts)
    ),
    max_leaves=4,
)


@settings(max_examples=120)
@given(TRUTHS)
def test_a_printed_expression_reads_back_as_the_same_expression(expression):
    template = "node top(x, z: int) returns (y: bool); let y = {}; tel"
    system = system_of(template.format(expression))
    printed = lustre_text(system, system.definitions["y"].expr)
    inputs = {"x": [-4, 1, 5, -2, 2], "z": [3, 1, -5, -7, 0]}
    again = run(template.format(printed), **inputs)
    assert again.streams() == run(template.format(expression), **inputs).streams(), printed
    assert lustre_text(again.system, again.system.definitions["y"].expr) == printed


def test_deep_expressions_are_split_and_read_no_pre_at_step_zero():
    text = f"node top(x: int) returns (y: int); let y = 0 -> pre x{' - x' * 500}; tel"
    trace = run(text, x=[1, 2])
    assert trace.streams()["y"] == [0, 1 - 1000]
    exprs = [equation.expr for equation in trace.system.equations]
    assert max(expr.depth for expr in exprs if isinstance(expr, Apply)) <= MAX_DEPTH
