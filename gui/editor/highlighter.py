"""Colours a document by its language's Syntax."""

from __future__ import annotations

from PySide6.QtGui import QFont, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from gui.editor.lexing import tokens_of
from gui.language import Syntax
from gui.theme import theme

_COLOUR_NAMES = {
    "keyword": "blue",
    "builtin": "green",
    "operator": "purple",
    "directive": "red",
    "number": "orange",
    "string": "orange",
    "comment": "muted",
}


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


class Highlighter(QSyntaxHighlighter):
    def __init__(self, buffer: QTextDocument, syntax: Syntax) -> None:
        super().__init__(buffer)
        self.syntax = syntax
        self._colours = theme().colours
        self._formats = self._make_formats()
        theme().changed.connect(self._follow_theme)

    def highlightBlock(self, text: str) -> None:
        tokens, open_comment = tokens_of(text, self.syntax, self.previousBlockState())
        self.setCurrentBlockState(open_comment)
        for kind, start, end in tokens:
            if kind in self._formats:
                if not text.isascii():
                    start, end = utf16_length(text[:start]), utf16_length(text[:end])
                self.setFormat(start, end - start, self._formats[kind])

    def _follow_theme(self) -> None:
        if self._colours is not theme().colours:
            self._colours = theme().colours
            self._formats = self._make_formats()
            self.rehighlight()

    def _make_formats(self) -> dict[str, QTextCharFormat]:
        formats = {kind: QTextCharFormat() for kind in _COLOUR_NAMES}
        for kind, name in _COLOUR_NAMES.items():
            formats[kind].setForeground(getattr(self._colours, name))
        formats["keyword"].setFontWeight(QFont.Weight.Bold)
        formats["directive"].setFontWeight(QFont.Weight.Bold)
        formats["comment"].setFontItalic(True)
        return formats
