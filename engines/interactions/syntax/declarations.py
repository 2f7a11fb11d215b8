"""The sections that declare names."""

from __future__ import annotations

from collections.abc import Sequence

from engines.interactions.syntax.options import is_timed
from engines.interactions.syntax.parsing import Node, ParsedFile
from engines.interactions.syntax.tree import DataType, Parameter, Signature


def read_signature(files: Sequence[ParsedFile]) -> Signature:
    lifelines: list[str] = []
    gates: list[str] = []
    messages: dict[str, tuple[Parameter, ...]] = {}
    message_types: dict[str, tuple[str, ...]] = {}
    variables: dict[str, DataType] = {}
    participants: set[str] = set()
    contents: set[str] = set()
    variable_names: set[str] = set()
    for file in files:
        lifelines += [_new(file, name, participants) for name in file.entries("lifelines")]
        gates += [_new(file, name, participants) for name in file.entries("gates")]
        for entry in file.entries("messages"):
            name, *parameters = entry.children
            messages[_new(file, name, contents)] = _parameters(file, parameters)
        for entry in file.entries("types"):
            name, *members = entry.children
            message_types[_new(file, name, contents)] = _members(file, name, members, messages)
        for entry in file.entries("variables"):
            name, type_name = entry.children
            variables[_new(file, name, variable_names)] = _data_type(file, type_name)
    timed = is_timed(files)
    return Signature(tuple(lifelines), messages, tuple(gates), message_types, variables, timed)


def _new(file: ParsedFile, name: Node, taken: set[str]) -> str:
    if name in taken:
        raise file.fault(name, f"'{name}' is declared twice")
    taken.add(str(name))
    return str(name)


def _data_type(file: ParsedFile, name: Node) -> DataType:
    return DataType(file.known(name, list(DataType), "type"))


def _parameters(file: ParsedFile, trees: Sequence[Node]) -> tuple[Parameter, ...]:
    parameters = []
    taken: set[str] = set()
    for tree in trees:
        *name, type_name = tree.children
        data_type = _data_type(file, type_name)
        if data_type is DataType.CLOCK:
            raise file.fault(type_name, "a message cannot carry a Clock; use Float")
        parameters.append(Parameter(_new(file, name[0], taken) if name else None, data_type))
    return tuple(parameters)


def _members(
    file: ParsedFile,
    name: Node,
    members: Sequence[Node],
    messages: dict[str, tuple[Parameter, ...]],
) -> tuple[str, ...]:
    if not members:
        raise file.fault(name, f"the type '{name}' needs at least one message")
    for member in members:
        if messages[file.known(member, messages, "message")]:
            raise file.fault(member, f"'{member}' has arguments, so it cannot be in a type")
    return tuple(dict.fromkeys(str(member) for member in members))
