"""Checking one file while it is typed. The engine's names load only when they are used."""

from __future__ import annotations

from collections.abc import Sequence

from engines import interactions
from engines.core import MAX_MODEL_BYTES, Diagnostic, InputError, Source, read_source

# The text in the editor, or else the name of a file to read.
Text = Source | str


def source_of(text: Text, limit: int = MAX_MODEL_BYTES) -> Source:
    return text if isinstance(text, Source) else read_source(text, limit)


def diagnose(
    source: Source, model: Text | None = None, signature: Text | None = None
) -> Sequence[Diagnostic]:
    """A fault in the model or its signature is for their own tabs to show."""
    if source.name.lower().endswith(".toml"):
        mapping = interactions.load_mapping(source)
        if declared := _sound_signature(model, signature):
            interactions.check_mapping(mapping, declared)
        return ()
    if interactions.role_of_name(source.name) is None:
        return ()
    try:
        names = signature or model
        declaring = source_of(names) if names else None
    except InputError:
        declaring = None
    return interactions.diagnose(source, declaring)


def _sound_signature(model: Text | None, signature: Text | None) -> interactions.Signature | None:
    if model is None:
        return None
    try:
        declaring = source_of(signature) if signature else None
        return interactions.load_model(source_of(model), declaring).signature
    except InputError:
        return None
