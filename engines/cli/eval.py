"""`eval`: the value of an expression in the scope of a CSP file."""

from __future__ import annotations

import argparse

from engines import csp
from engines.cli.commands import Context, Exit, Report
from engines.core import read_source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("expression", metavar="EXPRESSION")


def run(arguments: argparse.Namespace, context: Context) -> Report:
    specification = csp.load(read_source(arguments.file))
    value = csp.evaluate(specification, arguments.expression, context.budget())
    return Report(Exit.HOLDS, value, {"value": value}, specification.warnings)
