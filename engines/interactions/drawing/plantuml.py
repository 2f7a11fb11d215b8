"""A model as the text of a PlantUML sequence diagram."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from engines.interactions.drawing.captions import (
    clause_caption,
    ends_of,
    fragment_caption,
    message_caption,
    participants,
)
from engines.interactions.syntax.tree import Clause, Empty, Interaction, Message, Model, Operator

# What PlantUML would read as markup, as an escape or as a call of its preprocessor.
_MARKUP = re.compile(r"""[\\~%&]|<(?=\S)|([*/"_\[-])(?=\1)|/(?=')""")


def plantuml_text(model: Model) -> str:
    # Aliases keep a lifeline named `end` or `note` from being read as a keyword.
    aliases = {name: f"p{number}" for number, name in enumerate(participants(model), 1)}
    gates = set(model.signature.gates)
    declarations = [
        f'{"boundary" if name in gates else "participant"} "{_plain(name)}" as {alias}'
        for name, alias in aliases.items()
    ]
    body = _lines(model.interaction, aliases, "")
    return "\n".join(["@startuml", "hide footbox", *declarations, *body, "@enduml\n"])


def _plain(text: str) -> str:
    return _MARKUP.sub(lambda markup: f"<U+{ord(markup[0]):04X}>", text)


def _lines(node: Interaction, aliases: Mapping[str, str], indent: str) -> Iterator[str]:
    if isinstance(node, Empty):
        yield f"{indent}|||"
    elif isinstance(node, Message):
        yield from (indent + line for line in _message_lines(node, aliases))
    elif node.operator is Operator.SEQ:
        for operand in node.operands:
            yield from _lines(operand, aliases, indent)
    else:
        native = node.operator in (Operator.ALT, Operator.PAR)
        yield indent + (node.operator if native else f"group {_plain(fragment_caption(node))}")
        for index, operand in enumerate(node.operands):
            if index:
                yield f"{indent}else"
            yield from _lines(operand, aliases, indent + "  ")
        yield f"{indent}end"


def _message_lines(message: Message, aliases: Mapping[str, str]) -> Iterator[str]:
    def notes(name: str, clauses: Iterable[Clause]) -> list[str]:
        return [f"rnote over {aliases[name]} : {_plain(clause_caption(each))}" for each in clauses]

    for end in ends_of(message):
        yield from notes(end.name, end.before)
    arrow = "->" if message.synchronous else "->>"
    origin = f"{aliases[message.sender.name]} " if message.sender else "?"
    # PlantUML has no broadcast: the further receivers get an arrow each, marked as the same one.
    for index, target in enumerate([f" {aliases[end.name]}" for end in message.receivers] or "?"):
        again = " (same emission)" if index else ""
        yield f"{origin}{arrow}{target} : {_plain(message_caption(message))}{again}"
    for end in ends_of(message):
        yield from notes(end.name, end.after)
