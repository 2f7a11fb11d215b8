import psutil
import pytest

from engines.core import StopReason
from gui.jobs.worker import Job, Worker
from tests.gui.driver import PATIENCE, has_ended
from tests.gui.jobs import sample_jobs


class Listener:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.worker = Worker()
        self.endings, self.partials = [], []

    def submit(self, function):
        ended = self.endings.append
        self.worker.submit(Job(function, (), ended, ended, self.partials.append))

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def finish(self):
        self.wait(lambda: not self.worker.busy)
        return self.endings[-1]


@pytest.fixture
def jobs(qtbot):
    listener = Listener(qtbot)
    yield listener
    listener.worker.close()


def test_jobs_run_in_order_in_one_child_and_outlive_failures(jobs):
    for job in ("count_calls", "refuse", "divide_by_zero", "count_calls"):
        jobs.submit(getattr(sample_jobs, job))
    jobs.finish()
    first, refusal, fault, last = jobs.endings
    assert (first, last) == (("calls", {1: 1}), ("calls", {1: 2}))
    assert refusal.diagnostics[0].message == "bad <b>"
    assert "ZeroDivisionError" in fault.details


def test_stop_keeps_every_partial_result_and_the_last_word(jobs):
    jobs.submit(sample_jobs.count_until_stopped)
    jobs.wait(lambda: len(jobs.partials) > 20)
    jobs.worker.stop()
    total = jobs.finish()
    assert jobs.partials == list(range(1, total + 1))


def test_stop_ends_a_deaf_job_with_all_its_processes(jobs):
    jobs.submit(sample_jobs.ignore_stop)
    jobs.wait(lambda: jobs.partials)
    child = jobs.worker.process_id
    jobs.worker.stop()
    assert jobs.finish().stopped is StopReason.CANCELLED
    jobs.wait(lambda: has_ended(child) and has_ended(jobs.partials[0]))


def test_a_killed_child_is_a_failure_and_the_next_job_gets_a_new_one(jobs):
    jobs.submit(sample_jobs.ignore_stop)
    jobs.wait(lambda: jobs.partials)
    psutil.Process(jobs.worker.process_id).kill()
    assert "ended unexpectedly" in jobs.finish().sentence
    jobs.wait(lambda: has_ended(jobs.partials[0]))
    jobs.submit(sample_jobs.count_calls)
    assert jobs.finish() == ("calls", {1: 1})


def test_an_abandoned_job_is_not_heard_from_again(jobs):
    jobs.submit(sample_jobs.count_until_stopped)
    jobs.wait(lambda: jobs.partials)
    jobs.worker.abandon()
    heard = len(jobs.partials)
    jobs.submit(sample_jobs.count_calls)
    jobs.finish()
    assert (len(jobs.partials), len(jobs.endings)) == (heard, 1)
