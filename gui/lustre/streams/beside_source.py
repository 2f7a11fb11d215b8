"""A run in the editor: each stream's value after its equation, and a cell's causes."""

from __future__ import annotations

from collections import Counter

from gui.lustre.streams.sheet import Sheet
from gui.marks import Mark, Marks
from gui.theme import Tone

_LONGEST_VALUE = 24
_MOST_NOTES_PER_LINE = 6


def source_marks(sheet: Sheet) -> Marks:
    explanation = sheet.explanation
    highlights = [Mark(span, Tone.UNSURE, "A cause") for span in explanation.equations]
    if stream := sheet.stream:
        highlights.append(Mark(stream.span))
    elif sheet.row:
        highlights.append(Mark(sheet.program.calls[sheet.row.call].span))
    for span, phrase in explanation.undefined:
        highlights.append(Mark(span, Tone.BAD, f"The value depends on {phrase}"))
    return Marks(highlights, notes=_values(sheet))


def _values(sheet: Sheet) -> list[Mark]:
    """A node that is called twice has one text, so it shows one call and says which."""
    program = sheet.program
    shown: dict[str, int] = {}
    current = [sheet.row.call] if sheet.row else []
    for number in [*current, *sorted(sheet.unfolded), *range(len(program.calls))]:
        shown.setdefault(program.calls[number].node, number)
    calls_per_node = Counter(call.node for call in program.calls)
    notes_per_line: Counter[tuple[str, int]] = Counter()
    notes = []
    for position, stream in enumerate(program.streams if sheet.run.length else ()):
        node, span = program.calls[stream.call].node, stream.span
        if shown[node] != stream.call or not sheet.shows(stream):
            continue
        notes_per_line[span.file, span.line] += 1
        value = sheet.run.values(position)[sheet.step]
        if value and notes_per_line[span.file, span.line] <= _MOST_NOTES_PER_LINE:
            value = value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}…"
            name = stream.name if calls_per_node[node] > 1 else stream.label
            tone = Tone.BAD if sheet.fails(position, sheet.step) else Tone.ACCENT
            notes.append(Mark(span, tone, f"{name} = {value}" if stream.declared else value))
    return notes
