"""Both searches give the verdicts of the denotational models, and true counterexamples."""

from collections import Counter
from random import Random

import pytest

from engines.csp import Flaw, Verdict
from tests.engines.csp.checking import denotations
from tests.engines.csp.checking.checks import checked
from tests.engines.csp.checking.denotations import EVENTS, EVERYTHING, TICK, meaning_of, text_of
from tests.engines.csp.helpers import load

CASES = 90
METHODS = ["plain", "compiled"]


def parallel_process(random):
    """A parallel on top or after an opening, so that it can be compiled."""
    sets = denotations.subsets(EVENTS)
    sides = denotations.generate(random, 2), denotations.generate(random, random.randint(0, 1))
    process = "||", random.choice([frozenset(), random.choice(sets)]), *sides
    wrapped = [("\\", random.choice(sets), process), ("[[", (("a", "b"), ("a", "c")), process)]
    process = random.choice([process, process, *wrapped])
    opening = random.choice(["[]", "|~|", ";"]), denotations.generate(random, 0), process
    return random.choice([process, process, opening])


def mutant(random, process):
    """Nearly the same process, since unrelated ones seldom refine each other."""
    operands = [at for at, part in enumerate(process) if at and _is_process(part)]
    if not operands or random.random() < 0.3:
        other = denotations.generate(random, 0)
        return random.choice([other, ("|~|", process, other), ("[]", process, other)])
    at = random.choice(operands)
    return (*process[:at], mutant(random, process[at]), *process[at + 1 :])


def _is_process(part):
    return isinstance(part, tuple) and isinstance(part[0], str)


def assert_is_real(example, process, specification=None):
    trace, events = example.trace, frozenset(example.events)
    assert trace in process.traces
    if example.kind is Flaw.TRACE:
        whole = (*trace, TICK) if TICK in events else trace
        assert whole in process.traces - specification.traces
    elif example.kind is Flaw.DIVERGENCE:
        assert trace in process.divergences
    elif example.kind is Flaw.DEADLOCK:
        assert (trace, EVERYTHING) in process.failures
    elif example.kind is Flaw.MISSING_TRACE:
        assert (*trace, *events) not in process.traces
    else:
        assert (trace, events) in process.failures
    if example.kind is Flaw.NONDETERMINISM:
        assert (*trace, *events) in process.traces
    if example.kind is Flaw.REFUSAL and specification:
        assert (trace, events) not in specification.failures
        assert (trace, EVERYTHING - set(example.offered)) in process.failures


@pytest.mark.parametrize("method", METHODS)
def test_refinement(method, cases=CASES):
    seen = Counter()
    for seed in range(cases):
        random = Random(seed)
        process = parallel_process(random)
        other = mutant(random, process)
        text = f"{denotations.DECLARATIONS}P = {text_of(process)}\nS = {text_of(other)}"
        specification = load(text)
        for model in "T", "F", "FD":
            result = checked(specification, f"S [{model}= P", method=method)
            expected = denotations.refines(model, meaning_of(other), meaning_of(process))
            assert result.verdict == ("passed" if expected else "failed"), (model, text)
            if not expected:
                assert_is_real(result.counterexample, meaning_of(process), meaning_of(other))
            seen[result.counterexample and result.counterexample.kind, result.compiled] += 1
    for kind in None, Flaw.TRACE, Flaw.REFUSAL, Flaw.DIVERGENCE:
        assert seen[kind, method == "compiled"]


@pytest.mark.parametrize("method", METHODS)
def test_properties(method, cases=CASES):
    seen = Counter()
    for seed in range(cases):
        random = Random(seed)
        process = parallel_process(random)
        meaning, text = meaning_of(process), f"{denotations.DECLARATIONS}P = {text_of(process)}"
        calm = not meaning.divergences
        trace = tuple(random.choices("abc", k=random.randint(1, 2)))
        expectations = {
            ":[divergence free]": calm,
            ":[deadlock free [F]]": denotations.is_deadlock_free(meaning),
            ":[deadlock free [FD]]": calm and denotations.is_deadlock_free(meaning),
            ":[deterministic [F]]": denotations.is_deterministic(meaning),
            ":[deterministic [FD]]": calm and denotations.is_deterministic(meaning),
        }
        for model in "T", "F", "FD":
            claim = f":[has trace [{model}]]: <{', '.join(trace)}>"
            expectations[claim] = denotations.has_trace(model, meaning, trace)
        specification = load(text)
        for number, (claim, expected) in enumerate(expectations.items()):
            result = checked(specification, f"P {claim}", method=method)
            assert result.verdict == ("passed" if expected else "failed"), (claim, text)
            if result.verdict is Verdict.FAILED:
                assert_is_real(result.counterexample, meaning)
            seen[number, expected] += 1
    assert len(seen) == 2 * len(expectations)
