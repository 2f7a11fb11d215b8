"""The words of a diagram, and who takes part in it."""

from __future__ import annotations

from engines.interactions.syntax.tree import (
    Clause,
    Endpoint,
    Fragment,
    Guard,
    Literal,
    Message,
    Model,
    nodes_of,
)
from engines.interactions.syntax.values import value_text

_LONGEST_CAPTION = 80


def participants(model: Model) -> list[str]:
    """The gates and then the lifelines that the model uses, as they were declared."""
    messages = (node for node in nodes_of(model.interaction) if isinstance(node, Message))
    used = {end.name for message in messages for end in ends_of(message)}
    declared = (*model.signature.gates, *model.signature.lifelines)
    return [name for name in declared if name in used] or list(model.signature.lifelines[:1])


def ends_of(message: Message) -> tuple[Endpoint, ...]:
    return (message.sender, *message.receivers) if message.sender else message.receivers


def message_caption(message: Message) -> str:
    arguments = ", ".join(
        value_text(argument.value) if isinstance(argument, Literal) else argument.span.text
        for argument in message.arguments
    )
    synchrony = "«synch» " if message.synchronous else ""
    return _one_line(synchrony + message.name + (f"({arguments})" if arguments else ""))


def clause_caption(clause: Clause) -> str:
    text = _one_line(clause.span.text)
    return f"[{text}]" if isinstance(clause, Guard) else text


def fragment_caption(fragment: Fragment) -> str:
    return _one_line(f"{fragment.operator} {', '.join(fragment.parameters)}")


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    if len(text) > _LONGEST_CAPTION:
        text = text[: _LONGEST_CAPTION - 1] + "…"
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)
