"""Interaction models (sequence diagrams as terms), and the logs that are checked against them.

model = load_model(read_source("shop.hsf"))                     # syntax/
trace = load_trace(read_source("day.htf"), model.signature)     # traces/
analysis = analyse(model, trace)                                # terms/, semantics/, analysis/
print(analysis.verdict, analysis.sentence)
"""

from typing import TYPE_CHECKING

from engines.core import lazy_names

if TYPE_CHECKING:
    from engines.interactions.analysis.analysing import analyse
    from engines.interactions.analysis.results import (
        Analysis,
        AnalysisOptions,
        Cause,
        Coverage,
        Expectation,
        Failure,
        Search,
        Verdict,
    )
    from engines.interactions.drawing.arrows import arrows_with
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
    from engines.interactions.generation.experiment import (
        Experiment,
        Point,
        Subject,
        model_experiment,
        mqtt_experiment,
        points_csv,
        run_experiment,
    )
    from engines.interactions.generation.listing import Ending, Exploration, ListedTrace, explore
    from engines.interactions.generation.samples import GenerationOptions, Sample, Sort, generate
    from engines.interactions.logs.importing import import_log
    from engines.interactions.logs.mapping import LogMapping, load_mapping
    from engines.interactions.logs.preview import LineFate, LogPreview, PreviewLine, preview_log
    from engines.interactions.logs.translation import check_mapping
    from engines.interactions.stepping.explorer import Choice, Explorer
    from engines.interactions.stepping.replay import Replay
    from engines.interactions.stepping.snapshots import Snapshot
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
    from engines.interactions.traces.reading import load_trace, parse_event

_NAMES = {
    "analysis.analysing": ["analyse"],
    "analysis.results": [
        "Analysis",
        "AnalysisOptions",
        "Cause",
        "Coverage",
        "Expectation",
        "Failure",
        "Search",
        "Verdict",
    ],
    "generation.experiment": [
        "Experiment",
        "Point",
        "Subject",
        "model_experiment",
        "mqtt_experiment",
        "points_csv",
        "run_experiment",
    ],
    "generation.listing": ["Ending", "Exploration", "ListedTrace", "explore"],
    "generation.samples": ["GenerationOptions", "Sample", "Sort", "generate"],
    "stepping.explorer": ["Choice", "Explorer"],
    "stepping.replay": ["Replay"],
    "stepping.snapshots": ["Snapshot"],
    "drawing.arrows": ["arrows_with"],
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
    "traces.reading": ["parse_event", "load_trace"],
}

__all__ = [
    "FILE_ENDINGS",
    "FONT_PIXELS",
    "Action",
    "Analysis",
    "AnalysisOptions",
    "Box",
    "Cause",
    "Choice",
    "Coverage",
    "Diagram",
    "Dot",
    "Empty",
    "Ending",
    "Endpoint",
    "Event",
    "Expectation",
    "Experiment",
    "Exploration",
    "Explorer",
    "Failure",
    "Figure",
    "Fragment",
    "GenerationOptions",
    "Ink",
    "Interaction",
    "Kind",
    "Label",
    "LineFate",
    "ListedTrace",
    "Log",
    "LogMapping",
    "LogPreview",
    "Message",
    "Model",
    "MultiTrace",
    "Operator",
    "Point",
    "PreviewLine",
    "Replay",
    "Role",
    "Sample",
    "Search",
    "Shape",
    "Signature",
    "Snapshot",
    "Sort",
    "Stroke",
    "Subject",
    "Verdict",
    "analyse",
    "arrows_with",
    "check_mapping",
    "diagnose",
    "explore",
    "generate",
    "import_log",
    "lay_out",
    "load_mapping",
    "load_model",
    "load_trace",
    "model_experiment",
    "mqtt_experiment",
    "parse_event",
    "plantuml_text",
    "points_csv",
    "preview_log",
    "role_of",
    "role_of_name",
    "run_experiment",
    "svg_text",
]

__getattr__ = lazy_names(__name__, _NAMES)
