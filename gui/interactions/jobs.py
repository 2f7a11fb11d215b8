"""The Traces panel's work in the child process. Nothing here imports Qt."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

from engines import interactions as engine
from engines.core import MAX_LOG_BYTES, Budget, InputError, Source, error
from gui.interactions.diagnosis import Text, source_of
from gui.interactions.files import Part, is_raw_log
from gui.interactions.results import (
    Checked,
    Explored,
    Lane,
    LoadedModel,
    LoadedTrace,
    Moment,
    Previewed,
)
from gui.jobs.child import JobContext

Texts = Mapping[Part, Text]

_MOST_ARROWS = 600
_LARGEST_SHOWN_TRACE = 2 * 2**20
_BATCH_SECONDS = 0.15
_MODEL_PARTS = (Part.MODEL, Part.SIGNATURE, Part.CONFIGURATION)


def check(
    context: JobContext, texts: Texts, options: engine.AnalysisOptions | None
) -> Checked | None:
    """Emits the LoadedModel, then the LoadedTrace. Without options, that is all."""
    context.kept.pop("replay", None)
    model, sources = _load_model(texts)
    context.emit(_describe(model, sources))
    if Part.TRACE not in texts:
        return None
    trace, sources = _load_trace(texts, model, context.budget)
    lanes = tuple(Lane.of(log, context.budget, Part.MAPPING in sources) for log in trace.logs)
    context.emit(LoadedTrace(sources, lanes))
    if options is None:
        return None
    replay = engine.Replay(model, trace, options, context.budget)
    context.kept["replay"] = model, replay
    failure = replay.analysis.failure
    refused = (
        engine.arrows_with(model, failure.event.actions[0]) if failure and failure.event else ()
    )
    return Checked(replay.analysis, replay.length, refused[:_MOST_ARROWS])


def moment_of(context: JobContext, place: int | tuple[int, int]) -> Moment | None:
    """After a step, or after an event given by its log and index. None if the run was lost."""
    if "replay" not in context.kept:
        return None
    model, replay = context.kept["replay"]
    step = (
        place if isinstance(place, int) else replay.step_of(place[0], place[1] + 1, context.budget)
    )
    step = min(step, replay.length)
    before = replay.at(step - 1, context.budget).positions if step else None
    return _moment(model, replay.at(step, context.budget), before)


def explore(
    context: JobContext, texts: Texts, events: Sequence[engine.Event], typed: str = ""
) -> Explored:
    """The model after as many of the events as it allows, and then the typed one."""
    sources = _read_model(texts)
    if "explorer" not in context.kept or context.kept["explorer"][0].sources != sources:
        model, _ = _load_model(sources)
        context.kept["explorer"] = (
            _describe(model, sources),
            model,
            engine.Explorer(model, context.budget),
        )
    loaded, model, explorer = context.kept["explorer"]
    refusal = ""
    try:
        wanted = [*events, engine.parse_event(typed, model.signature)] if typed else list(events)
    except InputError as problem:
        wanted, refusal = list(events), f"Not an event: {problem.diagnostics[0].message}."
    while list(explorer.events) != wanted[: len(explorer.events)]:
        explorer.undo()
    for event in wanted[len(explorer.events) :]:
        context.budget.check()
        if not explorer.fire(event):
            refusal = f"The model does not allow {event} here."
            break
    trace = explorer.trace()
    return Explored(
        loaded,
        tuple(explorer.events),
        _moment(model, explorer.snapshot(), None),
        tuple(explorer.choices()),
        tuple(Lane.of(log, context.budget) for log in trace.logs),
        trace.text(),
        model.signature.timed or any(model.signature.messages.values()),
        refusal,
    )


def preview_mapping(context: JobContext, texts: Texts) -> Previewed:
    signature = _load_model(texts)[0].signature if Part.MODEL in texts else None
    rules = source_of(texts[Part.MAPPING])
    mapping = engine.load_mapping(rules)
    log = source_of(texts[Part.TRACE], MAX_LOG_BYTES)
    preview = engine.preview_log(log, mapping, signature, context.budget)
    sources = {Part.MAPPING: rules, **_if_shown(log, texts)}
    return Previewed(sources, preview, tuple(rule.span for rule in mapping.rules))


class Subject(StrEnum):
    MQTT = "MQTT, QoS 0"
    MIXED_MQTT = "MQTT, every exchange"
    OPEN_MODEL = "This model"


@dataclass(frozen=True)
class TimingRequest:
    """`size` counts the exchanges of MQTT, or else events."""

    subject: Subject
    size: int
    seed: int
    point_seconds: float


def time_analyses(context: JobContext, texts: Texts, request: TimingRequest) -> bool:
    """Emits the experiment with its sources, then lists of points. False if it was cut short."""
    budget = context.budget
    sources: dict[Part, Source] = {}
    if request.subject is Subject.OPEN_MODEL:
        model, sources = _load_model(texts)
        experiment = engine.model_experiment(model, request.seed, request.size, budget=budget)
    else:
        mixed = request.subject is Subject.MIXED_MQTT
        experiment = engine.mqtt_experiment(request.seed, request.size, mixed)
    context.emit((experiment, sources))
    batch: list[engine.Point] = []
    sent = time.monotonic()
    try:
        for point in engine.run_experiment(
            experiment, point_seconds=request.point_seconds, budget=budget
        ):
            batch.append(point)
            if time.monotonic() - sent >= _BATCH_SECONDS:
                context.emit(batch)
                batch, sent = [], time.monotonic()
    finally:
        context.emit(batch)
    return budget.exhausted() is None


def _read_model(texts: Texts) -> dict[Part, Source]:
    return {part: source_of(texts[part]) for part in _MODEL_PARTS if part in texts}


def _load_model(texts: Texts) -> tuple[engine.Model, dict[Part, Source]]:
    sources = _read_model(texts)
    companions = sources.get(Part.SIGNATURE), sources.get(Part.CONFIGURATION)
    return engine.load_model(sources[Part.MODEL], *companions), sources


def _describe(model: engine.Model, sources: Mapping[Part, Source]) -> LoadedModel:
    diagram = engine.lay_out(model, most_arrows=_MOST_ARROWS)
    return LoadedModel(sources, diagram, engine.plantuml_text(model), model.warnings)


def _load_trace(
    texts: Texts, model: engine.Model, budget: Budget
) -> tuple[engine.MultiTrace, dict[Part, Source]]:
    source = source_of(texts[Part.TRACE], MAX_LOG_BYTES)
    sources = _if_shown(source, texts)
    if is_raw_log(source.name):
        sources[Part.MAPPING] = source_of(texts[Part.MAPPING])
    with _without_spans_into(None if Part.TRACE in sources else source):
        if Part.MAPPING not in sources:
            return engine.load_trace(source, model.signature, budget), sources
        mapping = engine.load_mapping(sources[Part.MAPPING])
        return engine.import_log(source, mapping, model.signature, budget), sources


def _if_shown(trace: Source, texts: Texts) -> dict[Part, Source]:
    is_open = isinstance(texts[Part.TRACE], Source)
    return {Part.TRACE: trace} if is_open or len(trace.text) <= _LARGEST_SHOWN_TRACE else {}


@contextmanager
def _without_spans_into(large: Source | None) -> Iterator[None]:
    """A span would take the whole of a large log with it to the window."""
    try:
        yield
    except InputError as problem:
        first = problem.diagnostics[0]
        if first.span is None or first.span.source is not large:
            raise
        raise InputError(error(first.file, f"line {first.line}: {first.message}")) from None


def _moment(model: engine.Model, now: engine.Snapshot, before: Sequence[int] | None) -> Moment:
    diagram = engine.lay_out(model, now.remaining, _MOST_ARROWS)
    whole = not now.omitted and not diagram.arrows_left_out
    moved = (log for log, count in enumerate(before or ()) if now.positions[log] != count)
    return Moment(
        now.step,
        tuple(now.positions),
        next(moved, None),
        tuple(now.fired),
        tuple(now.enabled),
        now.can_end,
        tuple(now.variables),
        diagram,
        frozenset(figure.span.start for figure in diagram.figures) if whole else None,
    )
