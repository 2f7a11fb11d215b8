"""Both searches, in every kind, against sets of traces computed from the definitions."""

from random import Random

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.engines.interactions import denotation
from tests.engines.interactions.denotation import COVERAGES, TooMany, coverage, language
from tests.engines.interactions.helpers import analysis_of, model_of
from tests.engines.interactions.random_cases import (
    PARTITIONS,
    SIGNATURE,
    random_logs,
    random_protocol,
    random_term,
)

LONGEST = 7
VERDICTS = {
    "accept": ["Pass", "Fail", "Fail", "Fail", "Fail"],
    "prefix": ["Pass", "WeakPass", "Inconc", "Fail", "Fail"],
    "eliminate": ["Pass", "WeakPass", "WeakPass", "Fail", "Fail"],
    "simulate": ["Pass", "WeakPass", "WeakPass", "Fail", "Fail"],
    None: ["Pass", "WeakPass", "WeakPass", "Fail", "Fail"],
}


def check_case(term, chance):
    """Returns how many logs were judged in full."""
    endless = denotation.has_loop(term)
    traces = language(term, LONGEST if endless else 20)
    model = model_of(denotation.text_of(term), SIGNATURE)
    judged = 0
    for _ in range(4):
        partition = chance.choice(PARTITIONS)
        logs = random_logs(chance, [trace for trace in traces if len(trace) < LONGEST], partition)
        text = denotation.logs_text(logs, partition)
        case = denotation.text_of(term), text
        found = analysis_of(model, text, "simulate", slices=True, max_states=10_000)
        if found.stopped:
            assert "sync" in case[0] or found.verdict == "WeakFail", case
            continue
        wanted = coverage(logs, partition, traces)
        if endless and COVERAGES.index(found.coverage) < COVERAGES.index(wanted):
            # The run that the logs are a part of may be longer than those listed.
            assert found.coverage != "accepted" or sum(map(len, logs)) > LONGEST, case
            wanted = _with_longer_runs(term, logs, partition, found.coverage)
        if wanted != "unknown":
            assert found.coverage == wanted, case
            _check_kinds(model, text, wanted, chance, case)
            judged += 1
    return judged


def _with_longer_runs(term, logs, partition, claimed):
    try:
        for longest in range(LONGEST + 2, 4 * sum(map(len, logs)) + 2 * LONGEST, 2):
            if (wanted := coverage(logs, partition, language(term, longest))) == claimed:
                break
    except TooMany:
        return "unknown"
    return wanted


def _check_kinds(model, text, wanted, chance, case):
    for search in ("fast", "plain"):
        kind = chance.choice(list(VERDICTS))
        found = analysis_of(model, text, kind, search, max_states=10_000)
        if not (found.stopped and (search == "plain" or "sync" in case[0])):
            assert found.verdict == VERDICTS[kind][COVERAGES.index(wanted)], (kind, search, case)
            assert (found.failure is not None) == (found.verdict == "Fail")


def _check_seed(make_term, seed):
    chance = Random(seed)
    try:
        assume(check_case(make_term(chance), chance))
    except TooMany:
        assume(False)


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_random_models(seed):
    _check_seed(lambda chance: random_term(chance, chance.randint(2, 4)), seed)


@settings(max_examples=20)
@given(st.integers(0, 2**32))
def test_random_protocols(seed):
    _check_seed(random_protocol, seed)
