"""What CSPM leaves to context: where a declaration starts, and what `<` and `>` mean."""

from __future__ import annotations

from collections.abc import Iterator

from engines.core import Source
from engines.csp.syntax.tokens import DECLARATION_KEYWORDS, Word, split_words

_SIMPLE_OPERANDS = frozenset({"NAME", "NUMBER", "CHARACTER", "STRING", "_"})
_OPERAND_ENDS = _SIMPLE_OPERANDS | {")", "}", "|}", "|)", "CLOSE_SEQUENCE", "PROPERTY", "endmodule"}
_OPERAND_STARTS = _SIMPLE_OPERANDS | {"(", "{", "{|", "(|", "-", "#", "if", "let"}
_OPENERS = frozenset({"(", "{", "{|", "(|", "[", "[[", "[|", "let", "OPEN_SEQUENCE"})
_CLOSERS = frozenset({")", "}", "|}", "|)", "]", "|]", "|>", "within", "CLOSE_SEQUENCE"})
_PATTERN_SIGNS = frozenset({".", "^", "<", ">", ",", "@@", "-"})
_TYPE_CONNECTIVES = frozenset({"::", "->", "=>", ".", ","})
_LONGEST_HEAD = 2_000


def tokens_in_context(source: Source, whole_file: bool) -> Iterator[Word]:
    return _Layout(source, whole_file).tokens()


class _Layout:
    def __init__(self, source: Source, whole_file: bool) -> None:
        self._text = source.text
        self._words = split_words(source)
        self._open = [] if whole_file else ["text"]
        self._previous = "exports" if whole_file else "assert"
        self._after_operand = False

    def tokens(self) -> Iterator[Word]:
        index = 0
        while index < len(self._words):
            if (end := self._annotation_end(index)) > index:
                index, self._previous, self._after_operand = end, "exports", False
                continue
            word = self._words[index]
            if self._starts_declaration(index):
                yield self._note(word._replace(kind="SEPARATOR"))
            for token in self._readings(index):
                yield self._note(token)
            index += 1

    def _note(self, token: Word) -> Word:
        kind = self._previous = token.kind
        self._after_operand = kind in _OPERAND_ENDS
        if kind in _OPENERS:
            self._open.extend(["[[", "["] if kind == "[[" else [kind])
        elif kind in _CLOSERS and self._open and self._open.pop() == "[[":
            self._after_operand = True
        return token

    def _kind(self, index: int) -> str:
        return self._words[index].kind if index < len(self._words) else ""

    def _among_declarations(self) -> bool:
        return not self._open or self._open[-1] == "let"

    def _starts_declaration(self, index: int) -> bool:
        word = self._words[index]
        if not self._among_declarations() or word.kind in ("exports", "endmodule", "within"):
            return False
        if word.kind in DECLARATION_KEYWORDS or self._previous in ("let", "exports"):
            return True
        may_start = word.kind == "NAME" or (word.opens_line and word.kind in ("(", "<", "{"))
        return self._after_operand and may_start and self._heads_definition(index)

    def _heads_definition(self, first: int) -> bool:
        """Whether the words from here read `name(...) =` or `pattern =`."""
        depth, previous = 0, ""
        for index in range(first, min(first + _LONGEST_HEAD, len(self._words))):
            kind, _, _, opens_line = self._words[index]
            if kind == "=":
                return depth == 0
            if depth == 0:
                if (opens_line and index > first) or (kind == "NAME" and previous in ("NAME", ")")):
                    return False
                if kind not in _SIMPLE_OPERANDS | _PATTERN_SIGNS | {"(", "{"}:
                    return False
            depth += (kind in _OPENERS) - (kind in _CLOSERS)
            previous = kind
        return False

    def _annotation_end(self, first: int) -> int:
        """Where a type annotation `f, g :: type` that starts here ends; else `first`."""
        at_start = self._after_operand or self._previous in ("let", "exports")
        if not (at_start and self._among_declarations() and self._kind(first) == "NAME"):
            return first
        index = first + 1
        while self._kind(index) == "," and self._kind(index + 1) == "NAME":
            index += 2
        if self._kind(index) != "::":
            return first
        depth, previous = 0, "::"
        while (index := index + 1) < len(self._words):
            word = self._words[index]
            continued = depth > 0 or {previous, word.kind} & _TYPE_CONNECTIVES
            constraint = self._kind(index + 1) == "=>"  # The `a` of `Eq a => ...`.
            second_name = word.kind == previous == "NAME" and not constraint
            if (word.opens_line or second_name) and not continued:
                break
            depth += (word.kind in _OPENERS) - (word.kind in _CLOSERS)
            previous = word.kind
        return index

    def _readings(self, index: int) -> list[Word]:
        word = self._words[index]
        kind, start, end, _ = word
        if kind == "not" and self._previous == "assert" and self._about_processes(index):
            return [word._replace(kind="ASSERT_NOT")]
        if kind == "<" and self._previous == "PROPERTY":  # `:[has trace] <a>` needs no colon.
            return [Word(":", start, start, False), word._replace(kind="OPEN_SEQUENCE")]
        if kind == "<" and not self._after_operand:
            return [word._replace(kind="OPEN_SEQUENCE")]
        if kind == "<-" and not self._after_operand:
            return [Word("OPEN_SEQUENCE", start, end - 1, False), Word("-", end - 1, end, False)]
        if self._open[-1:] != ["OPEN_SEQUENCE"]:
            return [word]
        if kind == ">" and not self._compares(index):
            return [word._replace(kind="CLOSE_SEQUENCE")]
        if kind == ">=" and self._text.startswith("=", end) and self._kind(index + 1) == "=":
            self._words[index + 1] = Word("==", end - 1, end + 1, False)
            return [Word("CLOSE_SEQUENCE", start, end - 1, False)]
        return [word]

    def _compares(self, index: int) -> bool:
        """Inside `<...>`, a `>` compares only if an operand follows it, and later a `>`."""
        if not self._after_operand or self._kind(index + 1) not in _OPERAND_STARTS:
            return False
        following = index + 1
        declares = self._heads_definition(following) or self._kind(following + 1) in ("::", ",")
        return not (declares and self._words[following].opens_line) and self._may_close(following)

    def _may_close(self, first: int) -> bool:
        """Whether a `>` comes before the enclosing bracket or the declaration ends."""
        depth = 0
        for index in range(first, first + _LONGEST_HEAD):
            kind = self._kind(index)
            depth += (kind in _OPENERS) + (kind == "[[") - (kind in _CLOSERS)
            if depth < 0 or not kind or kind in DECLARATION_KEYWORDS:
                return False
            if depth == 0 and kind in (">", ">=", "="):
                return kind != "="
        return True

    def _about_processes(self, first: int) -> bool:
        for index in range(first, len(self._words)):
            kind = self._words[index].kind
            if kind in ("REFINES", "PROPERTY") or kind in DECLARATION_KEYWORDS:
                return kind not in DECLARATION_KEYWORDS
        return False
