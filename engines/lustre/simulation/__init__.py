"""Runs a system on given inputs, and explains and exports the trace."""

from engines.lustre.simulation.causes import Causes, causes, undefined_causes
from engines.lustre.simulation.machine import default_value, evaluate, replay
from engines.lustre.simulation.trace import ABSENT, Cell, StreamGroup, Trace, stream_groups

__all__ = [
    "ABSENT",
    "Causes",
    "Cell",
    "StreamGroup",
    "Trace",
    "causes",
    "default_value",
    "evaluate",
    "replay",
    "stream_groups",
    "undefined_causes",
]
