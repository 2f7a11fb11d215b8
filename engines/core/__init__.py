"""What the three engines share: source text, diagnostics, budgets and child processes.

source = read_source("model.csp")            # or Source("model.csp", text)
try:
    tree = Grammar(GRAMMAR_FILE).parse(source)
except InputError as error:
    print(error.diagnostics[0].render())     # model.csp:3:7: error: ...
budget = Budget(seconds=10)
while not budget.exhausted():
    budget.report("Searching", done, total)
"""

from engines.core.budget import (
    DEFAULT_MEMORY_BYTES,
    Budget,
    OutOfBudget,
    Progress,
    StopReason,
)
from engines.core.diagnostics import (
    Diagnostic,
    InputError,
    NotSupported,
    Severity,
    did_you_mean,
    error,
    warning,
)
from engines.core.files import write_file
from engines.core.grammar import Grammar, span_of
from engines.core.lazy import lazy_names
from engines.core.processes import ChildProcess, available_cores
from engines.core.solver_library import use_packaged_z3, z3_library_folder
from engines.core.source import MAX_LOG_BYTES, MAX_MODEL_BYTES, Source, Span
from engines.core.source_files import read_source
from engines.core.stack import start_with_deep_stack, with_deep_stack
from engines.core.text import counted, csv_text

__all__ = [
    "DEFAULT_MEMORY_BYTES",
    "MAX_LOG_BYTES",
    "MAX_MODEL_BYTES",
    "Budget",
    "ChildProcess",
    "Diagnostic",
    "Grammar",
    "InputError",
    "NotSupported",
    "OutOfBudget",
    "Progress",
    "Severity",
    "Source",
    "Span",
    "StopReason",
    "available_cores",
    "counted",
    "csv_text",
    "did_you_mean",
    "error",
    "lazy_names",
    "read_source",
    "span_of",
    "start_with_deep_stack",
    "use_packaged_z3",
    "warning",
    "with_deep_stack",
    "write_file",
    "z3_library_folder",
]
