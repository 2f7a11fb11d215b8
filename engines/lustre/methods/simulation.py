"""Random runs: they find deep counterexamples, and give the samples that sift candidates."""

from __future__ import annotations

from engines.core import counted
from engines.lustre.candidates.random_runs import RandomRuns, Run
from engines.lustre.candidates.stepping import compile_step
from engines.lustre.candidates.streams import Streams
from engines.lustre.proving.attempt import Attempt
from engines.lustre.proving.results import Engine
from engines.lustre.solving.context import Context
from engines.lustre.solving.scheduler import Task

_LENGTHS = (12, 25, 25, 50, 50, 50, 100, 100)
_LONGEST = 5000
_RUNS_BETWEEN_LONG_ONES = 16
_MOST_RUNS = 20_000


class Explorer:
    """Makes runs, and reports any that breaks the goal."""

    def __init__(self, attempt: Attempt, task: Task, streams: Streams, seed: int) -> None:
        self.runs = RandomRuns(streams, compile_step(streams), seed, task.checkpoint)
        self._attempt = attempt
        self._task = task

    def explore(self, length: int) -> Run:
        run = self.runs.run(length)
        known = self._attempt.counterexample
        if run.breaks_goal and (known is None or len(run.samples) < known.length):
            self._attempt.refute(self._task, self.runs.steps(run), Engine.SIMULATION)
        return run


def simulate_randomly(attempt: Attempt, context: Context) -> None:
    streams = Streams(attempt.frames.cone, attempt.goal.expr)
    explorer = Explorer(attempt, context.task, streams, attempt.problem.options.seed + 1)
    # A counter has to run up to the program's largest number, at least.
    long = int(min(_LONGEST, max(200, 2 * streams.constants[-1])))
    longest = 0
    for count in range(1, _MOST_RUNS + 1 if streams.cone.choices else 2):
        length = _LENGTHS[count % len(_LENGTHS)] if count % _RUNS_BETWEEN_LONG_ONES else long
        if not streams.cone.choices:
            length = _LONGEST
        if known := attempt.counterexample:
            length = min(length, known.length - 1)
        longest = max(longest, len(explorer.explore(length).samples))
        runs = f"{counted(count, 'run')} of up to {counted(longest, 'step')}"
        attempt.note(Engine.SIMULATION, f"no counterexample in {runs}")
