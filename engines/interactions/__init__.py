"""Interaction models (sequence diagrams as terms), and the logs that are checked against them.

model = load_model(read_source("shop.hsf"))                     # syntax/
trace = load_trace(read_source("day.htf"), model.signature)     # traces/
analysis = analyse(model, trace)                                # terms/, semantics/, analysis/
print(analysis.verdict, analysis.sentence)
"""

from typing import TYPE_CHECKING

from engines.core import lazy_names

if TYPE_CHECKING:
    from engines.interactions.drawing.layout import lay_out
    from engines.interactions.drawing.plantuml import plantuml_text
    from engines.interactions.drawing.shapes import (
        FONT_PIXELS,
        Box,
        Diagram,
        Dot,
        Figure,
        Ink,
        Label,
        Shape,
        Stroke,
    )
    from engines.interactions.drawing.svg import svg_text
    from engines.interactions.logs.importing import import_log
    from engines.interactions.logs.mapping import LogMapping, load_mapping
    from engines.interactions.logs.preview import LineFate, LogPreview, PreviewLine, preview_log
    from engines.interactions.logs.translation import check_mapping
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
    "drawing.layout": ["lay_out"],
    "drawing.plantuml": ["plantuml_text"],
    "drawing.shapes": [
        "FONT_PIXELS",
        "Box",
        "Diagram",
        "Dot",
        "Figure",
        "Ink",
        "Label",
        "Shape",
        "Stroke",
    ],
    "drawing.svg": ["svg_text"],
    "logs.importing": ["import_log"],
    "logs.mapping": ["LogMapping", "load_mapping"],
    "logs.preview": ["LineFate", "LogPreview", "PreviewLine", "preview_log"],
    "logs.translation": ["check_mapping"],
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
    "FONT_PIXELS",
    "Action",
    "Box",
    "Diagram",
    "Dot",
    "Empty",
    "Endpoint",
    "Event",
    "Figure",
    "Fragment",
    "Ink",
    "Interaction",
    "Kind",
    "Label",
    "LineFate",
    "Log",
    "LogMapping",
    "LogPreview",
    "Message",
    "Model",
    "MultiTrace",
    "Operator",
    "PreviewLine",
    "Role",
    "Shape",
    "Signature",
    "Stroke",
    "check_mapping",
    "diagnose",
    "import_log",
    "lay_out",
    "load_mapping",
    "load_model",
    "load_trace",
    "plantuml_text",
    "preview_log",
    "role_of",
    "role_of_name",
    "svg_text",
]

__getattr__ = lazy_names(__name__, _NAMES)
