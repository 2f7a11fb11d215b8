"""All that the main window knows of a language."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engines.core import Diagnostic

if TYPE_CHECKING:
    from gui.editor.document import Document
    from gui.jobs.diagnosis import Diagnosis
    from gui.panel import Panel, Workspace


@dataclass(frozen=True)
class Syntax:
    """How the editor colours, comments and indents a file. Patterns have no capturing groups."""

    keywords: frozenset[str] = frozenset()
    builtins: frozenset[str] = frozenset()
    operators: str = ""
    # Text that may look like a comment but is not, such as --%PROPERTY.
    directives: str = ""
    line_comment: str = ""
    block_comments: tuple[tuple[str, str], ...] = ()
    # The next line is indented if the code of this one ends with a match.
    indent_after: str = r"[(\[{]"
    # A line that is only a match moves back one level when it is ended.
    dedent: str = r"[)\]}][,;]?"


@dataclass(frozen=True)
class Language:
    """`key` names its folder of examples and its page of the manual.

    `syntaxes` has the file endings, in lower case with their dot; the first is a new file's.
    `diagnose(source, *companions)` runs in a child process while the user types. It returns
    diagnostics or a Diagnosis, or raises InputError; `Panel.companions` gives the companions.
    `create_panel` should import its panel when called, so that the window opens fast.
    """

    key: str
    name: str
    panel_name: str
    question: str
    syntaxes: Mapping[str, Syntax]
    diagnose: Callable[..., Sequence[Diagnostic] | Diagnosis]
    create_panel: Callable[[Document, Workspace], Panel]
