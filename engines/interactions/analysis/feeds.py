"""A log as the search reads it."""

from __future__ import annotations

from engines.interactions.semantics.machine import Machine
from engines.interactions.semantics.rules import Probe
from engines.interactions.traces.events import Action, Log


class Feed:
    """`index` is the log's place in its multi-trace."""

    def __init__(self, machine: Machine, index: int, log: Log) -> None:
        self.index = index
        self.log = log
        self.length = len(log)
        self.lifelines = machine.alphabet.lifelines(log.lifelines)
        self.labels = [machine.alphabet.label(actions) for actions in log.labels]
        self._machine = machine
        self._delays = log.delays if machine.model.signature.timed else ()
        self._bare: dict[int, Probe] = {}

    def label(self, position: int) -> int:
        return self.labels[self.log.codes[position]]

    def action(self, position: int) -> Action:
        """The first of the event's actions."""
        return self.log.labels[self.log.codes[position]][0]

    def probe(self, position: int) -> Probe:
        label, arguments = self.labels[self.log.codes[position]], self.log.arguments[position]
        if arguments or self._delays:
            delay = self._delays[position] if self._delays else None
            return self._machine.probe(label, arguments, delay)
        if label not in self._bare:
            self._bare[label] = self._machine.probe(label)
        return self._bare[label]
