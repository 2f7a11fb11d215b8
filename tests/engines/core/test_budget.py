import time

import pytest

from engines.core import Budget, OutOfBudget, Progress, StopReason, with_deep_stack


def test_a_part_cannot_outlast_the_whole():
    assert Budget(5).within(100).remaining <= 5
    assert Budget().within(0).exhausted() is StopReason.TIME
    assert Budget().within(None).exhausted() is None


def test_cancelling_reaches_the_parts():
    with pytest.raises(OutOfBudget) as stop:
        Budget(cancelled=lambda: True).within(100).check()
    assert stop.value.reason is StopReason.CANCELLED


def test_the_memory_limit_is_enforced():
    budget = Budget(memory_bytes=2**20)
    time.sleep(0.3)
    assert budget.exhausted() is StopReason.MEMORY


def test_progress_is_thinned_out():
    heard = []
    budget = Budget(on_progress=heard.append)
    for done in range(1000):
        budget.report("Working", done, 1000)
    assert heard[0] == Progress("Working", 0, 1000)
    assert len(heard) < 100


def test_endless_recursion_through_c_code_is_an_exception_not_a_crash():
    def endless(depth):
        return sum(map(endless, [depth + 1]))

    with pytest.raises(RecursionError):
        with_deep_stack(lambda: endless(0))
