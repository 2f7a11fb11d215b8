"""Parses the command line, runs one command and prints its report."""

from __future__ import annotations

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from engines import __version__
from engines.cli.commands import (
    COMMANDS,
    PROGRAM,
    Context,
    Exit,
    Report,
    at_least,
    seconds,
    usage_error,
)
from engines.cli.terminal import Terminal
from engines.core import (
    DEFAULT_MEMORY_BYTES,
    InputError,
    OutOfBudget,
    StopReason,
    error,
    use_packaged_z3,
    warning,
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise usage_error(f"{message} (see '{self.prog} --help')")


def main(argv: Sequence[str] | None = None) -> int:
    use_packaged_z3()
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        arguments = parse_arguments(words)
    except InputError as problem:
        return _print(Report(Exit.BAD_INPUT, diagnostics=problem.diagnostics), "--json" in words)
    terminal = Terminal()
    attended = not arguments.json and sys.stdin is not None and sys.stdin.isatty()
    context = Context(
        arguments.timeout,
        arguments.max_memory * 2**20,
        terminal.interrupted,
        terminal.show_progress if sys.stderr.isatty() else None,
        terminal.ask if attended else None,
    )
    reports = [_undecided(StopReason.CANCELLED)]
    terminal.supervise(lambda: reports.append(run_command(arguments, context)))
    return _print(reports[-1], arguments.json)


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    """Only the named command's module is imported. Raises InputError."""
    name = _overview().parse_args(words[:1]).command
    parser = _Parser(prog=f"{PROGRAM} {name}", description=COMMANDS[name], allow_abbrev=False)
    import_module(f"engines.cli.{name}").add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--timeout", type=seconds, metavar="SECONDS", help="time limit")
    parser.add_argument(
        "--max-memory",
        type=at_least(100),
        default=DEFAULT_MEMORY_BYTES // 2**20,
        metavar="MB",
        help="memory limit (default: %(default)s)",
    )
    return parser.parse_intermixed_args(words[1:], argparse.Namespace(command=name))


def run_command(arguments: argparse.Namespace, context: Context) -> Report:
    """The command's report, whatever goes wrong."""
    try:
        report: Report = import_module(f"engines.cli.{arguments.command}").run(arguments, context)
    except InputError as problem:
        return Report(Exit.BAD_INPUT, diagnostics=problem.diagnostics)
    except OutOfBudget as stop:
        return _undecided(stop.reason)
    except MemoryError:
        return _undecided(StopReason.MEMORY)
    except Exception as problem:
        if os.environ.get("TRIPTYCH_TRACEBACK"):
            sys.excepthook(type(problem), problem, problem.__traceback__)
        message = f"internal error: {problem!r}; set TRIPTYCH_TRACEBACK=1 for details"
        return Report(Exit.BAD_INPUT, diagnostics=[error(PROGRAM, message)])
    return report


def _overview() -> argparse.ArgumentParser:
    parser = _Parser(prog=PROGRAM, description="Triptych's engines, without the window.")
    parser.add_argument("--version", action="version", version=f"Triptych {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _undecided(reason: StopReason) -> Report:
    note = warning(PROGRAM, f"no result, because {reason.phrase}")
    return Report(Exit.UNDECIDED, diagnostics=[note])


def _print(report: Report, as_json: bool) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for diagnostic in report.diagnostics:
        print(diagnostic.render(), file=sys.stderr)
    text = json.dumps(report.as_json()) if as_json else report.text.rstrip("\n")
    try:
        if text:
            print(text, flush=True)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough; keep Python quiet when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return int(report.exit)
