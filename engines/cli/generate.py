"""`triptych-cli generate`: write accepted traces, prefixes and mutants of an interaction model."""

from __future__ import annotations

import argparse
from pathlib import Path

from engines.cli.commands import PROGRAM, Context, Exit, Report, at_least, usage_error
from engines.cli.interaction_files import add_model_arguments, load_model_arguments
from engines.core import InputError, OutOfBudget, counted, did_you_mean, warning, write_file
from engines.interactions import GenerationOptions, Model, Sample, Sort, generate

_DEFAULTS = GenerationOptions()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("--out", metavar="FOLDER", help="write a file for each trace, not the text")
    parser.add_argument("--seed", type=int, default=_DEFAULTS.seed, metavar="N")
    parser.add_argument(
        "--count", type=at_least(1), default=_DEFAULTS.count, metavar="N", help="of each sort"
    )
    parser.add_argument(
        "--length", type=at_least(1), default=_DEFAULTS.length, metavar="N", help="events to aim at"
    )
    parser.add_argument(
        "--sort", action="append", choices=[sort.value for sort in Sort], help="default: all"
    )
    parser.add_argument("--logs", metavar="GROUPS", help="'one', 'each', or groups such as 'a,b;c'")


def run(arguments: argparse.Namespace, context: Context) -> Report:
    model = load_model_arguments(arguments)
    sorts = tuple(dict.fromkeys(map(Sort, arguments.sort or Sort)))
    partition = _partition(arguments.logs, model.signature.lifelines) if arguments.logs else None
    options = GenerationOptions(arguments.seed, arguments.count, arguments.length, sorts, partition)
    samples: list[Sample] = []
    because = "no more were found"
    try:
        samples.extend(generate(model, options, context.budget()))
    except OutOfBudget as stop:
        because = stop.reason.phrase
    made = [sample.sort for sample in samples]
    shortfalls = [
        warning(PROGRAM, f"only {made.count(sort)} of {options.count} {sort} traces: {because}")
        for sort in sorts
        if made.count(sort) < options.count
    ]
    files = [arguments.out and _write(sample, Path(arguments.out), model) for sample in samples]
    text = "\n".join(map(_description, samples, files))
    data = {"seed": options.seed, "traces": list(map(_data, samples, files))}
    code = Exit.UNDECIDED if shortfalls else Exit.HOLDS
    return Report(code, text, data, [*model.warnings, *shortfalls])


def _partition(text: str, lifelines: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    if text == "one":
        return (lifelines,)
    groups = [] if text == "each" else [tuple(group.split(",")) for group in text.split(";")]
    groups = [tuple(name.strip() for name in group) for group in groups]
    named = [name for group in groups for name in group]
    for name in named:
        if name not in lifelines:
            raise usage_error(f"--logs: unknown lifeline '{name}'{did_you_mean(name, lifelines)}")
        if named.count(name) > 1:
            raise usage_error(f"--logs: '{name}' is in two logs")
    return (*groups, *((name,) for name in lifelines if name not in named))


def _write(sample: Sample, folder: Path, model: Model) -> str:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as problem:
        raise InputError.at(str(folder), f"cannot make {folder}: {problem.strerror}") from problem
    path = folder / f"{sample.sort}_{sample.number}{model.signature.trace_ending}"
    write_file(path, sample.trace.text())
    return str(path)


def _description(sample: Sample, file: str | None) -> str:
    facts = f"{sample.verdict}, {counted(sample.trace.event_count, 'event')}"
    facts += f", {sample.note}" if sample.note else ""
    if file:
        return f"{file}: {facts}"
    return (
        f"/* {sample.sort} {sample.number}: {facts.replace('*/', '* /')} */\n{sample.trace.text()}"
    )


def _data(sample: Sample, file: str | None) -> dict[str, object]:
    return {
        "sort": sample.sort,
        "verdict": sample.verdict,
        "events": sample.trace.event_count,
        "note": sample.note,
        "file": file,
        "text": None if file else sample.trace.text(),
    }
