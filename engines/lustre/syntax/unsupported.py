"""Recognises the parts of Kind 2's language that Triptych lacks, to say so by name."""

from __future__ import annotations

from collections.abc import Sequence

from engines.core import NotSupported
from engines.lustre.syntax.tokens import Token

FEATURE_OF_WORD = {
    **dict.fromkeys(("forall", "exists"), "quantifiers"),
    **dict.fromkeys(("any", "choose"), "the operators any and choose"),
    **dict.fromkeys(("datatype", "match"), "algebraic datatypes"),
    **dict.fromkeys(("map", "set"), "maps and sets"),
    **dict.fromkeys(("opaque", "transparent"), "opacity modifiers"),
    **dict.fromkeys(("rec", "decreases", "lemma"), "recursive functions and lemmas"),
    **dict.fromkeys(("frame", "last"), "frame blocks and 'last'"),
    "subtype": "refinement types",
    "history": "history types",
    "cond": "cond blocks",
    "weakly": "weak assumptions and guarantees",
    "assumption_vars": "assumption generation",
    "automaton": "automata",
    "current": "'current'; use merge or condact",
    "fby": "'fby'; write a -> pre b",
}
_FEATURE_AT_TOKEN = {
    "|": "refinement types and array concatenation",
    "@": "polymorphism",
    "..": "array slices",
    "#": "the operator #",
    "in": "maps and sets",
    "with": "updates written with 'with'; write r[f := v]",
    "if": "if blocks; write x = if c then a else b",
}
_FEATURE_OF_PAIR = {
    ("and", "then"): "short-circuit operators",
    ("or", "else"): "short-circuit operators",
    (";", "when"): "when blocks",
    ("let", "when"): "when blocks",
}
_STATEMENT_ENDS = (";", "let", "tel")


def unsupported_feature(tokens: Sequence[Token], stuck_at: int) -> NotSupported | None:
    """The feature that explains why the parser is stuck at this token, if one does."""
    start = stuck_at
    while start > 0 and tokens[start - 1].text not in _STATEMENT_ENDS:
        start -= 1
    for at in range(start, min(stuck_at + 1, len(tokens) - 1)):
        if feature := _feature_at(tokens, at, stuck_at):
            return NotSupported.feature(tokens[at].span, feature)
    return None


def _feature_at(tokens: Sequence[Token], at: int, stuck_at: int) -> str | None:
    before, text, after = tokens[at - 1].text, tokens[at].text, tokens[at + 1]
    # These words may be plain names too, which an operator or a separator would follow.
    if text in FEATURE_OF_WORD and (after.type != "SIGN" or after.text in "({<[|"):
        return FEATURE_OF_WORD[text]
    if at < stuck_at - 1:
        return None
    if pair := _FEATURE_OF_PAIR.get((before, text)):
        return pair
    if at < stuck_at:
        return "abstract types" if before == "type" and after.text == ";" else None
    if text == "<" and tokens[at - 1].type == "WORD":
        return "polymorphism"
    if text == "(" and tokens[at - 1].type == "WORD" and tokens[at - 2].text in (";", "let"):
        return None if before == "returns" else "a call as a statement; write () = N(x);"
    if text == "when" and after.text != "=":
        return "'when' outside a branch of merge"
    if text == "if" and before not in _STATEMENT_ENDS:
        return None
    return _FEATURE_AT_TOKEN.get(text)
