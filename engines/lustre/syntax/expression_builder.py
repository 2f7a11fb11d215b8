"""Builds expressions and types as the parser reduces them: one method per rule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from engines.core import InputError, Span
from engines.lustre.syntax import tree
from engines.lustre.syntax.literals import integer_value, real_value
from engines.lustre.syntax.tokens import Token

Parts = Sequence[Any]
Kind = TypeVar("Kind")

MAX_WIDTH = 256
_BITWISE_LEVELS = {"||": 0, "&&": 1, "lsh": 2, "rsh": 2}


def whole(parts: Parts) -> Span:
    first, last = parts[0].span, parts[-1].span
    return Span(first.source, first.start, last.end)


def name_of(token: Token) -> tree.Name:
    return tree.Name(token.text, token.span)


def without_tokens(parts: Parts) -> tuple[Any, ...]:
    return tuple(part for part in parts if type(part) is not Token)


def of_kind(kind: type[Kind], parts: Parts) -> tuple[Kind, ...]:
    return tuple(part for part in parts if isinstance(part, kind))


def is_bare(expression: tree.Binary) -> bool:
    """Whether it was written without brackets around it."""
    return expression.span.start == expression.left.span.start


def _callee(part: Token | tree.NodeCall) -> tree.NodeCall:
    """A call that still lacks its arguments."""
    return part if isinstance(part, tree.NodeCall) else tree.NodeCall(name_of(part), (), part.span)


class ExpressionBuilder:
    def same(self, parts: Parts) -> Any:
        return parts[0]

    def names(self, parts: Parts) -> tuple[tree.Name, ...]:
        return tuple(name_of(token) for token in parts[::2])

    def name(self, parts: Parts) -> tree.Name:
        return name_of(parts[0])

    named_type = name

    def machine_type(self, parts: Parts) -> tree.MachineSyntax:
        width = integer_value(parts[-2].span)
        if not 1 <= width <= MAX_WIDTH:
            raise InputError.at(parts[-2].span, f"a width must be from 1 to {MAX_WIDTH} bits")
        return tree.MachineSyntax(parts[0].text == "sint", width, whole(parts))

    def bound(self, parts: Parts) -> Any:
        return None if type(parts[0]) is Token else parts[0]

    def subrange_type(self, parts: Parts) -> tree.SubrangeSyntax:
        return tree.SubrangeSyntax(parts[2], parts[4], whole(parts))

    def enum_type(self, parts: Parts) -> tree.EnumSyntax:
        return tree.EnumSyntax(parts[2], whole(parts))

    def record_type(self, parts: Parts) -> tree.RecordSyntax:
        return tree.RecordSyntax(parts[-2], whole(parts))

    def tuple_type(self, parts: Parts) -> tree.TupleSyntax:
        return tree.TupleSyntax(without_tokens(parts), whole(parts))

    def array_type(self, parts: Parts) -> tree.ArraySyntax:
        return tree.ArraySyntax(parts[0], parts[2], whole(parts))

    def integer(self, parts: Parts) -> tree.Literal:
        return tree.Literal(integer_value(parts[0].span), parts[0].span)

    def decimal(self, parts: Parts) -> tree.Literal:
        return tree.Literal(real_value(parts[0].span), parts[0].span)

    def boolean(self, parts: Parts) -> tree.Literal:
        return tree.Literal(parts[0].text == "true", parts[0].span)

    def binary(self, parts: Parts) -> tree.Binary:
        return tree.Binary(parts[1].text, parts[0], parts[2], whole(parts))

    def bitwise(self, parts: Parts) -> tree.Binary:
        """The rare bit operators share one rule, since a rule costs time at every operand."""
        left, operator, right = parts
        if (
            isinstance(left, tree.Binary)
            and is_bare(left)
            and _BITWISE_LEVELS.get(left.op, 2) < _BITWISE_LEVELS[operator.text]
        ):
            tighter = self.bitwise([left.right, operator, right])
            return tree.Binary(left.op, left.left, tighter, whole(parts))
        return self.binary(parts)

    def unary(self, parts: Parts) -> tree.Unary:
        return tree.Unary(parts[0].text, parts[1], whole(parts))

    def cast(self, parts: Parts) -> tree.Cast:
        target = name_of(parts[0]) if type(parts[0]) is Token else parts[0]
        return tree.Cast(target, parts[1], whole(parts))

    def conditional(self, parts: Parts) -> tree.Conditional:
        lazy = parts[0].text == "when"
        return tree.Conditional(parts[1], parts[3], parts[5], lazy, whole(parts))

    def repetition(self, parts: Parts) -> tree.Repetition:
        return tree.Repetition(parts[0], parts[2], whole(parts))

    def mode_reference(self, parts: Parts) -> tree.ModeReference:
        return tree.ModeReference(tuple(token.text for token in parts[1::2]), whole(parts))

    def arguments(self, parts: Parts) -> tree.Collection:
        return tree.Collection("list", without_tokens(parts), whole(parts))

    def parenthesised(self, parts: Parts) -> Any:
        group = parts[0]
        if len(group.items) != 1:
            return group
        (inner,) = group.items
        if isinstance(inner, tree.Name | tree.Literal | tree.ModeReference):
            return inner._replace(span=group.span)
        return replace(inner, span=group.span)

    def ascription(self, parts: Parts) -> tree.Ascription:
        return tree.Ascription(parts[1], parts[3], whole(parts))

    def array(self, parts: Parts) -> tree.Collection:
        return tree.Collection("array", without_tokens(parts), whole(parts))

    def tuple_value(self, parts: Parts) -> tree.Collection:
        return tree.Collection("tuple", without_tokens(parts), whole(parts))

    def braces(self, parts: Parts) -> tree.Collection:
        return tree.Collection("braces", without_tokens(parts), whole(parts))

    def call(self, parts: Parts) -> tree.NodeCall:
        return replace(_callee(parts[0]), args=parts[1].items, span=whole(parts))

    def condact(self, parts: Parts) -> tree.NodeCall:
        items = parts[1].items
        if len(items) < 2 or not isinstance(items[1], tree.NodeCall) or items[1].clock:
            raise InputError.at(whole(parts), "write condact(clock, Node(arguments), defaults)")
        return replace(items[1], clock=items[0], defaults=items[2:], span=whole(parts))

    def restarted(self, parts: Parts) -> tree.NodeCall:
        return replace(_callee(parts[2]), restart=parts[4], span=whole(parts))

    def activated(self, parts: Parts) -> tree.NodeCall:
        call = replace(_callee(parts[2]), clock=parts[4], span=whole(parts))
        for options in parts[5:-1]:
            call = replace(call, **options)
        return call

    def defaults(self, parts: Parts) -> dict[str, Any]:
        return {"defaults": without_tokens(parts)}

    def restarts(self, parts: Parts) -> dict[str, Any]:
        return {"restart": parts[2]}

    def sampled(self, parts: Parts) -> tuple[Any, Any]:
        return parts[0], parts[2] if len(parts) > 1 else None

    def merge_case(self, parts: Parts) -> tree.MergeCase:
        label = self.name if parts[1].type == "NAME" else self.boolean
        return tree.MergeCase(label([parts[1]]), *parts[3])

    def merge_by_cases(self, parts: Parts) -> tree.Merge:
        last = parts[-1].sampled_on or parts[-1].value
        end = last.span.source.text.index(")", last.span.end) + 1
        span = parts[0].span._replace(end=end)
        return tree.Merge(name_of(parts[1]), tuple(parts[2:]), span)

    def merge_by_position(self, parts: Parts) -> tree.Merge:
        clock, *branches = without_tokens(parts)
        if len(branches) != 2:
            raise InputError.at(whole(parts), "write merge(clock; when true; when false)")
        cases = (
            tree.MergeCase(tree.Literal(label, value.span), value, sampled_on)
            for label, (value, sampled_on) in zip((True, False), branches, strict=True)
        )
        return tree.Merge(clock, tuple(cases), whole(parts))

    def field(self, parts: Parts) -> tree.Field:
        return tree.Field(parts[0], name_of(parts[2]), whole(parts))

    def projection(self, parts: Parts) -> tree.Index:
        return tree.Index(parts[0], self.integer(parts[2:]), whole(parts))

    def index(self, parts: Parts) -> tree.Index:
        return tree.Index(parts[0], parts[2], whole(parts))

    def extract(self, parts: Parts) -> tree.Extract:
        return tree.Extract(parts[0], parts[2], parts[4], whole(parts))

    def change(self, parts: Parts) -> tuple[Any, Any]:
        return parts[0], parts[2]

    def field_value(self, parts: Parts) -> tuple[tree.Name, Any]:
        return name_of(parts[0]), parts[2]

    field_change = field_value

    def update(self, parts: Parts) -> tree.Update:
        return tree.Update(parts[0], without_tokens(parts[1:]), whole(parts))

    def record(self, parts: Parts) -> tree.Record:
        if not isinstance(parts[0], tree.Name):
            raise InputError.at(whole(parts), "to change a field, write record{field := value}")
        return tree.Record(parts[0], without_tokens(parts[1:]), whole(parts))
