"""`batch PATH...`: check every model and trace under the paths, one row per file."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from engines.cli.commands import Context, Exit, Report, at_least, usage_error
from engines.cli.marking.pool import Limits, Task, run_tasks
from engines.cli.marking.rows import Row, csv_report, junit_report, summary, table_text
from engines.core import Diagnostic, InputError, available_cores, read_source, write_file

DEFAULT_SECONDS = 60.0

_CSP_ENDINGS = (".csp", ".cspm", ".fdr2", ".fdr")
_TRACE_ENDINGS = (".htf", ".hxtf")
_LOG_ENDINGS = (".log",)
_GRAVEST_FIRST = (Exit.REFUTED, Exit.BAD_INPUT, Exit.UNDECIDED, Exit.HOLDS)

# The words of a command before and after the file's name.
Template = tuple[Sequence[str], Sequence[str]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"--timeout is for each file (default: {DEFAULT_SECONDS:.0f})."
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, or folders to search")
    parser.add_argument(
        "--assert",
        dest="assertions",
        action="append",
        default=[],
        metavar="ASSERTION",
        help="check this in every CSP file, instead of the file's own assertions (repeatable)",
    )
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="FILE",
        help="check traces against this model; repeat it for a signature and a configuration",
    )
    parser.add_argument("--mapping", metavar="FILE", help="check .log files through this mapping")
    parser.add_argument("--kind", choices=["accept", "prefix", "eliminate", "simulate"])
    parser.add_argument("--csv", metavar="FILE", help="write the table as CSV")
    parser.add_argument("--junit", metavar="FILE", help="write JUnit XML")
    parser.add_argument(
        "--jobs", type=at_least(1), metavar="N", help="files at once (default: one per core)"
    )


def run(arguments: argparse.Namespace, context: Context) -> Report:
    templates = _templates(arguments)
    tasks = [_task(file, templates) for file in dict.fromkeys(_files(arguments.paths, templates))]
    if not tasks:
        hint = "" if arguments.model else "; traces need --model"
        raise usage_error(f"found no file to check ({', '.join(templates)}){hint}")
    limits = Limits(context.timeout or DEFAULT_SECONDS, context.memory_bytes)
    progress = context.budget()
    by_file: dict[str, Row] = {}
    progress.report("Checking files", 0, len(tasks))
    for row in run_tasks(tasks, limits, arguments.jobs or available_cores(), context.cancelled):
        by_file[row.file] = row
        progress.report("Checking files", len(by_file), len(tasks))
    rows = [by_file[task.file] for task in tasks]
    problems = _write_reports(arguments, rows)
    in_a_file = (arguments.csv or arguments.junit) and not problems
    gravest = min((row.exit for row in rows), key=_GRAVEST_FIRST.index)
    return Report(
        Exit.BAD_INPUT if problems else gravest,
        summary(rows) if in_a_file else f"{table_text(rows)}\n\n{summary(rows)}",
        {"results": [row.as_json() for row in rows]},
        problems,
    )


def _templates(arguments: argparse.Namespace) -> dict[str, Template]:
    asserts = [f"--assert={assertion}" for assertion in arguments.assertions]
    templates: dict[str, Template] = dict.fromkeys(_CSP_ENDINGS, (["check", *asserts], []))
    templates[".lus"] = (["prove", "--cores=1"], [])
    if arguments.model:
        endings = _LOG_ENDINGS if arguments.mapping else _TRACE_ENDINGS
        templates |= dict.fromkeys(endings, _analysis_template(arguments))
    elif arguments.mapping or arguments.kind:
        raise usage_error("--mapping and --kind need --model")
    return templates


def _analysis_template(arguments: argparse.Namespace) -> Template:
    for name in filter(None, [*arguments.model, arguments.mapping]):
        read_source(name)  # A missing model is one error, not one in every row.
    files = sorted(map(_as_operand, arguments.model), key=lambda name: _ending(name) != ".hsf")
    configurations = [name for name in files if _ending(name) == ".hcf"]
    models = [name for name in files if name not in configurations]
    if not 1 <= len(models) <= 2 or len(configurations) > 1:
        raise usage_error("--model takes one model, and at most one signature and configuration")
    options = {"--mapping": arguments.mapping, "--kind": arguments.kind}
    given = [f"{option}={value}" for option, value in options.items() if value]
    return ["analyze", *given, *models], configurations


def _files(paths: Sequence[str], templates: Mapping[str, Template]) -> Iterator[str]:
    """Hidden files are passed over: an archive from a Mac has one beside every real file."""
    for path in map(Path, paths):
        if path.is_dir():
            for file in sorted(path.rglob("*")):
                hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
                if _ending(file.name) in templates and not hidden and not file.is_dir():
                    yield str(file)
        elif not path.exists():
            raise InputError.at(str(path), f"there is no file or folder {path}")
        elif _ending(path.name) in templates:
            yield str(path)
        else:
            known = ", ".join(templates)
            raise InputError.at(str(path), f"batch checks {known}; traces need --model")


def _task(file: str, templates: Mapping[str, Template]) -> Task:
    before, after = templates[_ending(file)]
    return Task(file, [*before, _as_operand(file), *after])


def _ending(name: str) -> str:
    return Path(name).suffix.lower()


def _as_operand(name: str) -> str:
    """A name that starts with a dash must not be read as an option."""
    return os.path.join(os.curdir, name) if name.startswith("-") else name


def _write_reports(arguments: argparse.Namespace, rows: Sequence[Row]) -> list[Diagnostic]:
    problems: list[Diagnostic] = []
    for path, render in [(arguments.csv, csv_report), (arguments.junit, junit_report)]:
        try:
            if path:
                write_file(path, render(rows))
        except InputError as problem:
            problems += problem.diagnostics
    return problems
