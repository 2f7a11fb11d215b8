"""A file's bytes as editable text, and back with every byte that was not edited."""

from __future__ import annotations

import codecs
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property

_LINE_END = re.compile(r"(\r\n|\r|\n)")
# A byte that is not UTF-8 is shown as its Latin-1 letter. Qt would break a line at the last four.
_SHOWN = {0xDC00 + byte: byte if byte >= 0xA0 else 0xFFFD for byte in range(0x80, 0x100)}
_SHOWN |= dict.fromkeys([0x2028, 0x2029, 0xFDD0, 0xFDD1], 0xFFFD)


class FileBytes:
    def __init__(self, data: bytes = b"") -> None:
        self.data = data
        pieces = _LINE_END.split(data.decode("utf-8-sig", "surrogateescape"))
        self._lines, self._ends = pieces[0::2], pieces[1::2]
        usual = Counter(self._ends).most_common(1)
        self._usual_end = usual[0][0] if usual else os.linesep
        self.text = "\n".join(self._lines).translate(_SHOWN)

    def encode(self, edited: str) -> bytes:
        """The bytes to save for the editor's text. New lines end as most old ones do."""
        lines = edited.split("\n")
        ends = [self._usual_end] * len(lines)
        if len(set(self._ends)) > 1 or self.text != "\n".join(self._lines):
            shown = list(lines)
            # Text that moved to another line is recognised by its letters alone.
            lines = [line.translate(self._bytes_by_letter) for line in shown]
            for old, new in _counterparts(self.text.split("\n"), shown):
                lines[new] = _with_old_bytes(self._lines[old], shown[new], lines[new])
                if old < len(self._ends):
                    ends[new] = self._ends[old]
        ends[-1] = ""
        for index in range(1, len(lines)):
            # A lone CR and the LF of an empty line after it would be read as one line end.
            if ends[index - 1] == "\r" and not lines[index] and ends[index] == "\n":
                ends[index] = "\r\n"
        mark = codecs.BOM_UTF8 if self.data.startswith(codecs.BOM_UTF8) else b""
        text = "".join(line + end for line, end in zip(lines, ends, strict=True))
        return mark + text.encode("utf-8", "surrogateescape")

    @cached_property
    def _bytes_by_letter(self) -> dict[int, int]:
        """For each shown letter that the file only has as a byte that is not UTF-8."""
        present = sorted({ord(character) for line in self._lines for character in line})
        foreign = [code for code in present if 0xDC80 <= code <= 0xDCFF]
        return {_SHOWN[code]: code for code in foreign if _SHOWN[code] not in present}


def _counterparts(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions of items that stayed, or that were edited in place."""
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - head) if old[~at] != new[~at]), shorter - head)
    yield from zip(range(head), range(head), strict=True)
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        olds = range(head + old_start, head + old_end)
        yield from zip(olds, range(head + new_start, head + new_end), strict=False)
    yield from ((len(old) - at, len(new) - at) for at in range(tail, 0, -1))


def _with_old_bytes(stored: str, edited: str, guess: str) -> str:
    shown = stored.translate(_SHOWN)
    if shown == stored:
        return guess
    characters = list(guess)
    for old, new in _counterparts(shown, edited):
        if shown[old] == edited[new]:
            characters[new] = stored[old]
    return "".join(characters)
