"""What a panel shows in the editor. A mark is dropped once its text has been edited."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engines.core import Span
from gui.theme import Tone


class Mark(NamedTuple):
    span: Span
    tone: Tone = Tone.ACCENT
    text: str = ""


@dataclass(frozen=True)
class Marks:
    """`highlights` wash the span. `badges` are icons in the gutter, with the text as a tip.

    `notes` write their text after the end of the span's first line.
    If `kept` has spans, all other text is dimmed.
    """

    highlights: Sequence[Mark] = ()
    badges: Sequence[Mark] = ()
    notes: Sequence[Mark] = ()
    kept: Sequence[Span] = ()

    @classmethod
    def merged(cls, layers: Iterable[Marks]) -> Marks:
        layers = list(layers)
        return cls(
            [mark for layer in layers for mark in layer.highlights],
            [mark for layer in layers for mark in layer.badges],
            [mark for layer in layers for mark in layer.notes],
            [span for layer in layers for span in layer.kept],
        )
