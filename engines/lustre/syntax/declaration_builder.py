"""Builds statements, contracts and declarations as the parser reduces them."""

from __future__ import annotations

from typing import Any

from engines.core import InputError
from engines.lustre.syntax import tree
from engines.lustre.syntax.expression_builder import (
    ExpressionBuilder,
    Parts,
    name_of,
    of_kind,
    whole,
    without_tokens,
)
from engines.lustre.syntax.literals import integer_value
from engines.lustre.syntax.tokens import Token


def _spliced(parts: Parts) -> list[Any]:
    """A rule that declares several things returns a list of them."""
    return [item for part in parts for item in (part if type(part) is list else [part])]


def _label(parts: Parts) -> str | None:
    quoted = (token.text for token in of_kind(Token, parts) if token.type == "STRING")
    return next((" ".join(text[1:-1].split()) for text in quoted), None)


class DeclarationBuilder(ExpressionBuilder):
    def program(self, parts: Parts) -> list[Any]:
        return _spliced(parts)

    def types(self, parts: Parts) -> list[Any]:
        return _spliced(without_tokens(parts))

    constants = variables = types

    def include(self, parts: Parts) -> tree.Include:
        return tree.Include(parts[1].text[1:-1], parts[1].span)

    def type_definition(self, parts: Parts) -> list[tree.Declaration]:
        return [tree.Declaration(name, parts[2]) for name in parts[0]]

    def constant(self, parts: Parts) -> list[tree.Constant]:
        after = {sign.text: part for sign, part in zip(parts[1::2], parts[2::2], strict=False)}
        if not after:
            raise InputError.at(parts[0][-1].span, "a constant needs a type or a value")
        return [tree.Constant(name, after.get(":"), after.get("=")) for name in parts[0]]

    def group(self, parts: Parts) -> list[tree.Declaration]:
        return [tree.Declaration(name, parts[-1], len(parts) == 4) for name in parts[-3]]

    def groups(self, parts: Parts) -> tuple[tree.Declaration, ...]:
        return of_kind(tree.Declaration, _spliced(parts))

    def signature(self, parts: Parts) -> dict[str, Any]:
        return {"inputs": parts[1], "outputs": parts[5], "end": parts[6]}

    def node(self, parts: Parts) -> list[Any]:
        imported = parts[1].type == "IMPORTED"
        name, signature, *rest = _spliced(parts[1 + imported :])
        contract = next(iter(of_kind(tree.Contract, rest)), None)
        body = next(iter(of_kind(tree.Body, rest)), None)
        variables, constants = of_kind(tree.Declaration, rest), of_kind(tree.Constant, rest)
        if imported and (body or variables):
            raise InputError.at(name.span, f"'{name.text}' is imported, so it cannot have a body")
        if not body and not imported and (parts[0].text == "node" or variables):
            message = f"'{name.text}' has no body; add let ... tel, or write 'imported' before it"
            raise InputError.at(name.span, message)
        node = tree.Node(
            parts[0].text,
            name_of(name),
            signature["inputs"],
            signature["outputs"],
            variables,
            constants if body else (),
            contract,
            body,
            whole([parts[0], body or contract or signature["end"]]),
        )
        # Constants after a node with no body are the program's next declarations.
        return [node] if body else [node, *constants]

    def contract_node(self, parts: Parts) -> tree.Node:
        inputs, outputs = parts[2]["inputs"], parts[2]["outputs"]
        contract = self.contract(parts[3:])
        name = name_of(parts[1])
        return tree.Node("contract", name, inputs, outputs, (), (), contract, None, whole(parts))

    def body(self, parts: Parts) -> tree.Body:
        return tree.Body(
            of_kind(tree.Definition, parts),
            of_kind(tree.Clause, parts),
            of_kind(tree.Check, parts),
            any(of_kind(bool, parts)),
            whole(parts),
        )

    def target(self, parts: Parts) -> tree.Target:
        return tree.Target(name_of(parts[0]), tuple(name_of(token) for token in parts[2::3]))

    def equation(self, parts: Parts) -> tree.Definition:
        return tree.Definition(of_kind(tree.Target, parts), parts[-2], whole(parts))

    def clause(self, parts: Parts) -> tree.Clause:
        return tree.Clause(parts[0].text, _label(parts), parts[-2], whole(parts))

    assertion = clause

    def check(self, parts: Parts) -> tree.Check:
        condition, *provided = without_tokens(parts)
        return tree.Check(_label(parts), condition, whole(parts), *provided)

    def reachable(self, parts: Parts) -> tree.Check:
        condition, *bounds = without_tokens(parts)
        earliest = max((step for word, step in bounds if word != "within"), default=0)
        latest = min((step for word, step in bounds if word != "from"), default=None)
        return tree.Check(_label(parts), condition, whole(parts), None, True, earliest, latest)

    def step_bound(self, parts: Parts) -> tuple[str, int]:
        return parts[0].text, integer_value(parts[1].span)

    def main(self, parts: Parts) -> bool:
        return all(token.text != "false" for token in parts)

    def hint(self, parts: Parts) -> None:
        """--%IVC and --%REALIZABLE steer analyses of JKind's own, and carry no property."""

    def contract(self, parts: Parts) -> tree.Contract:
        items = _spliced(parts)
        return tree.Contract(
            of_kind(tree.Constant, items),
            of_kind(tree.Declaration, items),
            of_kind(tree.Definition, items),
            of_kind(tree.Clause, items),
            of_kind(tree.Mode, items),
            of_kind(tree.Import, items),
            whole(parts),
        )

    def ghosts(self, parts: Parts) -> list[Any]:
        declared = self.groups(parts)
        targets = tuple(tree.Target(ghost.name) for ghost in declared)
        return [*declared, tree.Definition(targets, parts[-2], whole(parts))]

    def mode(self, parts: Parts) -> tree.Mode:
        clauses = of_kind(tree.Clause, parts)
        requires = tuple(clause for clause in clauses if clause.keyword == "require")
        return tree.Mode(name_of(parts[1]), requires, clauses[len(requires) :], whole(parts))

    def contract_import(self, parts: Parts) -> tree.Import:
        return tree.Import(name_of(parts[1]), parts[2].items, parts[4].items, whole(parts))
