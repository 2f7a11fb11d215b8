"""A quick sample of the corpus; tests/benchmarks/lustre_corpus.py runs all of it."""

import pytest

from tests.benchmarks.lustre_cases import DECIDED, Outcome, cases, summarise

pytestmark = pytest.mark.usefixtures("corpus")


def assert_decided(cli, case, *options):
    verdict, length, _ = summarise(cli("prove", *case.arguments, "--json", *options).json)
    outcome = Outcome(case, verdict, length, 0, 0, 0)
    assert outcome.is_decided and not outcome.is_wrong, outcome


@pytest.mark.parametrize("engine", ["houdini", "hhoudini"])
def test_loustrinis_examples_are_proved(cli, engine):
    examples = cases("loustrini/")
    assert len(examples) == 9
    for case in examples:
        assert_decided(cli, case, "--engine", engine)


def test_a_sample_of_fmcad08(cli):
    suite = cases("fmcad08/Int/memory", "fmcad08/Int/misc", "fmcad08/Int/protocol")
    for case in [each for each in suite if each.verdict in DECIDED][::25]:
        assert_decided(cli, case)
