"""Tasks share the cores fairly, and all of them end when they are told to."""

import threading
import time

import pytest

from engines.core import Budget, StopReason
from engines.lustre import Engine
from engines.lustre.solving.scheduler import Scheduler
from tests.engines.lustre.proving.programs import pigeonhole, result_of, with_context


def run_all(scheduler, tasks):
    while not all(task.finished for task in tasks):
        scheduler.supervise(0.01)
    scheduler.supervise(0)


@pytest.mark.parametrize("cores", [1, 2])
def test_no_more_tasks_run_than_there_are_cores(cores):
    scheduler, active, counts = Scheduler(cores), set(), []

    def work(task):
        for _ in range(8):
            active.add(task)
            time.sleep(0.005)
            counts.append(len(active))
            active.remove(task)
            task.checkpoint()

    run_all(scheduler, [scheduler.add(work) for _ in range(4)])
    assert (len(counts), max(counts) <= cores) == (32, True)


def test_a_fault_in_a_task_reaches_the_caller():
    scheduler = Scheduler(1)
    with pytest.raises(ZeroDivisionError):
        run_all(scheduler, [scheduler.add(lambda _: 1 / 0)])


def test_optional_work_ends_at_its_allowance():
    def work(context):
        with context.task.at_most(0.02):
            while True:
                context.task.checkpoint()
        return context.task.seconds

    assert with_context(work) >= 0.02


@pytest.mark.parametrize("engine", [Engine.AUTO, Engine.BMC, Engine.PDR])
def test_a_limit_ends_a_query_that_would_take_hours(engine):
    before = set(threading.enumerate())
    result = result_of(pigeonhole(14), engine, budget=Budget(0.5), cores=2)
    assert result.open_question.reason is StopReason.TIME
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()
