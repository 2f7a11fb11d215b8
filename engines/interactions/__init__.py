"""Interaction models (sequence diagrams as terms), and the logs that are checked against them.

model = load_model(read_source("shop.hsf"))                     # syntax/
trace = load_trace(read_source("day.htf"), model.signature)     # traces/
analysis = analyse(model, trace)                                # terms/, semantics/, analysis/
print(analysis.verdict, analysis.sentence)
"""

from typing import TYPE_CHECKING

from engines.core import lazy_names

if TYPE_CHECKING:
    from engines.interactions.syntax.loading import (
        FILE_ENDINGS,
        Role,
        diagnose,
        load_model,
        role_of,
        role_of_name,
    )
    from engines.interactions.syntax.tree import (
        Empty,
        Endpoint,
        Fragment,
        Interaction,
        Kind,
        Message,
        Model,
        Operator,
        Signature,
    )
    from engines.interactions.traces.events import Action, Event, Log, MultiTrace
    from engines.interactions.traces.reading import load_trace

_NAMES = {
    "syntax.loading": ["FILE_ENDINGS", "Role", "diagnose", "load_model", "role_of", "role_of_name"],
    "syntax.tree": [
        *("Empty", "Endpoint", "Fragment", "Interaction", "Kind"),
        *("Message", "Model", "Operator", "Signature"),
    ],
    "traces.events": ["Action", "Event", "Log", "MultiTrace"],
    "traces.reading": ["load_trace"],
}

__all__ = [
    "FILE_ENDINGS",
    "Action",
    "Empty",
    "Endpoint",
    "Event",
    "Fragment",
    "Interaction",
    "Kind",
    "Log",
    "Message",
    "Model",
    "MultiTrace",
    "Operator",
    "Role",
    "Signature",
    "diagnose",
    "load_model",
    "load_trace",
    "role_of",
    "role_of_name",
]

__getattr__ = lazy_names(__name__, _NAMES)
