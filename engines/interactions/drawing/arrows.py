"""Where an event stands in a model, whether or not it is possible at the moment."""

from __future__ import annotations

from engines.core import Span
from engines.interactions.syntax.tree import Message, Model, nodes_of
from engines.interactions.traces.events import Action


def arrows_with(model: Model, action: Action) -> tuple[Span, ...]:
    """The arrows on which that lifeline sends, or receives, that message."""
    return tuple(
        node.span
        for node in nodes_of(model.interaction)
        if isinstance(node, Message)
        and action.message in model.signature.messages_named(node.name)
        and any(
            end and end.name == action.lifeline
            for end in ((node.sender,) if action.direction == "!" else node.receivers)
        )
    )
