"""Reads what an assertion claims."""

from __future__ import annotations

import re
from typing import Any

from engines.core import InputError, Span, did_you_mean
from engines.csp.binding.expressions import Resolver
from engines.csp.binding.scopes import Scope
from engines.csp.binding.terms import Assertion
from engines.csp.syntax.tree import Node

_PROPERTIES: dict[str, Any] = {
    "deadlock free": "deadlock",
    "divergence free": "divergence",
    "livelock free": "divergence",
    "deterministic": "deterministic",
    "has trace": "trace",
}
_OPTIONS = ("partial order reduce", "tau priority", "tau priority over")


def read_assertion(claim: Node, scope: Scope, resolver: Resolver) -> Assertion:
    parts = list(claim.children)
    negated = parts[0].kind == "negated"
    process = resolver.resolve(parts[negated], scope)
    del parts[: negated + 1]
    kind: Any = "boolean"
    model = specification = trace = None
    if parts and parts[0].kind == "refines":
        kind, model = "refinement", parts[0].text[1:-1]
        specification, process = process, resolver.resolve(parts[1], scope)
        del parts[:2]
    options = []
    for part in parts:
        words, given_model = _read_property(part, scope)
        if words in _OPTIONS:
            options.append(words)
            continue
        if kind != "boolean":
            raise InputError.at(scope.span(part), "an assertion can make only one claim")
        kind, model = _PROPERTIES[words], given_model
        if (kind == "trace") != bool(part.children):
            message = "write a trace after ':[has trace]:', and nothing after other properties"
            raise InputError.at(scope.span(part), message)
        trace = resolver.resolve(part.children[0], scope) if part.children else None
    span = scope.span(claim)
    text = " ".join(re.sub(r"--.*", "", span.text).split())
    return Assertion(
        text, span, kind, model, negated, process, specification, trace, tuple(options)
    )


def _read_property(node: Node, scope: Scope) -> tuple[str, str | None]:
    if node.text.startswith("|="):  # ProB's temporal logics, which checking refuses by name.
        return "has trace", node.text[-3:]
    _, name, *model = node.text.replace("]", "").split("[")
    words = " ".join(name.replace("-", " ").split())
    if words not in _PROPERTIES and words not in _OPTIONS:
        hint = did_you_mean(words, [*_PROPERTIES, *_OPTIONS])
        raise InputError.at(Span(scope.source, *node.mark), f"unknown property '{words}'{hint}")
    return words, model[0].strip() if model else None
