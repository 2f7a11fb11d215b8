"""A raw log as a multi-trace whose events point at the log's own lines."""

from __future__ import annotations

from engines.core import Budget, InputError, Source, Span
from engines.interactions.logs.mapping import LogMapping
from engines.interactions.logs.translation import BadLine, Translator, numbered_lines
from engines.interactions.syntax.tree import Signature
from engines.interactions.traces.events import LogBuilder, MultiTrace


def import_log(
    source: Source, mapping: LogMapping, signature: Signature, budget: Budget | None = None
) -> MultiTrace:
    """Raises InputError or OutOfBudget."""
    translator = Translator(mapping, signature)
    groups = mapping.logs or (_observed(mapping, signature),)
    builders = [LogBuilder(source.name) for _ in groups]
    add_to = {
        name: builder.add for group, builder in zip(groups, builders, strict=True) for name in group
    }
    for number, start, line in numbered_lines(source, budget or Budget()):
        if found := translator.match(line):
            end = start + len(line)
            try:
                event = translator.event(*found)
            except BadLine as problem:
                raise InputError.at(Span(source, start, end), str(problem)) from None
            if event:
                add_to[event.actions[0].lifeline](event, number, start, end)
    trace = MultiTrace(tuple(map(LogBuilder.build, builders, groups)))
    if not trace.event_count:
        # Most models accept an empty trace, so the wrong mapping would pass for a good log.
        raise InputError.at(source.name, "the mapping turns no line of this log into an event")
    return trace


def _observed(mapping: LogMapping, signature: Signature) -> tuple[str, ...]:
    """The lifelines whose events the mapping can find; the log says nothing of the others."""
    events = [rule.event for rule in mapping.rules if rule.event]
    if not all(event.has_fixed_lifeline for event in events):
        return signature.lifelines
    named = {event.lifeline for event in events}
    return tuple(name for name in signature.lifelines if name in named)
