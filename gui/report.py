"""A result as one self-contained HTML file, to hand in."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import PurePath

from engines import __version__
from engines.core import Source
from gui.pictures import Picture
from gui.theme import Tone, colours_named
from resources import THEMES


@dataclass(frozen=True)
class Table:
    """Without `headings`, the first cell of each row is its heading, as for settings."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Listing:
    """Text in a fixed font, such as a trace or a slice."""

    title: str
    text: str


Section = Table | Listing | Picture


def report_html(
    sources: Sequence[Source], tone: Tone, verdict: str, sections: Iterable[Section]
) -> str:
    """`sources` are the texts that the result was computed from, the main one first."""
    title = escape(PurePath(sources[0].name).name)
    style = (THEMES / "report.css").read_text(encoding="utf-8")
    colour = colours_named("light").of(tone).name()
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{title}</title><style>{style}</style></head><body><h1>{title}</h1>",
            f'<p class="verdict" style="border-color: {colour}">{escape(verdict)}</p>',
            *(f"<h2>{escape(section.title)}</h2>{_body(section)}" for section in sections),
            *map(_source, sources),
            f"<footer>Made with Triptych {__version__}</footer></body></html>\n",
        ]
    )


def _body(section: Section) -> str:
    if isinstance(section, Listing):
        return f"<pre>{escape(section.text)}</pre>"
    if isinstance(section, Picture):
        address = f"data:image/svg+xml;base64,{b64encode(section.svg()).decode()}"
        return f'<figure><img alt="{escape(section.title)}" src="{address}"></figure>'
    if section.headings:
        rows = [_cells("th", section.headings), *(_cells("td", row) for row in section.rows)]
    else:
        rows = [_cells("th", row[:1]) + _cells("td", row[1:]) for row in section.rows]
    return "<figure><table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table></figure>"


def _cells(tag: str, values: Sequence[object]) -> str:
    return "".join(f"<{tag}>{escape(str(value))}</{tag}>" for value in values)


def _source(source: Source) -> str:
    lines = source.text.removesuffix("\n").split("\n")
    numbered = "\n".join(f"<span>{escape(line)}</span>" for line in lines)
    name = escape(PurePath(source.name).name)
    return f'<h2>Source: {name}</h2><pre class="source">{numbered}</pre>'
