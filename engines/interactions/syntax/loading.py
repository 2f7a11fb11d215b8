"""Putting the files of one model together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import PurePath

from engines.core import Diagnostic, InputError, Source, Span
from engines.interactions.syntax.declarations import read_signature
from engines.interactions.syntax.expressions import ExpressionReader
from engines.interactions.syntax.interactions import read_interaction
from engines.interactions.syntax.options import read_settings
from engines.interactions.syntax.parsing import ParsedFile, parse_file
from engines.interactions.syntax.tree import Assignment, Model, Signature
from engines.interactions.traces.reading import load_trace


class Role(StrEnum):
    """What a file is for. A MODEL is whole; an INTERACTION needs a SIGNATURE."""

    SIGNATURE = "signature"
    INTERACTION = "interaction"
    MODEL = "model"
    CONFIGURATION = "configuration"
    TRACE = "trace"


_ROLES = {
    ".hsf": Role.MODEL,
    ".hxsf": Role.MODEL,
    ".hif": Role.INTERACTION,
    ".hcf": Role.CONFIGURATION,
    ".htf": Role.TRACE,
    ".hxtf": Role.TRACE,
}
FILE_ENDINGS = tuple(_ROLES)


def role_of_name(name: str) -> Role | None:
    """By the ending alone, which cannot tell a SIGNATURE from a MODEL."""
    return _ROLES.get(PurePath(name).suffix.lower())


def role_of(source: Source) -> Role:
    """A .hsf file that parses and holds no term is a signature."""
    role = role_of_name(source.name) or Role.MODEL
    try:
        if role is Role.MODEL and parse_file(source).term is None:
            return Role.SIGNATURE
    except InputError:
        pass
    return role


def load_model(
    model: Source, signature: Source | None = None, configuration: Source | None = None
) -> Model:
    """Load a model of any dialect. Raises InputError."""
    before = [parse_file(signature)] if signature else []
    main = parse_file(model)
    after = [parse_file(configuration)] if configuration else []
    for file in (*before, *after):
        if file.term is not None:
            raise file.fault(file.term, f"a second interaction; the model is {model.name}")
    if main.term is None:
        end = len(model.text.rstrip())
        raise InputError.at(Span(model, end, end), "this file holds no interaction")
    files = [*before, main, *after]
    declared = read_signature(files)
    if not declared.lifelines:
        raise InputError.at(
            Span(model, main.span(main.term).start, main.span(main.term).start + 1),
            "no lifeline is declared: give the signature (.hsf) too, or add @lifeline{...}",
        )
    settings = read_settings(files, declared)
    interaction, warnings = read_interaction(main, declared)
    return Model(declared, interaction, settings, tuple(_initial(files, declared)), tuple(warnings))


def _initial(files: Sequence[ParsedFile], signature: Signature) -> Iterator[tuple[str, Assignment]]:
    for file in files:
        for entry in file.entries("initials"):
            lifeline, variable, value = entry.children
            yield (
                file.known(lifeline, signature.lifelines, "lifeline"),
                ExpressionReader(file, signature).assignment(entry, variable, value),
            )


def diagnose(source: Source, signature: Source | None = None) -> tuple[Diagnostic, ...]:
    """The problems in one file of any role, for an editor.

    `signature` is the file that declares the names of an interaction or a trace: a signature
    or a whole model. Without a sound one, only the syntax is checked.
    """
    try:
        return _diagnose(source, signature)
    except InputError as problem:
        return problem.diagnostics


def _diagnose(source: Source, signature: Source | None) -> tuple[Diagnostic, ...]:
    role = role_of_name(source.name) or Role.MODEL
    declared = _sound_signature(signature)
    if role is Role.TRACE:
        load_trace(source, declared)
        return ()
    file = parse_file(source)
    if role is Role.INTERACTION and declared and file.term is not None:
        return tuple(read_interaction(file, declared)[1])
    if role is Role.MODEL and file.term is not None:
        return load_model(source).warnings
    read_signature([file])
    read_settings([file], declared)
    return ()


def _sound_signature(source: Source | None) -> Signature | None:
    try:
        return read_signature([parse_file(source)]) if source else None
    except InputError:
        return None
